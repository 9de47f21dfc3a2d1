package emit

import (
	"github.com/dave/jennifer/jen"

	"github.com/predicategen/predicate-gen/generator/internal/describe"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register((*file).hasher) }

// hasher keeps the rules in a variable, so that the runtime reads them only once.
func (f *file) hasher(s *plan.Subject, hasher *plan.Hasher) {
	name := f.freeName("rulesOf" + hasher.Name)
	result, build := "Hasher", "hash.New"
	if hasher.NeedsKey {
		result, build = "HasherNeedingKey", "hash.NeedingKey"
	}
	f.function(s, hasher, f.generic(result, s.Kind), f.generic(build, s.Kind).Call(jen.Id(name)))

	// The hashes of one subject share its field markers, which stand after the last.
	all := plan.FeaturesOf[*plan.Hasher](s)
	markers := f.freeName("markersOf" + all[0].Name)
	fields := []jen.Code{keyed("Object", f.runtime("hash.Rule").Add(f.hashRule(hasher.Object)))}
	if hasher.Markers != nil {
		fields = append(fields, keyed("Markers", jen.Id(markers)))
	}
	f.declare(nil, jen.Var().Id(name).Op("=").Op("&").Add(f.runtime("hash.Rules")).Add(onLines(fields...)))
	if hasher.Markers != nil && hasher == all[len(all)-1] {
		f.declare(wrap(markers+" holds the field markers in "+describe.One(s.Kind.Name)+", for all its hashes."), jen.Var().Id(markers).Op("=").Add(f.hashMarkers(hasher.Markers)))
	}
}

// freeName returns a name that no file of the user's declares.
func (f *file) freeName(name string) string {
	for f.names.taken(name) {
		name += "_"
	}
	return name
}

func (f *file) hashMarkers(structs []plan.MarkedStruct) jen.Code {
	var rows []jen.Code
	for _, marked := range structs {
		var rules []jen.Code
		for _, rule := range marked.Fields {
			member := jen.Lit(rule.Name)
			rule.Name = ""
			rules = append(rules, member.Op(":").Add(f.hashRule(rule)))
		}
		rows = append(rows, f.structName(marked.Name).Op(":").Values(rules...))
	}
	return f.runtime("hash.Markers").Add(onLines(rows...))
}

// hashRule returns the braces of a hash.Rule.
func (f *file) hashRule(rule plan.HashRule) jen.Code {
	var fields []jen.Code
	if rule.Name != "" {
		fields = append(fields, keyed("Name", jen.Lit(rule.Name)))
	}
	if rule.Where != "" {
		fields = append(fields, keyed("Where", jen.Lit(rule.Where)), keyed("Is", jen.Lit(rule.Is)))
	}
	fields = withFlag(withFlag(fields, "Ignored", rule.Ignored), "Unordered", rule.Unordered)
	fields = withFlag(withFlag(fields, "Only", rule.Only), "WithKey", rule.WithKey)
	return jen.Values(f.withHashRules(f.withHashRules(fields, "Parts", rule.Parts), "Except", rule.Except)...)
}

func (f *file) withHashRules(fields []jen.Code, name string, rules []plan.HashRule) []jen.Code {
	if rules == nil {
		return fields
	}
	elements := make([]jen.Code, len(rules))
	for i, rule := range rules {
		elements[i] = f.hashRule(rule)
	}
	return append(fields, keyed(name, jen.Index().Add(f.runtime("hash.Rule")).Add(onLines(elements...))))
}

// structName names the type where it can, so that old output does not compile after the type is renamed.
func (f *file) structName(name plan.StructName) *jen.Statement {
	if name.Type == nil {
		return jen.Lit(name.Text)
	}
	code := f.runtime("hash.StructName").Types(f.typeCode(name.Type)).Call()
	if name.Text != "" {
		code.Op("+").Lit(name.Text)
	}
	return code
}
