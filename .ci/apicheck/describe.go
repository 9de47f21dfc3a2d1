package main

import (
	"fmt"
	"go/types"
	"slices"
	"strings"
)

// speller spells types as a user of one package would: by that package's aliases, and without parameter names.
type speller struct {
	pkg     *types.Package
	aliases []*types.Alias
}

// describe returns a line for each exported name of a package, and for each method and field of its types.
func describe(pkg *types.Package) (lines []string) {
	s, scope := speller{pkg: pkg}, pkg.Scope()
	for _, name := range scope.Names() {
		if obj, ok := scope.Lookup(name).(*types.TypeName); ok && obj.Exported() && obj.IsAlias() {
			s.aliases = append(s.aliases, obj.Type().(*types.Alias))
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
	for note, receiver := range map[string]types.Type{"": t, "(on a pointer)": types.NewPointer(t)} {
		for method := range types.NewMethodSet(receiver).Methods() {
			if method.Obj().Exported() {
				facts = append(facts, "."+method.Obj().Name()+" "+s.spell(method.Type())+" "+note)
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

// nameOf returns a type's name and arguments. An alias may take fewer arguments than its type does.
func (s speller) nameOf(t *types.Named) (string, []types.Type) {
	args := slices.Collect(t.TypeArgs().Types())
	for _, alias := range s.aliases {
		var instance types.Type = alias
		count := alias.TypeParams().Len()
		if count > 0 && count <= len(args) {
			instance, _ = types.Instantiate(nil, alias, args[:count], false)
		}
		if count <= len(args) && types.Identical(instance, t) {
			return alias.Obj().Name(), args[:count]
		}
	}
	if t.Obj().Pkg() == s.pkg && t.Obj().Exported() {
		return t.Obj().Name(), args
	}
	name, _, _ := strings.Cut(t.String(), "[")
	return name, args
}

func (s speller) spell(t types.Type) string {
	var parts []string
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		name, args := s.nameOf(t)
		for _, arg := range args {
			parts = append(parts, s.spell(arg))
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
