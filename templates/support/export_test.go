package support

// AsOptional returns the relation as optional=true would generate it.
func (o Ownership[O, C]) AsOptional() Ownership[O, C] {
	o.optional = true
	return o
}
