package main

import (
	"fmt"
	"go/types"
	"strings"
)

// speller spells types as a user of one package would: by that package's aliases, and without parameter names.
type speller map[*types.TypeName]string

// describe returns a line for each exported name of a package, and for each method and field of its types.
func describe(pkg *types.Package) (lines []string) {
	s, scope := speller{}, pkg.Scope()
	for _, name := range scope.Names() {
		if alias, ok := scope.Lookup(name).(*types.TypeName); ok && alias.Exported() {
			if named, ok := types.Unalias(alias.Type()).(*types.Named); ok {
				s[named.Obj()] = name
			}
		}
	}
	for _, name := range scope.Names() {
		obj := scope.Lookup(name)
		if !obj.Exported() {
			continue
		}
		facts := []string{" " + s.spell(obj.Type())}
		switch obj := obj.(type) {
		case *types.TypeName:
			facts = s.members(obj.Type())
		case *types.Const:
			facts[0] += " = " + obj.Val().String()
		}
		for _, fact := range facts {
			lines = append(lines, pkg.Path()+"."+name+fact)
		}
	}
	return lines
}

func (s speller) members(t types.Type) []string {
	facts := []string{" is a type"}
	if types.Comparable(t) {
		facts = append(facts, " is comparable")
	}
	for note, receiver := range map[string]types.Type{"": t, " (on a pointer)": types.NewPointer(t)} {
		for method := range types.NewMethodSet(receiver).Methods() {
			if method.Obj().Exported() {
				facts = append(facts, "."+method.Obj().Name()+" "+s.spell(method.Type())+note)
			}
		}
	}
	if fields, ok := t.Underlying().(*types.Struct); ok {
		for field := range fields.Fields() {
			if field.Exported() {
				facts = append(facts, "."+field.Name()+" "+s.spell(field.Type()))
			}
		}
	}
	return facts
}

func (s speller) spell(t types.Type) string {
	var parts []string
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		for arg := range t.TypeArgs().Types() {
			parts = append(parts, s.spell(arg))
		}
		name, isOwn := s[t.Obj()]
		if !isOwn {
			name, _, _ = strings.Cut(t.String(), "[")
		}
		return name + strings.TrimSuffix("["+strings.Join(parts, ", ")+"]", "[]")
	case *types.Tuple:
		for variable := range t.Variables() {
			parts = append(parts, s.spell(variable.Type()))
		}
		return strings.Join(parts, ", ")
	case *types.Signature:
		params := s.spell(t.Params())
		if t.Variadic() {
			params += "..."
		}
		return fmt.Sprintf("func(%s) (%s)", params, s.spell(t.Results()))
	case *types.Pointer:
		return "*" + s.spell(t.Elem())
	case *types.Slice:
		return "[]" + s.spell(t.Elem())
	default:
		return t.String()
	}
}
