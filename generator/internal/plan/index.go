package plan

// Index is the +kube:index markers of one name.
type Index struct {
	Func
	Index string
	Parts []IndexPart
}

// IndexPart is one place where an object holds keys.
type IndexPart struct {
	Path string
	// Func returns the keys, if it is set. Path is then its name, and Steps is empty.
	Func      *GoName
	Steps     []Step
	Key       Scalar
	When      []Test
	KeepEmpty bool
}
