package markers

import (
	"reflect"
	"slices"
)

// Relation holds the arguments that all relations take. A relation is a marker,
// such as +kube:owns or +kube:ref, that watches another kind for its subject.
// Its own Args type needs no field for any of these.
type Relation struct {
	For          string `marker:",optional"`
	Type         string
	Name         string   `marker:",optional"`
	Fields       []string `marker:",optional"`
	Ignore       []string `marker:",optional"`
	EveryUpdate  bool     `marker:",optional"`
	Predicate    string   `marker:",optional"`
	MetadataOnly bool     `marker:",optional"`
	Unstructured bool     `marker:",optional"`
	Optional     bool     `marker:",optional"`
}

func relationArguments() []argument {
	return []argument{
		forArgument(),
		{field: "Type", holds: goName, example: "apps/v1.Deployment", help: "The type of the objects to watch."},
		{field: "Name", holds: plainText, example: "Frontend", help: "The end of the function's name. The default is the kind in `type`."},
		{
			field: "Fields", holds: fieldPath, example: "{spec,status.phase}",
			help: "The paths whose changes count. With only `ignore`, the default is `*`. With neither `fields` nor `ignore`, every update passes.",
		},
		ignoreArgument(),
		everyUpdateArgument(),
		{
			field: "Predicate", holds: plainText, example: "Ready",
			help: "Filters by the other kind's `+kube:predicate` of this name, with its `only`, `when`, `becomes` and `skip`, in place of `fields` and `ignore`. " +
				"A change of owner, or of selected labels, still passes.",
		},
		{
			field: "MetadataOnly", holds: plainText, example: "true",
			help: "Caches only the objects' metadata. The `Get` of a `ref` and the `List` of a `selects` still return whole objects, from the API server.",
		},
		{
			field: "Unstructured", holds: plainText, example: "true",
			help: "Watches the objects as Unstructured, for a Reconcile that reads them in that form. Paths are still checked against `type`, and `List` and `Get` still return it.",
		},
		{
			field: "Optional", holds: plainText, example: "true",
			help: "The other kind's CRD may be missing. The watch starts when it is installed. Until then `List` is empty, and `Cleanup` is done.",
		},
	}
}

// withRelation returns a struct that has the shared arguments and a marker's own.
// controller-tools does not look into embedded structs.
func withRelation(own reflect.Type, shared []argument) reflect.Type {
	var fields []reflect.StructField
	for _, arg := range shared {
		field, _ := reflect.TypeFor[Relation]().FieldByName(arg.field)
		fields = append(fields, field)
	}
	for field := range own.Fields() {
		if !slices.ContainsFunc(shared, func(arg argument) bool { return arg.field == field.Name }) {
			fields = append(fields, field)
		}
	}
	return reflect.StructOf(fields)
}

// partOf returns a value of type t, with the fields that it shares with a value of withRelation's type.
func partOf(parsed reflect.Value, t reflect.Type) reflect.Value {
	part := reflect.New(t).Elem()
	for field, value := range part.Fields() {
		if from := parsed.FieldByName(field.Name); from.IsValid() {
			value.Set(from)
		}
	}
	return part
}
