// Package api has a kind for each place where a type can gain a field.
// +groupName=stale.example.com
package api

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"example.com/conformance/_scratch/stale/dependency"
)

// Own has a spec that gains a field.
// +kube:predicate
// +kube:predicate:name=Spec,fields=spec
// +kube:predicate:name=Narrow,fields=spec.name
// +kube:predicate:name=Most,fields=*,ignore=status
// +kube:hash
// +kube:hash:name=All,fields=*
// +kube:hash:name=Narrow,fields=spec.name
type Own struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec   OwnSpec `json:"spec"`
	Status Status  `json:"status"`
}

// OwnSpec gains a field.
type OwnSpec struct {
	Name string `json:"name"`
	// later: Added []string `json:"added"`
}

// Foreign uses a type of another package.
// +kube:predicate
// +kube:hash
type Foreign struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec *struct {
		Template *dependency.Template `json:"template"`
	} `json:"spec"`
	Status Status `json:"status"`
}

// Anonymous has an anonymous struct that comes to look like another.
// +kube:predicate
// +kube:hash
type Anonymous struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		Name string `json:"name"`
		// later: Added []string `json:"added"`
	} `json:"spec"`
	Twin struct {
		Name  string   `json:"name"`
		Added []string `json:"added"`
	} `json:"twin"`
	Rows   Rows   `json:"rows"`
	Status Status `json:"status"`
}

// Rows has anonymous items that come to look like Twin too.
type Rows []struct {
	Name string `json:"name"`
	// later: Added []string `json:"added"`
}

// Nested has an anonymous struct inside a named one.
// +kube:predicate
// +kube:hash
type Nested struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec   NestedSpec `json:"spec"`
	Status Status     `json:"status"`
}

// NestedSpec holds the anonymous struct.
type NestedSpec struct {
	Inner []struct {
		Size int `json:"size"`
		// later: Added []string `json:"added"`
	} `json:"inner"`
}

// Forest has a type that contains itself.
// +kube:predicate
type Forest struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec   Tree   `json:"spec"`
	Status Status `json:"status"`
}

// Tree holds itself through an anonymous struct, which gains a field.
type Tree []struct {
	Kids Tree `json:"kids"`
	// later: Leaves []string `json:"leaves"`
}

// Items has lists and a map whose items gain a field.
// +kube:predicate
// +kube:predicate:name=Selected,fields=list[name=a]
// +kube:predicate:name=Key,fields=byName["a"]
// +kube:hash
// +kube:hash:name=Selected,fields=list[name=a]
type Items struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	List []Item `json:"list"`
	// +kube:unordered
	Set    []Item          `json:"set"`
	ByName map[string]Item `json:"byName"`
	// later: Spare *Item `json:"spare"`
	// later: Free  any   `json:"free"`
	Status Status `json:"status"`
}

// Item gains a field.
type Item struct {
	Name string `json:"name"`
	// +kube:ignore
	Note string `json:"note"`
	// later: Added []string `json:"added"`
}

// Top gains fields beside its spec.
// +kube:predicate
// +kube:hash
type Top struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec string `json:"spec"`
	// later: Added []string `json:"added"`
	// later: extras
	// later: Labels map[string]string `json:"labels"`
	Status Status `json:"status"`
}

// later: type extras struct { Extra string `json:"extra"` }

// Inline has a spec whose inline struct gains a field.
// +kube:predicate
type Inline struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		*Common `json:",inline"`
	} `json:"spec"`
	Status Status `json:"status"`
}

// Common gains a field.
type Common struct {
	Name string `json:"name"`
	// later: Added []string `json:"added"`
}

// Wrapped has its spec and status in an inline struct.
// +kube:predicate
// +kube:hash
type Wrapped struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Body              `json:",inline"`
}

// Core is inline in Body, and gains a field.
type Core struct {
	// Size has the name of a method of ObjectMeta.
	Size int `json:"size"`
	// later: Deeper string `json:"deeper"`
}

// Body gains a field.
type Body struct {
	Core `json:",inline"`

	Spec   string `json:"spec"`
	Status Status `json:"status"`
	// later: Added []string `json:"added"`
}

// Bare gains a status, which its predicate would not watch.
// +kube:predicate
// +kube:hash
type Bare struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec string `json:"spec"`
	// later: Status Status `json:"status"`
}

// Status gains a field, which no predicate watches.
type Status struct {
	Phase string `json:"phase"`
	// later: Added []string `json:"added"`
}

// DeepCopyObject implements runtime.Object.
func (in *Own) DeepCopyObject() runtime.Object { return clone(in) }

// DeepCopyObject implements runtime.Object.
func (in *Foreign) DeepCopyObject() runtime.Object { return clone(in) }

// DeepCopyObject implements runtime.Object.
func (in *Anonymous) DeepCopyObject() runtime.Object { return clone(in) }

// DeepCopyObject implements runtime.Object.
func (in *Nested) DeepCopyObject() runtime.Object { return clone(in) }

// DeepCopyObject implements runtime.Object.
func (in *Forest) DeepCopyObject() runtime.Object { return clone(in) }

// DeepCopyObject implements runtime.Object.
func (in *Items) DeepCopyObject() runtime.Object { return clone(in) }

// DeepCopyObject implements runtime.Object.
func (in *Top) DeepCopyObject() runtime.Object { return clone(in) }

// DeepCopyObject implements runtime.Object.
func (in *Inline) DeepCopyObject() runtime.Object { return clone(in) }

// DeepCopyObject implements runtime.Object.
func (in *Wrapped) DeepCopyObject() runtime.Object { return clone(in) }

// DeepCopyObject implements runtime.Object.
func (in *Bare) DeepCopyObject() runtime.Object { return clone(in) }

func clone[T any](in *T) *T {
	out := new(T)
	data, err := json.Marshal(in)
	if err == nil {
		err = json.Unmarshal(data, out)
	}
	if err != nil {
		panic(err)
	}
	return out
}
