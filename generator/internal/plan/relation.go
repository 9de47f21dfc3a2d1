package plan

// Related is a feature that embeds Relation. Its subject's controller sets it up,
// the RBAC rules cover its kinds, and the report has a row for it.
type Related interface {
	Watcher
	Shared() *Relation
}

// Relation is what all markers that watch another kind for their subject have in common.
type Relation struct {
	Func
	// Rules filters the events of the other kind.
	Rules *Rules
	// Via lists the kinds that are watched on the way there, from the subject down.
	Via          []*Kind
	MetadataOnly bool
	// Flags are fields of the relation's own rules in the runtime, such as owns.Rules.
	Flags []Flag
}

// Shared implements Related.
func (r *Relation) Shared() *Relation { return r }

// EventRules implements Watcher.
func (r *Relation) EventRules() *Rules { return r.Rules }
