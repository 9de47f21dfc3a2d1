// Package hashes holds the types whose hashes pin the stored format.
// +groupName=hashes.example.com
package hashes

import (
	"encoding/json"
	"log/slog"
	"math/big"
	"net/netip"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"example.com/cases/shapes/clone"
)

// +kube:hash:for=apps/v1.Deployment,name=Template,fields=spec.template
// +kube:hash:for=core/v1.Secret,fields=data
// +kube:hash:for=core/v1.Secret,name=All,fields=*,unkeyed=true
// +kube:hash:for=core/v1.Secret,name=Plain,fields=data,unkeyed=true
// +kube:hash:for=core/v1.PodTemplateSpec
// +kube:hash:for=apps/v1.DeploymentSpec

// Sample has a field for each rule of the format.
// +kube:hash
// +kube:hash:name=All,fields=*
// +kube:hash:name=Most,fields=*,ignore=spec.text
// +kube:hash:name=Path,fields={spec.optional.name,spec.entries["a"]}
// +kube:hash:name=Selected,fields={spec.rules[name=a].port,spec.rules[port=80]}
// +kube:hash:name=Except,fields=spec.rules,ignore={spec.rules[name=a].port,spec.rules[name=b]},unordered=spec.rules
// +kube:hash:name=Prefix,fields=spec.entries["a*"],ignore=spec.entries["ab*"]
// +kube:hash:name=Note,fields={spec.plain,spec.plain.note}
// +kube:ref:type=core/v1.Secret,path=spec.words,fields=data
type Sample struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec   SampleSpec `json:"spec"`
	Status Rule       `json:"status"`
}

// SampleSpec is what Sample's default hash covers.
type SampleSpec struct {
	Inline `json:",inline"`
	promoted

	Text     string            `json:"text"`
	Bytes    []byte            `json:"bytes"`
	Flag     bool              `json:"flag"`
	Switch   *bool             `json:"switch"`
	Count    int64             `json:"count"`
	Size     uint64            `json:"size"`
	Replicas *int32            `json:"replicas"`
	Ratio    float64           `json:"ratio"`
	Share    float32           `json:"share"`
	Big      *big.Int          `json:"big"`
	Words    []string          `json:"words"`
	Nullable *[]*string        `json:"nullable"`
	Row      [2]int            `json:"row"`
	Entries  map[string]string `json:"entries"`
	ByNumber map[int]bool      `json:"byNumber"`
	Plain    Rule              `json:"plain"`
	Optional *Rule             `json:"optional"`
	Rules    []Rule            `json:"rules"`
	Tree     Tree              `json:"tree"`
	// +kube:unordered
	Set []string `json:"set"`

	Amount   resource.Quantity  `json:"amount"`
	Limit    *resource.Quantity `json:"limit"`
	Time     metav1.Time        `json:"time"`
	Micro    *metav1.MicroTime  `json:"micro"`
	Duration metav1.Duration    `json:"duration"`
	Port     intstr.IntOrString `json:"port"`

	Raw       json.RawMessage       `json:"raw"`
	Extension runtime.RawExtension  `json:"extension"`
	JSON      *apiextensionsv1.JSON `json:"json"`

	Untagged string
	Cache    string `json:"-"`
}

// Inline has a field that one of SampleSpec hides.
type Inline struct {
	Inlined string `json:"inlined"`
	Hidden  string `json:"text"`
}

type promoted struct {
	// +kube:unordered
	Promoted []int `json:"promoted"`
}

// Rule is a struct with an ignored field.
type Rule struct {
	Name string `json:"name"`
	Port int32  `json:"port"`
	// +kube:ignore
	Note string `json:"note"`
}

// Tree contains itself, through an anonymous struct with a marker.
type Tree []struct {
	Name string `json:"name"`
	// +kube:unordered
	Children Tree `json:"children"`
}

// SampleList is a list of Samples.
type SampleList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`

	Items []Sample `json:"items"`
}

// Refactored is a part of Sample after an upgrade. Its Go fields have other names,
// another order, other tag options and wider types, and it has new fields.
// +kube:hash
type Refactored struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Desired *struct {
		Routes  []*Route `json:"rules,omitempty"`
		Total   float64  `json:"count,omitempty"`
		Inlined *string  `json:"inlined,omitempty"`
		Title   string   `json:"text,omitempty"`

		NewStruct Route             `json:"newStruct"`
		NewAmount resource.Quantity `json:"newAmount"`
		NewTime   metav1.Time       `json:"newTime"`
		NewArray  [2]Route          `json:"newArray"`
	} `json:"spec"`
	NewList []string `json:"newList"`
}

// Route is Rule after an upgrade.
type Route struct {
	Weight *int   `json:"weight"`
	Number int64  `json:"port,omitempty"`
	Host   string `json:"name,omitempty"`
}

// Custom is no kind, and holds types that marshal themselves.
// +kube:hash
// +kube:hash:name=Kind,fields=kind
type Custom struct {
	Kind    string                           `json:"kind"`
	Status  string                           `json:"status"`
	Schema  *apiextensionsv1.JSONSchemaProps `json:"schema"`
	Address netip.Addr                       `json:"address"`
	Level   slog.Level                       `json:"level"`
	Levels  []slog.Level                     `json:"levels"`
	Tagged  Tagged                           `json:"tagged"`
	Word    Word                             `json:"word"`
}

// Tagged has JSON names, so its MarshalJSON does not count.
type Tagged struct {
	Name string `json:"name"`
}

// MarshalJSON implements json.Marshaler.
func (Tagged) MarshalJSON() ([]byte, error) { return []byte(`"unused"`), nil }

// Word is a string, so its MarshalText does not count.
type Word string

// MarshalText implements encoding.TextMarshaler.
func (Word) MarshalText() ([]byte, error) { return []byte("unused"), nil }

// DeepCopyObject implements runtime.Object.
func (s *Sample) DeepCopyObject() runtime.Object { return clone.ByJSON(s) }

// DeepCopyObject implements runtime.Object.
func (l *SampleList) DeepCopyObject() runtime.Object { return clone.ByJSON(l) }

// DeepCopyObject implements runtime.Object.
func (r *Refactored) DeepCopyObject() runtime.Object { return clone.ByJSON(r) }
