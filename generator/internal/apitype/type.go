// Package apitype shows Go types as the Kubernetes API sees them: JSON names,
// inline structs, list keys, and types that keep their state to themselves. It
// resolves paths against them, and knows nothing of what is generated.
package apitype

import (
	"go/types"
	"path"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// MetaPackage is the import path of metav1.
const MetaPackage = "k8s.io/apimachinery/pkg/apis/meta/v1"

const resourcePackage = "k8s.io/apimachinery/pkg/api/resource"

// Kind is the shape of a type.
type Kind int

// The shapes.
const (
	// Leaf is compared as a whole.
	Leaf Kind = iota
	Pointer
	List
	Map
	Struct
	// Unsupported cannot be encoded, or did not resolve.
	Unsupported
)

// Type is a Go type as the API sees it.
type Type struct {
	Go   types.Type
	Kind Kind
	// Scalar is set for the types that a literal can stand for.
	Scalar plan.Scalar
	// Whole says how a Leaf is compared, and Inside names the field to apply that to, if any.
	Whole  plan.Whole
	Inside string

	Elem, Key *Type
	Fields    []*Field
	// Sealed marks a struct that encodes itself, so that its fields are not JSON fields.
	Sealed bool
	// HasOneof marks a protobuf message with fields that no path can name.
	HasOneof bool
	// Tags holds the tags above a named type.
	Tags []string
	// DefinedPointer is set for a value whose methods are out of reach, to the pointer type that leads to it.
	DefinedPointer *Type

	// alias is a name for a type that may have no usable one of its own.
	alias *types.Alias
	// messageMembers holds the fields of a protobuf message.
	messageMembers []Member

	// These are filled on first use, when the type and all inside it are complete.
	members   *memberTable
	inner     []Hop
	reachable []*Type
}

// Field is a struct field that is part of the API.
type Field struct {
	load.Notes
	Var      *types.Var
	JSONName string
	Inline   bool
	Type     *Type

	// tagged says that JSONName comes from a tag.
	tagged bool
}

// Model makes each Type once.
type Model struct {
	universe *load.Universe
	named    typeutil.Map
	// unnamed goes by identity: anonymous structs that look alike can carry different markers.
	unnamed map[types.Type]*Type
}

// NewModel returns a model of a universe's types.
func NewModel(universe *load.Universe) *Model {
	return &Model{universe: universe, unnamed: map[types.Type]*Type{}}
}

// wellKnown holds the types whose equality is not that of their fields.
var wellKnown = map[string]Type{
	"time.Time":                                                          {Whole: plan.ByTime},
	"math/big.Int":                                                       {Whole: plan.ByBigInt},
	"encoding/json.RawMessage":                                           {Whole: plan.ByRawJSON},
	"encoding/json/jsontext.Value":                                       {Whole: plan.ByRawJSON},
	MetaPackage + ".Time":                                                {Whole: plan.ByMetaTime},
	MetaPackage + ".MicroTime":                                           {Whole: plan.ByMetaTime},
	MetaPackage + ".Duration":                                            {Whole: plan.Identical, Scalar: plan.Duration},
	resourcePackage + ".Quantity":                                        {Whole: plan.ByQuantity, Scalar: plan.Quantity},
	"k8s.io/apimachinery/pkg/runtime.RawExtension":                       {Whole: plan.ByRawExtension},
	"k8s.io/apimachinery/pkg/util/intstr.IntOrString":                    {Whole: plan.Identical, Scalar: plan.IntOrString},
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1.JSON":      {Whole: plan.ByRawJSON, Inside: "Raw"},
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1.JSON": {Whole: plan.ByRawJSON, Inside: "Raw"},
}

// Of returns the API's view of a Go type.
func (m *Model) Of(written types.Type) *Type {
	goType := unalias(written)
	named, isNamed := goType.(*types.Named)
	t := m.unnamed[goType]
	if isNamed {
		t, _ = m.named.At(named).(*Type)
	}
	if t == nil {
		name := qualifiedName(goType)
		if alias, ok := goType.(*types.Alias); ok {
			name = nameOf(alias.Obj())
		}
		known, isKnown := wellKnown[name]
		t = &known
		t.Go = goType
		if isNamed {
			m.named.Set(named, t)
			t.Tags = m.universe.NotesOn(named.Obj()).Tags
		} else {
			m.unnamed[goType] = t
		}
		if !isKnown {
			m.describe(t)
		}
	}
	if alias, ok := written.(*types.Alias); ok && t.alias == nil && alias.Obj().Exported() && alias.TypeArgs() == nil {
		t.alias = alias
	}
	return t
}

// unalias stops at an alias that is well known. json.RawMessage is a defined type
// up to Go 1.26 and an alias since, and the output must be the same with both.
func unalias(t types.Type) types.Type {
	for alias, ok := t.(*types.Alias); ok && !isWellKnown(alias); alias, ok = t.(*types.Alias) {
		t = alias.Rhs()
	}
	return t
}

func isWellKnown(alias *types.Alias) bool {
	_, known := wellKnown[nameOf(alias.Obj())]
	return known
}

func (m *Model) describe(t *Type) {
	switch underlying := t.Go.Underlying().(type) {
	case *types.Basic:
		describeBasic(t, underlying)
	case *types.Pointer:
		t.Kind = Pointer
		if t.Elem = m.Of(underlying.Elem()); t.Name() != "" {
			t.Elem = behindDefinedPointer(t, t.Elem)
		}
	case *types.Slice:
		if types.Identical(underlying.Elem(), types.Typ[types.Byte]) {
			t.Whole, t.Scalar = plan.ByBytes, plan.Bytes
			return
		}
		t.Kind = List
		t.Elem = m.Of(underlying.Elem())
	case *types.Array:
		t.Kind = List
		t.Elem = m.Of(underlying.Elem())
	case *types.Map:
		t.Kind = Map
		t.Key, t.Elem = m.Of(underlying.Key()), m.Of(underlying.Elem())
		// Go finds other keys equal by address or by representation, which the API does not.
		if _, isBasic := underlying.Key().Underlying().(*types.Basic); !isBasic {
			t.Kind, t.Whole = Leaf, plan.ByReflection
		}
	case *types.Struct:
		m.describeStruct(t, underlying)
	case *types.Interface:
		t.Whole = plan.ByReflection
	default:
		t.Kind = Unsupported
	}
}

func describeBasic(t *Type, basic *types.Basic) {
	t.Whole = plan.Identical
	switch info := basic.Info(); {
	case t.Go == types.Typ[types.String]:
		t.Scalar = plan.String
	case info&types.IsString != 0:
		t.Scalar = plan.DefinedString
	case t.Go == types.Typ[types.Bool]:
		t.Scalar = plan.Bool
	case info&types.IsBoolean != 0:
		t.Scalar = plan.DefinedBool
	case info&types.IsUnsigned != 0:
		t.Scalar = plan.Uint
	case info&types.IsInteger != 0:
		t.Scalar = plan.Int
	case basic.Kind() == types.Float32:
		t.Whole, t.Scalar = plan.ByFloat, plan.Float32
	case basic.Kind() == types.Float64:
		t.Whole, t.Scalar = plan.ByFloat, plan.Float64
	default:
		t.Kind = Unsupported
	}
	// The API's spelling of such a number is up to its own code.
	if !t.IsString() && (encodesItself(t.Go) || isProtobufEnum(t.Go)) {
		t.Scalar = plan.NotScalar
	}
}

func (m *Model) describeStruct(t *Type, structType *types.Struct) {
	if isMessage(t.Go) {
		m.describeMessage(t, structType)
		return
	}
	visible, hasHidden, nameable := visibleFields(t.Go, structType)
	encodes := encodesItself(t.Go)
	// A type that is defined as a Quantity has its hidden amount, but not its methods.
	isQuantity := hasHidden && structType.Field(0).Pkg().Path() == resourcePackage
	if !nameable || isQuantity || hasHidden && (encodes || len(visible) == 0) {
		t.Whole = plan.ByReflection
		return
	}
	t.Kind = Struct
	t.Sealed = encodes && !slices.ContainsFunc(visible, func(f *Field) bool { return f.tagged })
	for _, field := range visible {
		field.Notes, field.Type = m.universe.NotesOn(field.Var), m.Of(field.Var.Type())
		// An embedded struct that is compared as a whole stands in for its fields.
		field.Inline = field.Inline && m.Of(derefGo(field.Var.Type())).Kind == Struct
	}
	t.Fields = visible
}

// visibleFields returns the API fields of a struct within outer. Another package
// cannot name an unexported embedded struct, so its fields take its place;
// nameable is false if they cannot be named either.
func visibleFields(outer types.Type, structType *types.Struct) (visible []*Field, hasHidden, nameable bool) {
	fields := ownFields(structType)
	hasHidden = len(fields) < structType.NumFields()
	for _, field := range fields {
		switch embedded, isStruct := field.Type().Underlying().(*types.Struct); {
		case field.Exported():
			if found, _, _ := types.LookupFieldOrMethod(outer, true, nil, field.Name()); found != field.Var {
				return nil, false, false
			}
			visible = append(visible, &Field{Var: field.Var, JSONName: field.jsonName(), Inline: field.isInline(), tagged: field.tag != ""})
		case isStruct && field.isInline():
			promoted, hidden, ok := visibleFields(outer, embedded)
			if !ok {
				return nil, false, false
			}
			visible, hasHidden = append(visible, promoted...), hasHidden || hidden
		default:
			return nil, false, false
		}
	}
	return visible, hasHidden, true
}

func derefGo(t types.Type) types.Type {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		return pointer.Elem()
	}
	return t
}

