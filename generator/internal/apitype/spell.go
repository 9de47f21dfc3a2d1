package apitype

import (
	"go/types"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// Speller writes types as one package can.
type Speller struct {
	// From is that package's import path.
	From string
	// Imports collects the name of each package that is used, by path.
	Imports map[string]string
}

// Spell returns t's spelling, or nil if it has none. An anonymous struct has
// none: spelled out, it would stop compiling when it gained a field.
func (s Speller) Spell(t *Type) *plan.Type {
	if spelled := s.spell(t.Go); spelled != nil || t.alias == nil {
		return spelled
	}
	return s.named(t.alias.Obj(), nil)
}

// Use reports whether object can be named, and notes its package if so.
func (s Speller) Use(object types.Object) bool {
	pkg := object.Pkg()
	if !object.Exported() || pkg.Name() == "main" {
		return false
	}
	if at := strings.LastIndex("/"+pkg.Path()+"/", "/internal/"); at == 0 || at > 0 && !strings.HasPrefix(s.From+"/", pkg.Path()[:at]) {
		return false
	}
	s.Imports[pkg.Path()] = pkg.Name()
	return true
}

func (s Speller) spell(t types.Type) *plan.Type {
	around := func(outer plan.Type, elem types.Type) *plan.Type {
		if outer.Elem = s.spell(elem); outer.Elem == nil {
			return nil
		}
		return &outer
	}
	switch t := t.(type) {
	case *types.Basic:
		return &plan.Type{Name: t.Name()}
	case *types.Alias:
		if isWellKnown(t) {
			return s.named(t.Obj(), nil)
		}
		if spelled := s.spell(t.Rhs()); spelled != nil {
			return spelled
		}
		return s.named(t.Obj(), t.TypeArgs())
	case *types.Named:
		return s.named(t.Obj(), t.TypeArgs())
	case *types.Pointer:
		return around(plan.Type{Form: plan.PointerType}, t.Elem())
	case *types.Slice:
		return around(plan.Type{Form: plan.SliceType}, t.Elem())
	case *types.Array:
		return around(plan.Type{Form: plan.ArrayType, Len: t.Len()}, t.Elem())
	case *types.Map:
		if key := s.spell(t.Key()); key != nil {
			return around(plan.Type{Form: plan.MapType, Key: key}, t.Elem())
		}
	case *types.Interface:
		if t.NumEmbeddeds() == 0 && t.NumExplicitMethods() == 0 {
			return &plan.Type{Name: "any"}
		}
	}
	return nil
}

func (s Speller) named(name *types.TypeName, args *types.TypeList) *plan.Type {
	if name.Pkg() == nil {
		return &plan.Type{Name: name.Name()}
	}
	if !s.Use(name) {
		return nil
	}
	spelled := &plan.Type{ImportPath: name.Pkg().Path(), Name: name.Name()}
	for arg := range args.Types() {
		spelledArg := s.spell(arg)
		if spelledArg == nil {
			return nil
		}
		spelled.Args = append(spelled.Args, spelledArg)
	}
	return spelled
}
