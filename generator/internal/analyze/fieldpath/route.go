// Package fieldpath resolves the paths and tests in a marker's arguments against a
// kind, and reports those that are wrong or that no real object would match.
package fieldpath

import (
	"cmp"
	"go/token"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/finding"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/goname"
	"github.com/predicategen/predicate-gen/generator/internal/analyze/kind"
	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/markers"
)

// Resolver reads paths and tests.
type Resolver struct {
	log      *finding.Log
	universe *load.Universe
	goNames  *goname.Resolver
}

// NewResolver returns a resolver that notes each $Name in goNames.
func NewResolver(log *finding.Log, universe *load.Universe, goNames *goname.Resolver) *Resolver {
	return &Resolver{log: log, universe: universe, goNames: goNames}
}

// Route resolves a path in a marker's argument. It returns nil after reporting why it cannot.
func (r *Resolver) Route(k *kind.Kind, marker *load.Marker, arg string, item int, text string) apitype.Route {
	path, err := markers.ParsePath(text)
	if err != nil {
		r.log.Errorf(marker.At(arg, item, err.Offset), "%s", err.Message)
		return nil
	}
	return r.resolve(r.argument(k, marker, arg, item, text), path)
}

// argument is one path or test in a marker, as it is written.
type argument struct {
	kind *kind.Kind
	text string
	pos  token.Pos
	// home is the import path of the marker's package.
	home string
}

func (r *Resolver) argument(k *kind.Kind, marker *load.Marker, arg string, item int, text string) argument {
	return argument{kind: k, text: text, pos: marker.At(arg, item, 0), home: marker.Home}
}

// resolve replaces the constants in path with their values, and follows it from the argument's kind.
func (r *Resolver) resolve(in argument, path markers.Path) apitype.Route {
	k, at := in.kind, in.pos
	if len(path) == 0 {
		r.log.Errorf(at, "* is the whole object, which only fields= takes; name a path such as spec.replicas")
		return nil
	}
	if !r.fillInConstants(in, path) {
		return nil
	}
	route, err := k.Object.Resolve(path)
	if err != nil {
		r.log.Errorf(at+token.Pos(err.Offset), "%s", cmp.Or(r.constantAsKey(in, path, err.Offset), err.Message))
		return nil
	}
	if !k.IsStruct && kind.IsTypeMeta(route) {
		r.log.Errorf(at, "%s is empty in the typed objects of a watch, so it never changes or matches; remove it", path)
		return nil
	}
	if !r.checkSelectors(in, route) {
		return nil
	}
	r.warnOfUnlikelyPath(k, route, at)
	return route
}