func encodesItself(t types.Type) bool {
	return hasMethod(t, "MarshalJSON", "UnmarshalJSON", "MarshalText", "UnmarshalText", "MarshalJSONTo", "UnmarshalJSONFrom")
}

func hasMethod(t types.Type, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		method, _, _ := types.LookupFieldOrMethod(t, true, nil, name)
		return method != nil
	})
}

// MarshalsItself reports whether only a method can tell t's JSON form: t has MarshalJSON or MarshalText, and is a number,
// a boolean, or a struct that has hidden fields or no JSON names. The hash's encoder picks the same types by reflection.
func (t *Type) MarshalsItself() bool {
	if _, isKnown := wellKnown[qualifiedName(t.Go)]; isKnown || !hasMethod(t.Go, "MarshalJSON", "MarshalText") {
		return false
	}
	switch underlying := t.Go.Underlying().(type) {
	case *types.Basic:
		return !t.IsString()
	case *types.Struct:
		return t.Sealed || len(ownFields(underlying)) < underlying.NumFields()
	default:
		return false
	}
}

// qualifiedName returns a named type's import path and name, or "".
func qualifiedName(t types.Type) string {
	if named, ok := types.Unalias(t).(*types.Named); ok {
		return nameOf(named.Obj())
	}
	return ""
}

