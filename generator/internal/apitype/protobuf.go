package apitype

import (
	"cmp"
	"go/types"
	"reflect"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

// specialJSON holds the messages whose JSON form is not that of their fields.
var specialJSON = []string{"anypb", "durationpb", "fieldmaskpb", "structpb", "timestamppb", "wrapperspb"}

// IsMessage reports whether t is a protobuf message. It is compared as a whole, but a path can enter it.
func (t *Type) IsMessage() bool {
	return t.Kind == Leaf && (t.Whole == plan.ByProto || t.messageMembers != nil)
}

func isMessage(t types.Type) bool {
	_, index, _ := types.LookupFieldOrMethod(t, true, nil, "ProtoReflect")
	return len(index) == 1
}

// describeMessage lists the fields that a path can name, which those of a oneof are not.
func (m *Model) describeMessage(t *Type, structType *types.Struct) {
	t.Whole = plan.ByProto
	for _, name := range specialJSON {
		if strings.HasPrefix(qualifiedName(t.Go), "google.golang.org/protobuf/types/known/"+name+".") {
			return
		}
	}
	for i := range structType.NumFields() {
		field, tag := structType.Field(i), reflect.StructTag(structType.Tag(i))
		t.HasOneof = t.HasOneof || tag.Get("protobuf_oneof") != ""
		options := map[string]string{}
		for option := range strings.SplitSeq(tag.Get("protobuf"), ",") {
			key, value, _ := strings.Cut(option, "=")
			options[key] = value
		}
		if !field.Exported() || options["name"] == "" {
			continue
		}
		member := &Field{Var: field, JSONName: cmp.Or(options["json"], options["name"]), Type: m.Of(field.Type())}
		member.Tags = m.universe.NotesOn(field).Tags
		t.messageMembers = append(t.messageMembers, Member{member.JSONName, Route{FieldHop(t, member)}})
	}
}

// isProtobufEnum reports whether t is a number in Go that JSON spells as a name.
func isProtobufEnum(t types.Type) bool {
	method, _, _ := types.LookupFieldOrMethod(t, true, nil, "EnumDescriptor")
	return method != nil
}
