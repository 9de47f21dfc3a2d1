package emit

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/predicategen/predicate-gen/generator/internal/describe"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// comparisonUse is one comparison of a kind, and the functions that make it.
type comparisonUse struct {
	rules  []*plan.Rules
	owners []string
}

// comparisonUses groups the rules that compare the same fields in the same way, in the order of the output.
func comparisonUses(p *plan.Package) (uses []*comparisonUse) {
	type key struct {
		kind    *plan.Kind
		watched string
	}
	alike := map[key][]*comparisonUse{}
	for _, s := range p.Subjects {
		for _, watcher := range plan.FeaturesOf[plan.Watcher](s) {
			rules := watcher.EventRules()
			k := key{rules.Kind, strings.Join(rules.Watched, ",")}
			at := slices.IndexFunc(alike[k], func(use *comparisonUse) bool {
				return reflect.DeepEqual(use.rules[0].Lines, rules.Lines) && reflect.DeepEqual(use.rules[0].Guard, rules.Guard)
			})
			if at < 0 {
				at, alike[k] = len(alike[k]), append(alike[k], &comparisonUse{})
				uses = append(uses, alike[k][at])
			}
			use := alike[k][at]
			use.rules, use.owners = append(use.rules, rules), append(use.owners, watcher.Function().Name)
		}
	}
	return uses
}

// eachRules visits each distinct comparison once.
func eachRules(p *plan.Package, visit func(*plan.Rules)) {
	for _, use := range comparisonUses(p) {
		visit(use.rules[0])
	}
}

func (u *comparisonUse) words() string {
	if len(u.owners) > 2 {
		return fmt.Sprintf("%s and %d other functions", u.owners[0], len(u.owners)-1)
	}
	return describe.Series(u.owners, "and")
}

// needsFunction reports whether the comparison is repeated, and too long to read more than once.
func (u *comparisonUse) needsFunction() bool {
	const maxRepeatedLines = 3
	lines := u.rules[0].Lines
	return len(u.rules) > 1 && (len(lines) > maxRepeatedLines || slices.ContainsFunc(lines, func(line plan.Line) bool { return len(line.Inner) > 0 }))
}

// stems returns ever more exact names for what is compared, such as DeploymentSpec.
func (u *comparisonUse) stems(packages map[string]string) []string {
	rules := u.rules[0]
	if len(u.rules) == 1 || len(rules.Watched) != 1 || !isPlainPath.MatchString(rules.Watched[0]) || len(rules.Ignored) > 0 {
		return u.owners[:1]
	}
	stem := rules.Kind.Name
	for name := range strings.SplitSeq(strings.TrimPrefix(rules.Watched[0], "*"), ".") {
		stem += exported(name)
	}
	return []string{stem, packages[rules.Kind.Type.ImportPath] + stem, u.owners[0]}
}

func (f *file) declareSharedComparisons() {
	for _, use := range f.names.shared {
		rules := use.rules[0]
		name, watched := f.names.comparisons[rules], describe.Series(rules.Watched, "and")
		if slices.Contains(rules.Watched, "*") {
			watched = "every field"
		}
		if len(rules.Ignored) > 0 {
			watched += ", except " + describe.Series(rules.Ignored, "and") + ","
		}
		f.declare(wrap(name+" compares "+watched+" of "+describe.One(rules.Kind.Name)+" for "+use.words()+"."),
			jen.Func().Id(name).Params(f.comparisonParams(rules)).Add(f.runtime("filter.Changes")).Block(f.comparisonBody(rules)...))
	}
}
