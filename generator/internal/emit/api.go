package emit

import (
	"go/token"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/predicategen/predicate-gen/templates"
)

// fitName is the constant of the runtime's root package that only a runtime which fits this generator has.
const fitName = "IfUndefinedGoGetTheRuntimeOfYourPredicateGenAndRegenerateV1"

// apiName is a name of the generated API that stands for one of the runtime.
type apiName struct {
	name, doc string
	// source is its declaration, in which each package goes by its own name.
	source string
	// brings lists the names that a user of this one needs too.
	brings string
}

var (
	eventKinds = []string{"EventCreate", "EventUpdate", "EventResync", "EventDelete", "EventGeneric"}
	reasons    = []string{
		"ReasonUnknownObject", "ReasonNotSelected", "ReasonDeleteDropped", "ReasonDeletion", "ReasonFilterFlipped", "ReasonSkipped", "ReasonPaused",
		"ReasonSeen", "ReasonNotBecome", "ReasonLifecycleChanged", "ReasonChanged", "ReasonBecame", "ReasonUnchanged",
	}
)

// apiNames is in the order of the output.
var apiNames = []apiName{
	{"Predicate", "decides which events of a T deserve a reconcile.", "type Predicate[T client.Object] = filter.Predicate[T]", "Decision EventKind Reason"},
	{"Decision", "is what a Predicate made of one event.", "type Decision[T client.Object] = filter.Decision[T]", ""},
	{"EventKind", "says what a watch reported about an object.", "type EventKind = object.EventKind\n\n// The kinds of event.\n" + constants("object", eventKinds), ""},
	{"Reason", "names the rule that decided an event.", "type Reason = filter.Reason\n\n// The reasons, in the order in which their rules apply.\n" + constants("filter", reasons), ""},
	{"Normalizer", "gives every deleted T a deletion timestamp.", "type Normalizer[T client.Object] = normalize.Normalizer[T]", ""},
	{"Index", "finds cached Ts by the value of a field.", "type Index[T client.Object] = index.Index[T]", ""},
	{"Relation", "is a watch on other objects than a controller's own.", "type Relation = relation.Relation", "Predicate"},
	{"Ownership", "connects each O with the Cs that it owns.", "type Ownership[O, C client.Object] = owns.Ownership[O, C, C]", "Relation"},
	{"MetadataOwnership", "is an Ownership that lists children as PartialObjectMetadata.", "type MetadataOwnership[O, C client.Object] = owns.Ownership[O, C, object.Metadata]", "Relation"},
	{"Reference", "connects each R with the Ts that it names.", "type Reference[R, T client.Object] = ref.Reference[R, T]", "Mapping"},
	{"Naming", "connects each S with the Rs that name it.", "type Naming[S, R client.Object] = namedby.Naming[S, R, R]", "Relation"},
	{"MetadataNaming", "is a Naming that lists the Rs as PartialObjectMetadata.", "type MetadataNaming[S, R client.Object] = namedby.Naming[S, R, object.Metadata]", "Relation"},
	{"Selection", "connects each R with the Ts whose labels it selects.", "type Selection[R, T client.Object] = selects.Selection[R, T]", "Relation"},
	{"Reading", "connects each R with the Ts that its last reconcile read.", "type Reading[R, T client.Object] = reads.Reading[R, T]", "Relation"},
	{"Mapping", "is a Relation in which a function says whom each T wakes.", "type Mapping[T client.Object] = relation.Mapping[T]", "Relation"},
	{"NewMapping", "returns a Relation for what no marker can say. It watches the kind of example, and enqueues what find returns for each event.",
		"func NewMapping[T client.Object](example T, find func(ctx context.Context, reader client.Reader, obj T) ([]types.NamespacedName, error)) Mapping[T] {\nreturn relation.NewMapping(example, find)\n}", "Mapping"},
	{"Controller", "wires every watch and index that T's markers declare.", "type Controller[T client.Object] = controller.Controller[T]", "NewMapping Cause Causes"},
	{"AuditedController", "is a Controller that also has Audit and AuditSummary.", "type AuditedController[T client.Object] = audit.Controller[T]", "Controller AuditFinding"},
	{"AuditFinding", "is something that the markers would lose.", "type AuditFinding = audit.Finding", ""},
	{"Cause", "is an event that led to a reconcile.", "type Cause = controller.Cause", ""},
	{"Causes", "returns, inside Reconcile, the events that were merged into this reconcile. It is for logs.", "func Causes(ctx context.Context) []Cause {\nreturn controller.Causes(ctx)\n}", ""},
	{"Hasher", "hashes some fields of a T.", "type Hasher[T any] = hash.Hasher[T]", ""},
	{"HasherNeedingKey", "is a Hasher that needs a key, because it covers a Secret's data.", "type HasherNeedingKey[T any] = hash.HasherNeedingKey[T]", "Hasher"},
	{"CachePlan", "narrows a manager's cache to what the markers need.", "type CachePlan = cacheplan.Plan", ""},
}

func constants(pkg string, names []string) string {
	text := "const (\n"
	for _, name := range names {
		text += name + " = " + pkg + "." + name + "\n"
	}
	return text + ")"
}

// api returns a name of the generated API, and sees to it that it is declared.
func (f *file) api(name string) *jen.Statement {
	f.needs[name] = true
	at := slices.IndexFunc(apiNames, func(n apiName) bool { return n.name == name })
	for other := range strings.FieldsSeq(apiNames[at].brings) {
		f.api(other)
	}
	return jen.Id(name)
}

var qualifiedName = regexp.MustCompile(`\b[a-z]+\.[A-Z]\w*`)

// apiFile returns the names through which the user reaches the runtime. It sorts
// before the other files, so a runtime that does not fit fails here first.
func (e *emitter) apiFile() *file {
	f := e.newFile("zz_generated.api.go")
	if e.out.ImportsRuntime {
		f.imports[templates.RuntimePath] = e.names.packages[templates.RuntimePath]
		f.declare(wrap("This fails to compile if go.mod has a version of the runtime that does not fit the predicate-gen that wrote this package."),
			jen.Const().Id("_").Op("=").Id(f.imports[templates.RuntimePath]).Dot(fitName))
	}
	for _, n := range apiNames {
		if !e.needs[n.name] {
			continue
		}
		if n.name == "Controller" && e.auditsAll() {
			n.source = strings.Replace(n.source, "controller.", "audit.", 1)
		}
		f.declare(wrap(n.name+" "+n.doc), jen.Op(qualifiedName.ReplaceAllStringFunc(n.source, f.spell)))
	}
	return f
}

// Clash is a declaration of the user's that has a generated name, or is a method of a generated type.
type Clash struct {
	// Name is Type.Method for a method.
	Name string
	At   token.Position
}

func (e *emitter) clashes() (clashes []Clash) {
	for _, declared := range slices.Sorted(maps.Keys(e.out.Declared)) {
		name, _, isMethod := strings.Cut(declared, ".")
		_, isUsersType := e.out.Declared[name]
		isGenerated := e.needs[name] && token.IsExported(name) || e.needs["Predicate"] && slices.Contains(slices.Concat(eventKinds, reasons), name)
		if isGenerated && (!isMethod || !isUsersType) {
			clashes = append(clashes, Clash{declared, e.out.Declared[declared]})
		}
	}
	return clashes
}
