package plan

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
	return paths
}
