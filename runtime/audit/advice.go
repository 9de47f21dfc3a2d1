package audit

import (
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/predicategen/predicate-gen/runtime/relation"
)

// adviceFor says what would have one reading's changes wake its request.
func (a *Auditor) adviceFor(read *reading) string {
	groups := map[groupKey]*group{}
	a.ledger.count(groups, read)
	return strings.Join(a.advise(groups), " ")
}

// advise returns sentences for the groups that need them. They depend on what was lost, and not on when or how often.
func (a *Auditor) advise(groups map[groupKey]*group) (sentences []string) {
	widened := map[string][]string{}
	for key, g := range groups {
		unsafe := a.ledger.unsafePaths(key.kind.Kind)
		for marker, paths := range g.dropped {
			// An update in which Audit sees no change can only be had with every other.
			if safe := without(paths, unsafe); len(safe) > 0 || len(paths)+len(unsafe) == 0 {
				widened[marker] = union(widened[marker], orEveryUpdate(safe))
			}
		}
		if marker := a.markers.ownsMarker(key); marker != "" {
			if missing := unwatchedBy(marker, without(g.written, unsafe)); len(missing) > 0 {
				widened[marker] = union(widened[marker], missing)
			}
		}
		switch {
		case a.markers == nil && g.states.state() == Lost:
			sentences = append(sentences, a.plainAdvice(key, g, unsafe))
		case g.uncovered:
			sentences = append(sentences, strings.TrimSpace("Write "+a.markerFor(key, g, unsafe)+". "+a.cacheWarning(key)))
		case g.lostUndropped:
			sentences = append(sentences, fmt.Sprintf("No marker dropped this event of %s: look for a Filter or a predicate of your own, "+
				"a selector on the cache, or a watch on another cache.", key.kind.Kind))
		}
	}
	for marker, paths := range widened {
		sentences = append(sentences, fmt.Sprintf("In place of %s, write %s.", marker, widenMarker(marker, paths)))
	}
	return union(sentences, nil)
}

func orEveryUpdate(paths []string) []string {
	if len(paths) == 0 {
		return []string{versionPath}
	}
	return paths
}

// plainAdvice is for a controller without markers, whose watches Audit cannot see.
func (a *Auditor) plainAdvice(key groupKey, g *group, unsafe []string) string {
	kind, example := key.kind.Kind, a.exampleOf(key.kind)
	event := "this event"
	if paths := without(g.lostPaths, unsafe); len(paths) > 0 {
		if key.role.relation == isChild {
			paths = union(paths, without(g.written, unsafe))
		}
		event = "a change of " + strings.Join(paths, ", ")
	}
	var need string
	switch key.role.relation {
	case isSubject:
		return fmt.Sprintf("The predicates of For(%s) must pass %s.", example, event)
	case isChild:
		if need = "Owns(" + example + ")"; key.role == sharedChild {
			need = "Owns(" + example + ", builder.MatchEveryOwner)"
		}
	default:
		need = fmt.Sprintf("Watches(%s, handler.EnqueueRequestsFromMapFunc(...)), with a function from the old and the new %s to each object that %s", example, kind, [...]string{
			isOther: "reads it", isListed: "lists it", namesSubject: "it names at " + key.role.path,
			isNamed: "names it at " + key.role.path, isDescendant: "owns it through " + key.role.path,
		}[key.role.relation])
	}
	if len(unsafe) > 0 {
		event += ", and not one of " + strings.Join(unsafe, ", ")
	}
	return strings.TrimSpace(fmt.Sprintf("It needs %s, whose predicates and cache pass %s. As a marker, that is %s. %s", need, event, a.markerFor(key, g, unsafe), a.cacheWarning(key)))
}

// markerFor returns the narrowest relation that covers a group. It ignores the paths that would make a loop.
func (a *Auditor) markerFor(key groupKey, g *group, unsafe []string) string {
	if a.goTypeOf(key.kind) == nil {
		return "a NewMapping for " + key.kind.Kind + " in the controller's Watch"
	}
	marker := &markerArguments{name: "+kube:reads", arguments: []string{"type=" + a.typeName(key.kind)}}
	switch key.role.relation {
	case isChild:
		if marker.name = "+kube:owns"; key.role == sharedChild {
			marker.set("controller", []string{"false"})
		}
	case isDescendant:
		marker.name = "+kube:owns"
		marker.set("via", strings.Split(key.role.path, ","))
	case isNamed:
		marker.name = "+kube:ref"
		marker.set("path", []string{key.role.path})
	case namesSubject:
		marker.name = "+kube:namedBy"
		marker.set("path", []string{key.role.path})
	}
	if marker.set("ignore", unsafe); !g.whole {
		marker.set("metadataOnly", []string{"true"})
	}
	return marker.String()
}

func (a *Auditor) cacheWarning(key groupKey) string {
	if key.role.relation == isChild {
		return ""
	}
	return "Such a watch caches every " + key.kind.Kind + ", or the metadata of each."
}

// typeName spells a kind as a marker on the controller's own type can.
func (a *Auditor) typeName(kind schema.GroupVersionKind) string {
	goType := a.goTypeOf(kind)
	if goType == nil {
		return kind.Kind
	}
	if a.markers != nil && goType.PkgPath() == reflect.TypeOf(a.markers.kind.Object).Elem().PkgPath() {
		return goType.Name()
	}
	return relation.MarkerTypeName(goType)
}

// exampleOf spells an empty object of a kind, with the usual name for its package.
func (a *Auditor) exampleOf(kind schema.GroupVersionKind) string {
	goType := a.goTypeOf(kind)
	if goType == nil {
		return "an unstructured " + kind.Kind
	}
	name := path.Base(goType.PkgPath())
	if group, builtIn := strings.CutPrefix(path.Dir(goType.PkgPath()), "k8s.io/api/"); builtIn {
		name = group + name
	}
	return "&" + name + "." + goType.Name() + "{}"
}

// unwatchedBy returns the paths that a marker's fields= do not mention. To name a part of one is a choice, and so is ignore=.
func unwatchedBy(marker string, paths []string) []string {
	parsed := parseMarkerText(marker)
	fields := parsed.list("fields")
	if fields == nil || slices.Contains(fields, "*") {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		return slices.ContainsFunc(slices.Concat(fields, parsed.list("ignore")), func(entry string) bool { return overlap(entry, path) })
	})
}
