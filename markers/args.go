package markers

// Args is the parsed arguments of a marker: one of the types in this file. Each
// struct is also its marker's schema.
type Args interface{ isArgs() }

// Predicate is +kube:predicate.
type Predicate struct {
	For         string   `marker:",optional"`
	Name        string   `marker:",optional"`
	Fields      []string `marker:",optional"`
	Ignore      []string `marker:",optional"`
	Unordered   []string `marker:",optional"`
	Only        []string `marker:",optional"`
	When        []string `marker:",optional"`
	Becomes     []string `marker:",optional"`
	Skip        []string `marker:",optional"`
	DropDeletes bool     `marker:",optional"`
}

// Normalize is +kube:normalize.
type Normalize struct {
	For string `marker:",optional"`
}

// Owns is +kube:owns.
type Owns struct {
	For            string `marker:",optional"`
	Type           string
	Name           string   `marker:",optional"`
	Via            []string `marker:",optional"`
	CrossNamespace bool     `marker:",optional"`
	Controller     *bool
	Fields         []string `marker:",optional"`
	Ignore         []string `marker:",optional"`
}

// Ref is +kube:ref.
type Ref struct {
	For          string `marker:",optional"`
	Type         string
	Name         string   `marker:",optional"`
	Path         string   `marker:",optional"`
	Fields       []string `marker:",optional"`
	Ignore       []string `marker:",optional"`
	MetadataOnly bool     `marker:",optional"`
}

// Index is +kube:index.
type Index struct {
	For       string   `marker:",optional"`
	Name      string   `marker:",optional"`
	Path      string   `marker:",optional"`
	When      []string `marker:",optional"`
	KeepEmpty bool     `marker:",optional"`
}

// Controller is +kube:controller.
type Controller struct {
	For  string `marker:",optional"`
	RBAC bool   `marker:"rbac,optional"`
}

// Resource is +kube:resource.
type Resource struct {
	For     string `marker:",optional"`
	Group   *string
	Version string `marker:",optional"`
	Plural  string `marker:",optional"`
	Scope   string `marker:",optional"`
}

// Watch is +kube:watch.
type Watch struct{}

// Ignore is +kube:ignore.
type Ignore struct{}

// Unordered is +kube:unordered.
type Unordered struct{}

// Compare is +kube:compare. Its value is the name of a function.
type Compare string

func (Predicate) isArgs()  {}
func (Normalize) isArgs()  {}
func (Owns) isArgs()       {}
func (Ref) isArgs()        {}
func (Index) isArgs()      {}
func (Controller) isArgs() {}
func (Resource) isArgs()   {}
func (Watch) isArgs()      {}
func (Ignore) isArgs()     {}
func (Unordered) isArgs()  {}
func (Compare) isArgs()    {}
