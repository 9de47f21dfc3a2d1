package apitype

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/gobuffalo/flect"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdmarkers "sigs.k8s.io/controller-tools/pkg/crd/markers"
	toolmarkers "sigs.k8s.io/controller-tools/pkg/markers"
)

// This file reads controller-gen's markers with controller-gen's own definitions, so that the two cannot disagree.

var crdRegistry = sync.OnceValue(func() *toolmarkers.Registry {
	registry := &toolmarkers.Registry{}
	if err := crdmarkers.Register(registry); err != nil {
		panic(err) // The definitions are fixed, so no input can cause this.
	}
	return registry
})

// crdMarkers returns the values of the markers of one name, and an error for the last that controller-gen would refuse.
func crdMarkers[M any](lines []string, target toolmarkers.TargetType, name string) (values []M, err error) {
	for _, line := range lines {
		if !strings.HasPrefix(line, "+"+name) {
			continue
		}
		definition := crdRegistry().Lookup(line, target)
		if definition == nil || definition.Name != name {
			continue
		}
		value, parseErr := definition.Parse(line)
		if parseErr != nil {
			err = fmt.Errorf("controller-gen cannot read %s: %w", line, parseErr)
		}
		values = append(values, value.(M))
	}
	return values, err
}

// CRD is what controller-gen writes for a kind.
type CRD struct {
	Plural, Scope string
	// Marked says that there is a +kubebuilder:resource line.
	Marked bool
}

// CRDOf applies the +kubebuilder:resource markers among some lines in their
// order. With an error it returns what could be read.
func CRDOf(kind string, lines []string) (CRD, error) {
	spec := apiextensionsv1.CustomResourceDefinitionSpec{Scope: apiextensionsv1.NamespaceScoped}
	spec.Names.Plural = strings.ToLower(flect.Pluralize(kind))
	resources, err := crdMarkers[crdmarkers.Resource](lines, toolmarkers.DescribesType, "kubebuilder:resource")
	for _, resource := range resources {
		if applyErr := resource.ApplyToCRD(&spec, ""); applyErr != nil {
			err = applyErr
		}
	}
	return CRD{Plural: spec.Names.Plural, Scope: string(spec.Scope), Marked: len(resources) > 0}, err
}

// Default returns the string that the API server puts in a field that is not
// set. As in controller-gen, +kubebuilder:default overrules +default.
func (f *Field) Default() (text string, ok bool) {
	if defaults, err := crdMarkers[crdmarkers.Default](f.Tags, toolmarkers.DescribesField, "kubebuilder:default"); len(defaults) > 0 {
		text, ok = defaults[len(defaults)-1].Value.(string)
		ok = ok && err == nil
	} else if defaults, _ := crdMarkers[crdmarkers.KubernetesDefault](f.Tags, toolmarkers.DescribesField, "default"); len(defaults) > 0 {
		text, ok = defaults[len(defaults)-1].Value.(string) // One that does not parse has no value.
	}
	if !ok {
		return "", false
	}
	return text, true
}

// enumsIn returns the strings of each marker of one name, such as items:Enum.
// It returns none if one cannot be read, since no check is better than a wrong one.
func enumsIn(lines []string, target toolmarkers.TargetType, name string) (lists [][]string) {
	enums, err := crdMarkers[crdmarkers.Enum](lines, target, "kubebuilder:validation:"+name)
	for _, enum := range enums {
		var list []string
		for _, value := range enum {
			if text, ok := value.(string); ok {
				list = append(list, text)
			}
		}
		if err != nil || len(list) < len(enum) {
			return nil
		}
		lists = append(lists, list)
	}
	return slices.DeleteFunc(lists, func(list []string) bool { return len(list) == 0 })
}
