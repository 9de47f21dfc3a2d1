package v1

import (
	"encoding/json"
	"fmt"
	"math/big"
	"net/netip"
	"time"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	myapi "example.com/cases/shapes/my-api"
	myapiv1 "example.com/cases/shapes/my-api/v1"
	structs "example.com/cases/shapes/struct"
	structv1 "example.com/cases/shapes/struct/v1"
)

// Shape has a field of each shape of type.
// +kube:predicate
type Shape struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec ShapeSpec `json:"spec"`
}

// ShapeSpec is what Shape's predicate watches.
type ShapeSpec struct {
	InlineAlias `json:",inline"`
	*Extra
	promoted
	Leaf `json:"embedded"`

	Alias       LeafAlias `json:"alias"`
	AmountAlias Amount    `json:"amountAlias"`
	Defined     Defined   `json:"defined"`

	Anonymous struct {
		Names []string           `json:"names"`
		Inner *struct{ N []int } `json:"inner"`
	} `json:"anonymous"`
	AnonymousList []struct{ N []int }          `json:"anonymousList"`
	AnonymousMap  map[string]struct{ N []int } `json:"anonymousMap"`

	Array      [2]int                      `json:"array"`
	LeafArray  [2]Leaf                     `json:"leafArray"`
	PointerRow [2]*int                     `json:"pointerRow"`
	Bytes      []byte                      `json:"bytes"`
	Float      float64                     `json:"float"`
	Floats     []float32                   `json:"floats"`
	Point      struct{ X float64 }         `json:"point"`
	Twice      **int                       `json:"twice"`
	ListOrNil  *[]string                   `json:"listOrNil"`
	Pointers   []*Leaf                     `json:"pointers"`
	Grid       [][]string                  `json:"grid"`
	Nested     map[string]map[string][]int `json:"nested"`
	Leaves     map[string]Leaf             `json:"leaves"`
	Optionals  map[string]*int             `json:"optionals"`
	ByNumber   map[int32]Leaf              `json:"byNumber"`
	Set        map[string]struct{}         `json:"set"`

	Box    Box[string]         `json:"box"`
	Boxes  Box[Box[Amount]]    `json:"boxes"`
	Pair   Pair[string, *Leaf] `json:"pair"`
	Tree   *Tree               `json:"tree"`
	Forest Forest              `json:"forest"`
	Chain  Chain               `json:"chain"`

	Amount    resource.Quantity            `json:"amount"`
	Limit     *resource.Quantity           `json:"limit"`
	Resources corev1.ResourceList          `json:"resources"`
	Time      metav1.Time                  `json:"time"`
	Micro     *metav1.MicroTime            `json:"micro"`
	StdTime   time.Time                    `json:"stdTime"`
	Duration  metav1.Duration              `json:"duration"`
	Port      intstr.IntOrString           `json:"port"`
	EmptyDir  *corev1.EmptyDirVolumeSource `json:"emptyDir"`
	Env       []corev1.EnvVar              `json:"env"`

	Raw       json.RawMessage       `json:"raw"`
	Extension runtime.RawExtension  `json:"extension"`
	JSON      *apiextensionsv1.JSON `json:"json"`

	Big      *big.Int                   `json:"big"`
	Addr     netip.Addr                 `json:"addr"`
	Any      any                        `json:"any"`
	Values   map[string]any             `json:"values"`
	Object   *unstructured.Unstructured `json:"object"`
	Stringer fmt.Stringer               `json:"stringer"`
	Version  Version                    `json:"version"`
	Opaque   Opaque                     `json:"opaque"`
	Weight   Weight                     `json:"weight"`
	Closed   myapi.Closed               `json:"closed"`

	StructV1 structv1.Part `json:"structV1"`
	MyAPIV1  myapiv1.Part  `json:"myAPIV1"`
	Structs  structs.Part  `json:"structs"`

	Untagged string
	Dash     string `json:"-,"` //nolint:staticcheck // The field is named "-" on purpose.
	Cached   Cached `json:"cached"`
}

// LeafAlias and the other aliases are compared as their targets are.
//
//nolint:revive // One comment serves the group.
type (
	LeafAlias   = Leaf
	InlineAlias = Inline
	Amount      = resource.Quantity
)

// Leaf is a struct that == cannot compare.
type Leaf struct {
	Names []string `json:"names"`
}

// Defined has another struct's fields.
type Defined Leaf

// Inline is embedded through an alias.
type Inline struct {
	Inlined []int `json:"inlined"`
}

// Extra is embedded through a pointer.
type Extra struct {
	Bonus int `json:"bonus"`
}

type promoted struct {
	Promoted []int `json:"promoted"`
}

// Box is generic.
type Box[T any] struct {
	Items []T `json:"items"`
}

// Pair is generic in two types.
type Pair[K comparable, V any] struct {
	Entries map[K]V `json:"entries"`
}

// Tree contains itself.
type Tree struct {
	Name     string          `json:"name"`
	Note     string          `json:"note"`
	Tags     []string        `json:"tags"`
	Next     *Tree           `json:"next"`
	Children []Tree          `json:"children"`
	ByName   map[string]Tree `json:"byName"`
}

// Forest and Chain contain themselves with no struct between.
//
//nolint:revive // One comment serves the group.
type (
	Forest map[string]Forest
	Chain  []Chain
)

// Version marshals itself, from an exported field and an unexported one.
type Version struct {
	Major int
	minor int
}

// MarshalText implements encoding.TextMarshaler.
func (v Version) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, "%d.%d", v.Major, v.minor), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (v *Version) UnmarshalText(text []byte) error {
	_, err := fmt.Sscanf(string(text), "%d.%d", &v.Major, &v.minor)
	return err
}

// Weight has the hidden state of a Quantity, and none of its methods.
type Weight resource.Quantity

// Opaque has only unexported state.
type Opaque struct {
	words []string
}

// NewOpaque returns an Opaque that holds words.
func NewOpaque(words ...string) Opaque {
	return Opaque{words}
}

// Cached suits ==, which would also compare the fields that are not API.
type Cached struct {
	Key     string `json:"key"`
	Scratch string `json:"-"`
	hits    int
}

// Hit changes an unexported field.
func (c *Cached) Hit() {
	c.hits++
}
