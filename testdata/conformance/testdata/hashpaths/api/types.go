// Package api has a type of awkward shapes. TestRandomHashes adds the markers.
// +groupName=hashpaths.example.com
package api

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Maze is the subject.
type Maze struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec *Spec `json:"spec,omitempty"`
}

// Spec has each way to hold an Item.
type Spec struct {
	Common `json:",inline"`

	Items    []Item            `json:"items,omitempty"`
	Pointers *[]*Item          `json:"pointers,omitempty"`
	ByName   map[string]*Item  `json:"byName,omitempty"`
	Lists    map[string][]Item `json:"lists,omitempty"`
	// +kube:unordered
	Set []Item `json:"set,omitempty" hash:"unordered"`
	// +kube:ignore
	Old []Item `json:"old,omitempty" hash:"ignore"`
}

// Common is inline.
type Common struct {
	Row [2]Part `json:"row"`
}

// Item is what selectors pick.
type Item struct {
	ID     *string          `json:"id,omitempty"`
	Rank   int              `json:"rank"`
	Words  []string         `json:"words,omitempty"`
	Parts  map[string]Part  `json:"parts,omitempty"`
	Extras map[string]*bool `json:"extras,omitempty"`
	Part   *Part            `json:"part,omitempty"`
}

// Part ends most paths.
type Part struct {
	Text string `json:"text,omitempty"`
	Size *int   `json:"size,omitempty"`
	// +kube:ignore
	Note string `json:"note,omitempty" hash:"ignore"`
}

// DeepCopyObject implements runtime.Object.
func (in *Maze) DeepCopyObject() runtime.Object {
	out := &Maze{}
	data, err := json.Marshal(in)
	if err == nil {
		err = json.Unmarshal(data, out)
	}
	if err != nil {
		panic(err)
	}
	return out
}
