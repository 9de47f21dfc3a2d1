package plan

// Predicate is a +kube:predicate.
type Predicate struct {
	Func
	Rules *Rules
}

// EventRules implements Watcher.
func (p *Predicate) EventRules() *Rules { return p.Rules }
