package markers

import (
	"reflect"
	"sync"

	ctmarkers "sigs.k8s.io/controller-tools/pkg/markers"
)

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

// definition is a marker's name, schema, legal places and help.
type definition struct {
	name      string
	schema    Args
	places    []Place
	generates string
	summary   string
	example   string
	// argHelp goes by the schema's field names.
	argHelp map[string]string
}

const (
	forHelp         = "The subject, on a package-level marker. It is for a type that you cannot mark."
	childFieldsHelp = "The paths whose changes count. Default: `*`."
	ignoreHelp      = "Paths to leave out of what is watched."
)

// definitions lists the markers in the order of the reference.
func definitions() []definition {
	onSubject, onField := []Place{OnType, OnPackage}, []Place{OnField}
	anywhere := []Place{OnField, OnType, OnPackage}
	return []definition{{
		name: "predicate", schema: Predicate{}, places: onSubject, generates: "Widget<Name>Predicate()",
		summary: "A predicate that passes every deletion, and the updates that change what it watches. " +
			"Without `fields` or `becomes` it watches the desired state: labels, annotations, and every top-level field " +
			"but apiVersion, kind, metadata and status.",
		example: `:name=Rollout,fields={spec.image,spec.replicas},when=!spec.paused`,
		argHelp: map[string]string{
			"For":         forHelp,
			"Name":        "Tells this predicate from the subject's others.",
			"Fields":      "The paths to watch, in place of the desired state.",
			"Ignore":      ignoreHelp + " Naming `metadata.finalizers` or `metadata.ownerReferences` also stops their changes from passing, but for a deletion.",
			"Unordered":   "Paths of lists whose order does not count.",
			"Only":        "Tests that select this operator's objects. Every event of other objects drops, deletions too.",
			"When":        "Tests that say an object is not paused. A paused object's events drop, but for its deletion.",
			"Becomes":     "Tests whose turning true passes an update.",
			"Skip":        "Kinds of event to drop, but for deletions: `create` (the start-up list too), `update` (resyncs too), `generic`, `resync`.",
			"DropDeletes": "Drops Delete events. The earlier steps of a deletion still pass.",
		},
	}, {
		name: "normalize", schema: Normalize{}, places: onSubject, generates: "WidgetNormalizer()",
		summary: "Wrappers for handlers and predicates that make every deletion look like a graceful one.",
		argHelp: map[string]string{"For": forHelp},
	}, {
		name: "owns", schema: Owns{}, places: onSubject, generates: "WidgetOwns<Name>()",
		summary: "The watch, index, lookup and cleanup for one kind of child.",
		example: `:type=core/v1.Pod,via={apps/v1.Deployment,apps/v1.ReplicaSet},fields=status.phase`,
		argHelp: map[string]string{
			"For":            forHelp,
			"Type":           "The child's type.",
			"Name":           "Default: the child's kind.",
			"Via":            "The types between owner and child, from the owner down.",
			"CrossNamespace": "Allows children in other namespaces, which name their owner in a label and an annotation. A namespaced owner of a cluster-scoped child does so without being asked.",
			"Controller":     "With `false`, every ownerReference counts, and not only the controller's. Default: `true`.",
			"Fields":         childFieldsHelp,
			"Ignore":         ignoreHelp,
		},
	}, {
		name: "ref", schema: Ref{}, places: anywhere, generates: "WidgetRefs<Name>()",
		summary: "The watch, index and lookup for objects that the subject names. A reference is a string, a label's value, " +
			"or a struct with `name` and optionally `namespace`, `kind`, and `group`, `apiGroup` or `apiVersion`, behind any pointers, lists and maps. " +
			"An empty field means its `+kubebuilder:default`. Without one, an empty namespace is the referrer's, and an empty kind or group matches. " +
			"A string is only ever a name: it is not split at a `/`, and takes no namespace from the field beside it. " +
			"Markers with one subject and name share one index, and watch what any of them watches.",
		example: `:type=core/v1.Secret,path=spec.tlsSecret,fields=data`,
		argHelp: map[string]string{
			"For":          forHelp,
			"Type":         "The target's type.",
			"Name":         "Default: the target's kind.",
			"Path":         "Where the reference is. A marker on a field takes none; others need one.",
			"Fields":       childFieldsHelp,
			"Ignore":       ignoreHelp,
			"MetadataOnly": "Watches the target as PartialObjectMetadata, so that the watch caches no full object.",
		},
	}, {
		name: "index", schema: Index{}, places: anywhere, generates: "WidgetBy<Name>()",
		summary: "A cache index and its lookup. The keys are strings, numbers or booleans, or a map's keys if the path ends at a map. " +
			"Markers with one subject and name form a union, each under its own `when`.",
		example: `:name=Image,path=spec.image`,
		argHelp: map[string]string{
			"For":       forHelp,
			"Name":      "Default: the name of the Go field, or of the map key after its last `/`.",
			"Path":      "Where the keys are. A marker on a field takes none; others need one.",
			"When":      "Tests that an object must pass to be indexed. Their paths start at the subject.",
			"KeepEmpty": "Indexes empty and absent values as the empty key, and does not leave them out.",
		},
	}, {
		name: "controller", schema: Controller{}, places: onSubject, generates: "WidgetController()",
		summary: "One call that wires the subject's unnamed predicate and all its `owns`, `ref` and `index` markers. " +
			"It implies `+kube:predicate` if the subject has no unnamed one.",
		example: `:rbac=true`,
		argHelp: map[string]string{
			"For":  forHelp,
			"RBAC": "Writes `+kubebuilder:rbac` markers for get, list and watch on the watched kinds.",
		},
	}, {
		name: "resource", schema: Resource{}, places: onSubject,
		summary: "States what a type's source does not. Otherwise the group comes from `+groupName` or `const GroupName`; " +
			"the version from `+versionName` or the package's name; and the scope and plural from `+kubebuilder:resource`, " +
			"`+genclient:nonNamespaced` and `+resourceName`, or else the type is namespaced, " +
			"and its plural is guessed as controller-gen would. Check the plural of another project's type before you use `rbac=true`.",
		example: `:group=example.com,version=v1,scope=Namespaced`,
		argHelp: map[string]string{
			"For":     forHelp,
			"Group":   "The API group. The core group is `\"\"`.",
			"Version": "The API version.",
			"Plural":  "The resource's name in RBAC rules.",
			"Scope":   "`Namespaced` or `Cluster`.",
		},
	}, {
		name: "watch", schema: Watch{}, places: onField,
		summary: "Adds the field to what the subject's unnamed predicate watches.",
	}, {
		name: "ignore", schema: Ignore{}, places: onField,
		summary: "Leaves the field out of comparisons, unless a `fields` path names it or something inside it.",
	}, {
		name: "unordered", schema: Unordered{}, places: onField,
		summary: "Compares a list as a multiset: its order does not count, and its repeats do.",
	}, {
		name: "compare", schema: Compare(""), places: onField, example: "=SameHost",
		summary: "Compares the field with an exported `func(a, b T) bool` of the field's package, where T is the field's type. " +
			"The function returns true for equal values, and must not change them.",
	}}
}

