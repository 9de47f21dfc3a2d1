package v1

import (
	"encoding/json"
	"math/big"
	"net/netip"
	"sync/atomic"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	myapi "example.com/cases/shapes/my-api"
)

// Marked has each of the field markers.
// +kube:predicate
// +kube:predicate:name=Spec,fields=spec
// +kube:predicate:name=Named,fields={spec.description,spec.notes.text}
type Marked struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec   MarkedSpec   `json:"spec"`
	Status MarkedStatus `json:"status"`
}

// MarkedSpec is watched but for what its markers say.
type MarkedSpec struct {
	// +kube:ignore
	Description string `json:"description"`
	// +kube:ignore
	Notes Notes `json:"notes"`
	// +kube:unordered
	Zones []string `json:"zones"`
	// +kube:unordered
	Amounts []Amount `json:"amounts"`
	// +kube:unordered
	Times []metav1.Time `json:"times"`
	// +kube:unordered
	Documents []json.RawMessage `json:"documents"`
	// +kube:unordered
	Weights []float64 `json:"weights"`
	// +kube:unordered
	Optionals []*string `json:"optionals"`
	// +kube:unordered
	Endpoints []myapi.Endpoint `json:"endpoints"`
	// +kube:unordered
	Row [2]int `json:"row"`
	// +kube:unordered
	ListOrNil *[]string `json:"listOrNil"`
	// +kube:unordered
	Maps []map[string]Amount `json:"maps"`
	// +kube:compare=SameLength
	Slots []string `json:"slots"`

	Endpoint myapi.Endpoint `json:"endpoint"`
	Outline  Outline        `json:"outline"`
}

// SameLength finds lists of one length equal.
func SameLength(a, b []string) bool {
	return len(a) == len(b)
}

// Notes is ignored as a whole.
type Notes struct {
	Text   string `json:"text"`
	Author string `json:"author"`
}

// Outline has markers that count at every depth.
type Outline struct {
	Title string `json:"title"`
	// +kube:ignore
	Note string `json:"note"`
	// +kube:unordered
	Parts []Outline `json:"parts"`
}

// MarkedStatus is watched only where a marker says so.
type MarkedStatus struct {
	// +kube:watch
	Phase string `json:"phase"`
	Count int    `json:"count"`
}

// Crowd has long unordered lists, whose items count their comparisons.
// +kube:predicate
type Crowd struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	// +kube:unordered
	// +listType=map
	// +listMapKey=name
	Keyed []Member `json:"keyed"`
	// +kube:unordered
	Plain []Member `json:"plain"`
}

// Member is told from others by any one of its fields.
type Member struct {
	// Probe comes first, so that every comparison of two members reaches it.
	// +kube:compare=CountComparison
	Probe int `json:"probe"`

	Name   string            `json:"name"`
	Amount Amount            `json:"amount"`
	Time   metav1.Time       `json:"time"`
	Raw    json.RawMessage   `json:"raw"`
	Labels map[string]string `json:"labels"`
	Big    *big.Int          `json:"big"`
	Addr   netip.Addr        `json:"addr"`
	Tree   *Tree             `json:"tree"`
	// Version keeps a part of its state unexported.
	Version Version `json:"version"`
}

// Comparisons is the number of calls of CountComparison.
var Comparisons atomic.Int64

// CountComparison is ==, and counts its calls.
func CountComparison(a, b int) bool {
	Comparisons.Add(1)
	return a == b
}
