package kind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/markers"
)

// describe reads a kind's group, version, plural and scope by controller-gen's
// and client-gen's rules, and lets +kube:resource overrule them.
func (r *Resolver) describe(k *Kind) {
	pkg := k.TypeName.Pkg()
	var stated markers.Resource
	marker := r.resources[k.TypeName]
	for _, own := range r.universe.NotesOn(k.TypeName).Markers {
		if _, ok := own.Args.(markers.Resource); ok && marker == nil {
			marker = own
		}
	}
	if marker != nil {
		r.log.Use(marker)
		stated = marker.Args.(markers.Resource)
	}

	group, hasGroup := apitype.Tag(r.universe.PackageTags(pkg), "groupName")
	if stated.Group != nil {
		group, hasGroup = *stated.Group, true
	} else if !hasGroup {
		group, hasGroup = load.GroupNameOf(pkg)
	}
	if hasGroup {
		version, _ := apitype.Tag(r.universe.PackageTags(pkg), "versionName")
		k.Group, k.Version = group, cmp.Or(stated.Version, version, pkg.Name())
	}

	tagged := r.taggedResource(k)
	switch {
	case stated.Scope == "" && tagged.doubt != "":
		r.log.Warnf(k.TypeName.Pos(), "%s; %s is taken to be %s, so correct the tags, or state the scope of its CRD in a package-level marker such as: // +kube:resource:for=%s.%[2]s,scope=%[3]s",
			tagged.doubt, k.Name, tagged.scope, pkg.Path())
	case stated.Scope != "" && tagged.doubt == "" && tagged.scope != "" && !strings.EqualFold(tagged.scope, stated.Scope):
		r.log.Warnf(marker.At("scope", 0, 0), "this overrules the scope %s that the tags of %s state, at %s; with the wrong scope no owner or referrer is reconciled, so correct one of them", tagged.scope, k.Name, r.log.Place(k.TypeName.Pos()))
	}
	k.Plural = cmp.Or(stated.Plural, tagged.plural)
	k.Namespaced = !isClusterScope(cmp.Or(stated.Scope, tagged.scope))
}

func isClusterScope(scope string) bool {
	return strings.EqualFold(scope, "Cluster")
}

// resourceTags is what other generators' tags say of a kind.
type resourceTags struct {
	// scope is empty if no tag bears on it.
	plural, scope string
	// doubt says why the real scope may be another.
	doubt string
}

// taggedResource goes by controller-gen if any version of the kind has a
// +kubebuilder:resource, and otherwise lets client-gen's tags count.
func (r *Resolver) taggedResource(k *Kind) resourceTags {
	tags := k.Object.Tags
	var lines, scopes []string
	// controller-gen applies the versions in no fixed order. Here the kind's own has the last word.
	for _, version := range append(r.universe.OtherVersionsOf(k.TypeName), load.Notes{Tags: tags}) {
		lines = append(lines, version.Tags...)
		// An error shows again below.
		if crd, _ := apitype.CRDOf(k.Name, version.Tags); crd.Marked {
			scopes = append(scopes, crd.Scope)
		}
	}
	crd, err := apitype.CRDOf(k.Name, lines)
	_, nonNamespaced := apitype.Tag(tags, "genclient:nonNamespaced")
	if !crd.Marked {
		return clientGenResource(k, crd.Plural, nonNamespaced)
	}
	found := resourceTags{plural: crd.Plural, scope: crd.Scope}
	switch {
	case err != nil:
		found.doubt = err.Error()
	case len(slices.Compact(scopes)) > 1:
		found.doubt = "the versions of this kind differ in the scope of their +kubebuilder:resource, and controller-gen writes either"
	case nonNamespaced && !isClusterScope(crd.Scope):
		found.doubt = "controller-gen does not read +genclient:nonNamespaced, and the last +kubebuilder:resource lacks scope=Cluster"
	}
	return found
}

func clientGenResource(k *Kind, plural string, nonNamespaced bool) resourceTags {
	tags := k.Object.Tags
	isForControllerGen := slices.ContainsFunc(tags, func(line string) bool { return strings.HasPrefix(line, "+kubebuilder:") })
	if strings.HasPrefix(k.TypeName.Pkg().Path(), "k8s.io/") && !isForControllerGen {
		plural = apitype.ClientGenPlural(k.Name)
	}
	resourceName, _ := apitype.Tag(tags, "resourceName")
	found := resourceTags{plural: cmp.Or(resourceName, plural)}
	if nonNamespaced {
		found.scope = "Cluster"
	}
	return found
}