// registry holds the definitions as controller-tools takes them. Each is
// registered for types only, since Parse leaves placement to its caller.
var registry = sync.OnceValue(func() *ctmarkers.Registry {
	registry := &ctmarkers.Registry{}
	for _, def := range definitions() {
		grammar := ctmarkers.Must(ctmarkers.MakeDefinition(Prefix[1:]+def.name, OnType, def.schema))
		help := ctmarkers.SimpleHelp("predicate-gen", def.summary)
		help.FieldHelp = map[string]ctmarkers.DetailedHelp{}
		for field, text := range def.argHelp {
			help.FieldHelp[field] = ctmarkers.DetailedHelp{Summary: text}
		}
		if err := registry.Register(grammar); err != nil {
			panic(err)
		}
		registry.AddHelp(grammar, help)
	}
	return registry
})

func (d definition) grammar() *ctmarkers.Definition {
	return registry().Lookup(Prefix+d.name, OnType)
}

// argNames returns the marker's arguments in the order of its schema.
func (d definition) argNames() (names []string) {
	grammar := d.grammar()
	if grammar.Output.Kind() != reflect.Struct {
		return nil
	}
	for field := range grammar.Output.Fields() {
		for arg, fieldName := range grammar.FieldNames {
			if fieldName == field.Name {
				names = append(names, arg)
			}
		}
	}
	return names
}
