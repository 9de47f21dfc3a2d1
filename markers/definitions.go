package markers

import (
	"reflect"
	"sync"

	ctmarkers "sigs.k8s.io/controller-tools/pkg/markers"
)

// language lists the markers in the order of the reference. Each has a file of its own.
var language = []Args{
	Predicate{},
	Normalize{},
	Owns{},
	Ref{},
	NamedBy{},
	Selects{},
	Reads{},
	Index{},
	Hash{},
	Controller{},
	Cache{},
	Resource{},
	Watch{},
	Ignore{},
	Unordered{},
	Compare(""),
}

// Prefix starts every marker of this language.
const Prefix = "+kube:"

// The limits of the language.
const (
	// MaxMarkerBytes is the length of the longest marker.
	MaxMarkerBytes = 4096
	// MaxPathSegments is the number of segments in the longest path.
	MaxPathSegments = 32
	// MaxViaKinds is the number of kinds in the longest via.
	MaxViaKinds = 8
)

// Place is what a marker is attached to.
type Place = ctmarkers.TargetType

// The places where a marker can stand.
const (
	OnPackage = ctmarkers.DescribesPackage
	OnType    = ctmarkers.DescribesType
	OnField   = ctmarkers.DescribesField
)

var (
	onSubject = []Place{OnType, OnPackage}
	onField   = []Place{OnField}
	anywhere  = []Place{OnField, OnType, OnPackage}
)

// Args is the parsed arguments of a marker, such as a Predicate or an Owns. Each
// type is also its marker's schema.
type Args interface{ definition() definition }

// definition is a marker's name, legal places and help.
type definition struct {
	name   string
	places []Place
	// generates is the function that the marker generates for a Widget, if any.
	generates string
	summary   string
	// example follows the marker's name in messages.
	example   string
	arguments []argument
	// isRelation adds the arguments of Relation.
	isRelation bool

	// definitions fills in the rest.
	args    reflect.Type
	grammar *ctmarkers.Definition
}

// definitions returns each marker's definition, complete with its grammar.
var definitions = sync.OnceValue(func() (all []definition) {
	for _, args := range language {
		def := args.definition()
		def.args = reflect.TypeOf(args)
		schema := def.args
		if def.isRelation {
			shared := relationArguments()
			schema, def.arguments = withRelation(def.args, shared), append(shared, def.arguments...)
		}
		// The place does not matter here, since Parse leaves placement to its caller.
		def.grammar = ctmarkers.Must(ctmarkers.MakeDefinition(Prefix[1:]+def.name, OnType, reflect.Zero(schema).Interface()))
		for i, arg := range def.arguments {
			for name, field := range def.grammar.FieldNames {
				if field == arg.field {
					def.arguments[i].name = name
				}
			}
		}
		all = append(all, def)
	}
	return all
})

func definitionOf(name string) (_ definition, ok bool) {
	for _, def := range definitions() {
		if def.name == name {
			return def, true
		}
	}
	return definition{}, false
}

func (d definition) argNames() (names []string) {
	for _, arg := range d.arguments {
		names = append(names, arg.name)
	}
	return names
}
