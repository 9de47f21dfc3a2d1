package plan

// Index is the +kube:index markers of one name.
type Index struct {
	Func
	Index string
	Parts []IndexPart
}

// IndexPart is one place where an object holds keys.
type IndexPart struct {
	Path      string
	Steps     []Step
	Key       Scalar
	When      []Test
	KeepEmpty bool
}
