package cache

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/kind"
	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// This file follows the cache's label from a child down to the objects that a via reaches.

// labelSources says where in a chain's first kind Kubernetes takes the labels for its last. "" is the object's own labels.
var labelSources = map[string]string{
	"apps.DaemonSet apps.ControllerRevision":   "spec.template",
	"apps.DaemonSet core.Pod":                  "spec.template",
	"apps.Deployment apps.ReplicaSet":          "spec.template",
	"apps.Deployment apps.ReplicaSet core.Pod": "spec.template",
	"apps.ReplicaSet core.Pod":                 "spec.template",
	"apps.StatefulSet apps.ControllerRevision": "spec.template",
	"apps.StatefulSet core.Pod":                "spec.template",
	"batch.CronJob batch.Job":                  "spec.jobTemplate",
	"batch.CronJob batch.Job core.Pod":         "spec.jobTemplate.spec.template",
	"batch.Job core.Pod":                       "spec.template",
	"core.Service discovery.EndpointSlice":     "",
}

// labelRoute is how the label gets to one kind in an ownership's chain.
type labelRoute struct {
	ownership *plan.Ownership
	// chain runs from the last kind that the operator creates, for owner, down to the kind itself.
	owner *plan.Kind
	chain []*plan.Kind
}

func (r labelRoute) end() *plan.Kind {
	return r.chain[len(r.chain)-1]
}

// labelRoutes yields the route to each kind of each ownership.
func (c cachePlanner) labelRoutes() iter.Seq[labelRoute] {
	return func(yield func(labelRoute) bool) {
		for _, s := range c.subjects {
			for _, ownership := range plan.FeaturesOf[*plan.Ownership](s) {
				route := labelRoute{ownership: ownership, owner: s.Kind}
				for _, k := range ownership.Chain() {
					if len(route.chain) > 0 && c.ownsDirectly(route.end(), k) {
						route.owner, route.chain = route.end(), nil
					}
					if route.chain = append(slices.Clip(route.chain), k); !yield(route) {
						return
					}
				}
			}
		}
	}
}

// ownsDirectly reports whether the output has a SetOwner for two kinds. Kubernetes'
// own controllers do not call it, so a marker for a link that they make does not count.
func (c cachePlanner) ownsDirectly(owner, child *plan.Kind) bool {
	if _, isBuiltIn := templateFor([]*plan.Kind{owner, child}); isBuiltIn {
		return false
	}
	return slices.ContainsFunc(c.subjects, func(s *plan.Subject) bool {
		return s.Kind == owner && slices.ContainsFunc(plan.FeaturesOf[*plan.Ownership](s), func(o *plan.Ownership) bool { return o.Via == nil && o.Rules.Kind == child })
	})
}

// templateFor looks a chain up in labelSources.
func templateFor(chain []*plan.Kind) (path string, known bool) {
	names := make([]string, len(chain))
	for i, k := range chain {
		names[i] = kind.BuiltIn(k)
	}
	path, known = labelSources[strings.Join(names, " ")]
	return path, known
}

// followLabel keeps each kind whole that the label may not reach.
func (c cachePlanner) followLabel() {
	for route := range c.labelRoutes() {
		if _, known := templateFor(route.chain); !known && len(route.chain) > 1 {
			maker := route.chain[len(route.chain)-2]
			c.keepWhole(c.cached(route.end()), &route.ownership.Func, fmt.Sprintf("the label may not pass from %s to %s", maker.Name, route.end().Name))
		} else if _, isBuiltIn := templateFor([]*plan.Kind{route.owner, route.chain[0]}); isBuiltIn {
			c.keepWhole(c.cached(route.end()), &route.ownership.Func, fmt.Sprintf("Kubernetes creates the children of each %s, and does not call SetOwner", route.owner.Name))
		}
	}
}

// requireTemplates lists the templates that SetOwner has to check, and warns where there is no SetOwner to call.
func (c cachePlanner) requireTemplates() {
	warned := map[*plan.Ownership]bool{}
	for route := range c.labelRoutes() {
		child := route.chain[0]
		if c.cached(route.end()).Whole != nil {
			continue
		}
		if marker := c.Functions.MarkerOf(&route.ownership.Func); !c.ownsDirectly(route.owner, child) && !warned[route.ownership] {
			warned[route.ownership] = true
			c.Log.Warnf(marker.At("via", 0, 0), "the cache holds each %s by its label, and no SetOwner gives a %s that label; add a +kube:owns of %[2]s without via, and call its SetOwner",
				route.end().Name, child.Name)
		}
		path, _ := templateFor(route.chain)
		if path == "" {
			continue
		}
		template := plan.LabelledTemplate{Owner: route.owner, Child: child, Made: route.end(), Path: path}
		for name := range strings.SplitSeq(path, ".") {
			template.Fields = append(template.Fields, apitype.ExportedName(name))
		}
		// Of the kinds that are made from one template, messages name the last, such as Pod.
		c.cache.Templates = append(slices.DeleteFunc(c.cache.Templates, func(other plan.LabelledTemplate) bool {
			return other.Owner == template.Owner && other.Child == child && other.Path == path
		}), template)
	}
}