func nameOf(name *types.TypeName) string {
	if name.Pkg() == nil {
		return ""
	}
	return name.Pkg().Path() + "." + name.Name()
}

// Name returns a named type's name without its package, or "".
func (t *Type) Name() string {
	if named, ok := t.Go.(*types.Named); ok {
		return named.Obj().Name()
	}
	return ""
}

// IsMeta reports whether t is the type of that name in metav1.
func (t *Type) IsMeta(name string) bool {
	return qualifiedName(t.Go) == MetaPackage+"."+name
}

// IsObject reports whether t is a Kubernetes object. It goes by the embedded
// metadata, because DeepCopyObject may not be generated yet.
func (t *Type) IsObject() bool {
	embeds := func(name string) bool {
		found, _, indirect := types.LookupFieldOrMethod(t.Go, false, nil, name)
		field, ok := found.(*types.Var)
		return ok && !indirect && field.Embedded() && qualifiedName(field.Type()) == MetaPackage+"."+name
	}
	return embeds("ObjectMeta") && embeds("TypeMeta")
}

// IsUnresolved reports whether t did not type-check.
func (t *Type) IsUnresolved() bool {
	return t.Go.Underlying() == types.Typ[types.Invalid]
}

// IsString reports whether t's values are strings.
func (t *Type) IsString() bool {
	return t.Scalar.IsString()
}

// IsArray reports whether t is a List of fixed length.
func (t *Type) IsArray() bool {
	_, ok := t.Go.Underlying().(*types.Array)
	return ok
}

// ContainsItself reports whether t is its own item, as in type Tree map[string]Tree.
func (t *Type) ContainsItself() bool {
	var seen []*Type
	for elem := t.Elem; elem != nil && !slices.Contains(seen, elem); elem = elem.Elem {
		seen = append(seen, elem)
	}
	return slices.Contains(seen, t)
}

// IsRecursiveContainer reports whether t is a named list, map or pointer that holds itself
// with no named struct on the way, as in type Tree []struct{ Kids Tree }.
func (t *Type) IsRecursiveContainer() bool {
	if t.Elem == nil || t.Name() == "" {
		return false
	}
	inside := []*Type{t}
	for i := 0; i < len(inside); i++ {
		for _, hop := range inside[i].hops() {
			if hop.To == t {
				return true
			}
			if (hop.To.Kind != Struct || hop.To.Name() == "") && !slices.Contains(inside, hop.To) {
				inside = append(inside, hop.To)
			}
		}
	}
	return false
}

// String returns the type as a message shows it.
func (t *Type) String() string {
	if t.DefinedPointer != nil {
		return t.DefinedPointer.String()
	}
	if _, ok := t.Go.(*types.Struct); ok {
		return "struct{...}"
	}
	return types.TypeString(t.Go, ImportName)
}

// ImportName returns the name that a package is commonly imported by: metav1, and not v1.
func ImportName(pkg *types.Package) string {
	if dir := path.Base(path.Dir(pkg.Path())); strings.HasPrefix(pkg.Path(), "k8s.io/") && strings.HasPrefix(pkg.Name(), "v1") {
		return dir + pkg.Name()
	}
	return pkg.Name()
}
