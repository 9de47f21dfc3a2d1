package kind

import (
	"cmp"
	"go/token"
	"regexp"
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/markers"
)

var dnsName = regexp.MustCompile(`^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$`)

// AddResource checks a +kube:resource. It must be added before its kind is first resolved.
func (r *Resolver) AddResource(marker *load.Marker) {
	args := marker.Args.(markers.Resource)
	var group string
	if args.Group != nil {
		group = *args.Group
	}
	for arg, value := range map[string]string{"group": group, "version": args.Version, "plural": args.Plural} {
		if !dnsName.MatchString(value) {
			r.log.Errorf(marker.At(arg, 0, 0), "%q is not a valid %s; it holds lower-case letters, digits, dashes and dots", value, arg)
		}
	}
	if scopes := []string{"Namespaced", "Cluster"}; args.Scope != "" && !slices.Contains(scopes, args.Scope) {
		r.log.Errorf(marker.At("scope", 0, 0), "unknown scope %q; %s", args.Scope, markers.Suggest(args.Scope, scopes))
	}
	if args == (markers.Resource{For: args.For}) {
		r.log.Errorf(marker.Pos, "+kube:resource states nothing; add group=, version=, plural= or scope=")
	}
	name := r.objectName(r.SubjectOf(marker), marker.At("for", 0, 0))
	if other := r.resources[name]; other != nil {
		r.log.Errorf(marker.Pos, "%s has another +kube:resource at %s; merge the two", name.Name(), r.log.Place(other.Pos))
	} else if name != nil {
		r.resources[name] = marker
	}
}

// NameOf returns what the names of functions call a kind, and whether as= chose that.
func (r *Resolver) NameOf(k *Kind) (name string, chosen bool) {
	for _, marker := range slices.Concat([]*load.Marker{r.resources[k.TypeName]}, r.universe.NotesOn(k.TypeName).Markers) {
		if marker == nil || marker.Name != "resource" || !marker.Has("as") {
			continue
		}
		if name = marker.Args.(markers.Resource).As; !token.IsIdentifier(name) || !token.IsExported(name) {
			advice := apitype.ExportedName(name)
			if !token.IsExported(advice) {
				advice = "My" + cmp.Or(advice, k.Name)
			}
			r.log.Errorf(marker.At("as", 0, 0), "as= starts the names of Go functions, so it is a capital letter followed by letters and digits; write as=%s", advice)
		}
		return name, true
	}
	return k.Name, false
}
