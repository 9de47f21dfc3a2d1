package conformance_test

import (
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/event"

	v1 "example.com/conformance/api/v1"
	"example.com/conformance/api/v1/watches"
)

// oneofValues returns messages that all differ, many only in which case is set.
func oneofValues() []*structpb.Value {
	list := func(items ...*structpb.Value) *structpb.Value {
		return structpb.NewListValue(&structpb.ListValue{Values: items})
	}
	return []*structpb.Value{
		{}, structpb.NewNullValue(), structpb.NewBoolValue(false), structpb.NewNumberValue(0), structpb.NewNumberValue(1),
		structpb.NewStringValue(""), structpb.NewStringValue("a"), structpb.NewStructValue(&structpb.Struct{}),
		list(), list(structpb.NewBoolValue(false)), list(structpb.NewNumberValue(0)),
	}
}

// usedValues returns oneofValues with their internal caches filled.
func usedValues(t *testing.T) []*structpb.Value {
	t.Helper()
	values := oneofValues()
	for _, value := range values {
		if _, err := proto.Marshal(value); err != nil {
			t.Fatal(err)
		}
	}
	return values
}

func TestProtobufOneof(t *testing.T) {
	for path, mesh := range map[string]func(*structpb.Value) *v1.Mesh{
		"spec":     func(v *structpb.Value) *v1.Mesh { return &v1.Mesh{Spec: structpb.Value{Kind: v.Kind}} },
		"optional": func(v *structpb.Value) *v1.Mesh { return &v1.Mesh{Optional: v} },
		"byName":   func(v *structpb.Value) *v1.Mesh { return &v1.Mesh{ByName: map[string]*structpb.Value{"a": v}} },
		"set":      func(v *structpb.Value) *v1.Mesh { return &v1.Mesh{Set: []*structpb.Value{v}} },
	} {
		for i, a := range oneofValues() {
			for j, b := range usedValues(t) {
				var want []string
				if i != j {
					want = []string{path}
				}
				if got := watches.MeshPredicate().Changes(mesh(a), mesh(b)); !slices.Equal(got, want) {
					t.Errorf("%s: {%v} to {%v}: changes = %q, want %q", path, a, b, got, want)
				}
			}
		}
	}
}

func TestProtobufAbsenceAndOrder(t *testing.T) {
	p := watches.MeshPredicate()
	if !p.Changed(&v1.Mesh{}, &v1.Mesh{Optional: &structpb.Value{}}) {
		t.Error("nil equals an empty message")
	}
	reversed := usedValues(t)
	slices.Reverse(reversed)
	if p.Changed(&v1.Mesh{Set: oneofValues()}, &v1.Mesh{Set: reversed}) {
		t.Error("an unordered list changed by its order")
	}
}

func TestAUsedMessageIsStillEmpty(t *testing.T) {
	empty, filled := &v1.Mesh{}, &v1.Mesh{Spec: structpb.Value{Kind: structpb.NewBoolValue(false).Kind}}
	empty.DeepCopyObject() // As a cached Get does. It fills the message's caches.
	if !watches.MeshFilledPredicate().Update(event.UpdateEvent{ObjectOld: empty, ObjectNew: filled}) {
		t.Error("becomes=spec dropped the update that filled the spec")
	}
}

func schemaWith(t *testing.T, spec string) *v1.Schema {
	t.Helper()
	schema := &v1.Schema{}
	schema.Namespace = "shop"
	if err := protojson.Unmarshal([]byte(spec), &schema.Spec); err != nil {
		t.Fatal(err)
	}
	return schema
}

func TestPathsEnterAMessage(t *testing.T) {
	for _, test := range []struct{ before, after, want string }{
		{`{"name":"a"}`, `{"name":"b"}`, ""},
		{`{"oneofs":["a","b"]}`, `{"oneofs":["b","a"]}`, ""},
		{`{"oneofs":["a"]}`, `{"oneofs":["b"]}`, "spec.oneofs"},
		{`{}`, `{"sourceContext":{}}`, "spec.sourceContext.fileName"},
		{`{"sourceContext":{"fileName":"a"}}`, `{"sourceContext":{"fileName":"b"}}`, "spec.sourceContext.fileName"},
		{`{"fields":[{"name":"x","number":1}]}`, `{"fields":[{"name":"x","number":2}]}`, ""},
		{`{"fields":[{"name":"id","number":1}]}`, `{"fields":[{"name":"id","number":2}]}`, "spec.fields[name=id].number"},
	} {
		if got := watches.SchemaPredicate().Changes(schemaWith(t, test.before), schemaWith(t, test.after)); strings.Join(got, " ") != test.want {
			t.Errorf("%s to %s: changes = %q, want %q", test.before, test.after, got, test.want)
		}
	}

	full := schemaWith(t, `{"fields":[{"name":"id","packed":true,"typeUrl":"u","options":[{"name":"tls"}]}]}`)
	full.Spec.Fields = append(full.Spec.Fields, nil)
	if !watches.SchemaPackedPredicate().Update(event.UpdateEvent{ObjectOld: schemaWith(t, `{}`), ObjectNew: full}) {
		t.Error("becomes dropped its update")
	}
	if got := watches.SchemaRefsSecret().Targets(full); !slices.Equal(got, []types.NamespacedName{{Namespace: "shop", Name: "tls"}}) {
		t.Errorf("targets = %v", got)
	}
	if got := watches.SchemaByTypeUrl().Keys(full); !slices.Equal(got, []string{"u"}) {
		t.Errorf("keys = %q", got)
	}
}
