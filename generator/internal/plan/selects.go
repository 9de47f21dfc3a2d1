package plan

// SelectorPackage is the import path of LabelSelector.
const SelectorPackage = "k8s.io/apimachinery/pkg/apis/meta/v1"

// Selection is the +kube:selects markers of one name.
type Selection struct {
	Relation
	Index string
	// Scope says where a subject's selectors look.
	Scope SelectionScope
	Parts []SelectorPart
}

// SelectionScope is the namespaces in which a subject selects.
type SelectionScope int

// The scopes.
const (
	// ClusterScope is for two kinds of which one or both are cluster-scoped.
	ClusterScope SelectionScope = iota
	OwnNamespace
	EveryNamespace
)

// SelectorPart is one place where an object holds selectors.
type SelectorPart struct {
	Form SelectorForm
	// Path and Steps are empty for SelectAll.
	Path  string
	Steps []Step
	When  []Test
}

// SelectorForm is how a selector is written.
type SelectorForm string

// The forms. Their text is part of an index's name.
const (
	SelectAll     SelectorForm = "all"
	LabelMap      SelectorForm = "map"
	LabelSelector SelectorForm = "selector"
	// NodeLabelMap is a LabelMap that selects everything if it is empty or absent, as a Pod's nodeSelector does.
	NodeLabelMap SelectorForm = "node map"
	// DefinedLabelSelector is a type that converts to metav1.LabelSelector.
	DefinedLabelSelector SelectorForm = "defined selector"
)
