// Package v1 holds the subjects of the benchmarks and of the protobuf test.
// +groupName=conformance.example.com
package v1

import (
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/typepb"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// +kube:predicate:for=apps/v1.Deployment
// +kube:hash:for=apps/v1.Deployment,name=Template,fields=spec.template

// Widget is a small custom resource.
// +kubebuilder:object:generate=true
// +kubebuilder:object:root=true
// +kube:predicate
type Widget struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec WidgetSpec `json:"spec"`
}

// WidgetSpec is a Widget's desired state.
// +kubebuilder:object:generate=true
type WidgetSpec struct {
	Image     string                       `json:"image"`
	Replicas  *int32                       `json:"replicas,omitempty"`
	Paused    bool                         `json:"paused,omitempty"`
	Args      []string                     `json:"args,omitempty"`
	Secret    *corev1.LocalObjectReference `json:"secret,omitempty"`
	Resources corev1.ResourceRequirements  `json:"resources,omitempty"`
}

// Mesh holds protobuf messages with a oneof, the spec by value as in Istio.
// +kube:predicate
// +kube:predicate:name=Filled,becomes=spec
type Mesh struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec     structpb.Value             `json:"spec"`
	Optional *structpb.Value            `json:"optional"`
	ByName   map[string]*structpb.Value `json:"byName"`
	// +kube:unordered
	Set []*structpb.Value `json:"set"`
}

// DeepCopyObject implements runtime.Object.
func (m *Mesh) DeepCopyObject() runtime.Object {
	out := &Mesh{TypeMeta: m.TypeMeta, ObjectMeta: *m.DeepCopy(), Optional: proto.CloneOf(m.Optional), ByName: map[string]*structpb.Value{}}
	proto.Merge(&out.Spec, &m.Spec)
	for name, value := range m.ByName {
		out.ByName[name] = proto.CloneOf(value)
	}
	for _, value := range m.Set {
		out.Set = append(out.Set, proto.CloneOf(value))
	}
	return out
}

// Schema has paths that enter a protobuf message.
// +kube:predicate:fields={spec.oneofs,spec.sourceContext.fileName,spec.fields[name=id].number},unordered=spec.oneofs
// +kube:predicate:name=Packed,becomes=spec.fields[name=id].packed
// +kube:ref:type=core/v1.Secret,path=spec.fields[*].options,fields=data
// +kube:index:path=spec.fields[*].typeUrl
type Schema struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec typepb.Type `json:"spec"`
}

// DeepCopyObject implements runtime.Object.
func (s *Schema) DeepCopyObject() runtime.Object {
	out := &Schema{TypeMeta: s.TypeMeta, ObjectMeta: *s.DeepCopy()}
	proto.Merge(&out.Spec, &s.Spec)
	return out
}

// SchemaList is a list of Schemas.
type SchemaList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []*Schema `json:"items"`
}

// DeepCopyObject implements runtime.Object.
func (l *SchemaList) DeepCopyObject() runtime.Object {
	out := &SchemaList{TypeMeta: l.TypeMeta, ListMeta: *l.DeepCopy()}
	for _, item := range l.Items {
		out.Items = append(out.Items, item.DeepCopyObject().(*Schema))
	}
	return out
}
