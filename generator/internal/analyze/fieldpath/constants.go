package fieldpath

import (
	"cmp"
	"errors"
	"fmt"
	"go/token"
	"go/types"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// A $Name is replaced by its value before anything else looks at the path or the
// test. So it gets the checks, the code and the index name of that value, and the
// constant may be unexported, or in a package that imports the output.

// fillInConstants replaces each $Name in a path. It is not ok after an error.
func (r *Resolver) fillInConstants(in argument, path markers.Path) (ok bool) {
	for i, segment := range path {
		if !segment.Constant {
			continue
		}
		route, err := in.kind.Object.Resolve(path[:i])
		if err != nil {
			return true // The caller finds the same mistake.
		}
		route = route.Dereferenced()
		value := markers.Value{Text: segment.Value, Offset: segment.ValueOffset(), Constant: true}
		if container := route.End(); container.Kind == apitype.Map && segment.Kind != markers.Selector {
			value, ok = r.keyOf(in, value, container.Key, "a key of "+path[:i].String())
		} else if field := route.SelectedBy(segment); field != nil {
			value, ok = r.valueOf(in, value, field.End(), field.String())
		} else {
			return true // Nothing can stand here, which the caller reports.
		}
		if !ok {
			return false
		}
		path[i].Value, path[i].Constant = value.Text, false
		// Only a word can stand in brackets without quotes, and only after a list.
		if segment.Kind == markers.ShortSelector && (route.End().Kind == apitype.Map || !token.IsIdentifier(value.Text)) {
			path[i].Kind = markers.Key
		}
	}
	return true
}

// valueOf returns a value as text. If it is a $Name, that must suit the type t of what it is compared with.
func (r *Resolver) valueOf(in argument, value markers.Value, t *apitype.Type, what string) (_ markers.Value, ok bool) {
	if !value.Constant || t.Scalar == plan.NotScalar {
		return value, true
	}
	// Text such as $HOME may be meant as it is written.
	canBeText := t.IsString() || t.Scalar == plan.IntOrString || t.Scalar == plan.Bytes
	if _, err := r.findConstant(in, value.Text); err != nil && canBeText {
		r.log.Warnf(in.pos+token.Pos(value.Offset), "%s is compared as text, because it names no constant: %v; if you mean the text, write %[1]q", value.Text, err)
		return markers.Value{Text: value.Text, Offset: value.Offset}, true
	}
	return r.keyOf(in, value, t, what)
}

// keyOf is valueOf for a place where a $Name is always a constant.
func (r *Resolver) keyOf(in argument, value markers.Value, t *apitype.Type, what string) (_ markers.Value, ok bool) {
	at := in.pos + token.Pos(value.Offset)
	declared, err := r.findConstant(in, value.Text)
	if err != nil {
		r.log.Errorf(at, "%s names no constant: %v", value.Text, err)
		return value, false
	}
	text, err := t.TextOf(declared)
	if err != nil {
		r.log.Errorf(at, "%s has type %s, and %s %v", what, t, value.Text, err)
		return value, false
	}
	r.goNames.NoteConstant(declared)
	return markers.Value{Text: text, Offset: value.Offset}, true
}

func (r *Resolver) findConstant(in argument, text string) (*types.Const, error) {
	name, syntaxErr := markers.ParseConstant(text)
	if syntaxErr != nil {
		return nil, errors.New(syntaxErr.Message)
	}
	importPath := cmp.Or(name.ImportPath, in.home)
	object, err := r.universe.Declared(importPath, name.Name)
	if err != nil {
		return nil, err
	}
	switch object := object.(type) {
	case *types.Const:
		return object, nil
	case nil:
		if closest, ok := markers.Closest(name.Name, r.universe.ConstantNames(importPath)); ok {
			return nil, fmt.Errorf("package %s has no %s; did you mean %s?", importPath, name.Name, in.spellConstant(importPath, closest))
		}
		return nil, fmt.Errorf("package %s has no %s; a constant of another package is written like $core/v1.NamespaceDefault, or with its full import path", importPath, name.Name)
	default:
		return nil, fmt.Errorf("%s is not declared with const, so its value is not known until the operator runs; declare a constant, or test it in Go with Where", name.Name)
	}
}
