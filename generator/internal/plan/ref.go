package plan

import (
	"slices"
	"strings"
)

// Reference is the +kube:ref markers of one name.
type Reference struct {
	Relation
	Index string
	Sites []RefSite
}

// Paths returns where the subject names its targets.
func (r *Reference) Paths() (paths []string) {
	for _, site := range r.Sites {
		paths = append(paths, site.Path)
	}
	return slices.Compact(paths)
}

// Places returns each path with its conditions and where its namespace is. The functions spell those parts.
func (r *Reference) Places(path func(string) string, tests func([]Test) string) (places []string) {
	for _, site := range r.Sites {
		place, notes := path(site.Path), []string(nil)
		if site.Splits {
			notes = append(notes, "as name or namespace/name")
		}
		if site.NamespaceFrom != nil {
			notes = append(notes, "with the namespace in "+path(site.NamespaceFrom.Path))
		}
		if len(site.When) > 0 {
			notes = append(notes, "if "+tests(site.When))
		}
		if notes != nil {
			place += " (" + strings.Join(notes, ", ") + ")"
		}
		places = append(places, place)
	}
	return slices.Compact(places)
}
