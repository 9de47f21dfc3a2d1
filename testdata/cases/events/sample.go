package events

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// Sample has a field of each type that a test or an index can read.
//
// +kubebuilder:object:root=true
// +kube:predicate:name=Text,fields=metadata.name,only=spec.text
// +kube:predicate:name=NoText,fields=metadata.name,only=!spec.text
// +kube:predicate:name=TextIs,fields=metadata.name,only=spec.text==a|"b, c"|"x|\"y"
// +kube:predicate:name=TextIsNot,fields=metadata.name,only=spec.text!=a|b
// +kube:predicate:name=TextIsNumeral,fields=metadata.name,only=spec.text==007|true
// +kube:predicate:name=Mode,fields=metadata.name,only=spec.mode==Fast
// +kube:predicate:name=Flag,fields=metadata.name,only=spec.flag
// +kube:predicate:name=FlagIsFalse,fields=metadata.name,only=spec.flag==false
// +kube:predicate:name=FlagIsEither,fields=metadata.name,only=spec.optionalFlag==true|false
// +kube:predicate:name=Small,fields=metadata.name,only=spec.small==-128|127
// +kube:predicate:name=Repeated,fields=metadata.name,only=spec.small==1|01|+1
// +kube:predicate:name=Big,fields=metadata.name,only=spec.big==9007199254740993
// +kube:predicate:name=Number,fields=metadata.name,only=spec.big
// +kube:predicate:name=Unsigned,fields=metadata.name,only=spec.unsigned==18446744073709551615
// +kube:predicate:name=Ratio,fields=metadata.name,only=spec.ratio==0.1|1e3
// +kube:predicate:name=PortIs,fields=metadata.name,only=spec.port==80|http
// +kube:predicate:name=Port,fields=metadata.name,only=spec.port
// +kube:predicate:name=SizeIs,fields=metadata.name,only=spec.size==4|1Ki
// +kube:predicate:name=Size,fields=metadata.name,only=spec.size
// +kube:predicate:name=TimeoutIs,fields=metadata.name,only=spec.timeout==1m30s
// +kube:predicate:name=Timeout,fields=metadata.name,only=spec.timeout
// +kube:predicate:name=Start,fields=metadata.name,only=spec.start
// +kube:predicate:name=Bytes,fields=metadata.name,only=spec.bytes
// +kube:predicate:name=Count,fields=metadata.name,only=spec.count
// +kube:predicate:name=HasCount,fields=metadata.name,only=spec.count?
// +kube:predicate:name=LacksCount,fields=metadata.name,only=!spec.count?
// +kube:predicate:name=CountIsZero,fields=metadata.name,only=spec.count==0
// +kube:predicate:name=CountIsNotZero,fields=metadata.name,only=spec.count!=0
// +kube:predicate:name=OptionalFlag,fields=metadata.name,only=spec.optionalFlag
// +kube:predicate:name=NoOptionalFlag,fields=metadata.name,only=!spec.optionalFlag
// +kube:predicate:name=Next,fields=metadata.name,only=spec.next
// +kube:predicate:name=Budget,fields=metadata.name,only=spec.budget
// +kube:predicate:name=HasNext,fields=metadata.name,only=spec.next?
// +kube:predicate:name=NextNameIsEmpty,fields=metadata.name,only=spec.next.name==""
// +kube:predicate:name=NextNameIsNotEmpty,fields=metadata.name,only=spec.next.name!=""
// +kube:predicate:name=Inline,fields=metadata.name,only=spec.retries==3
// +kube:predicate:name=Items,fields=metadata.name,only=spec.items
// +kube:predicate:name=AnyItem,fields=metadata.name,only=spec.items[*].port==1
// +kube:predicate:name=NoItem,fields=metadata.name,only=spec.items[*].port!=1
// +kube:predicate:name=NoItemNamed,fields=metadata.name,only=!spec.items[*].name
// +kube:predicate:name=Nested,fields=metadata.name,only=spec.items[*].tags[*]==a
// +kube:predicate:name=Selected,fields=metadata.name,only=spec.items[name=a].port==1
// +kube:predicate:name=SelectedIsNot,fields=metadata.name,only=spec.items[name=a].port!=1
// +kube:predicate:name=SelectedByKey,fields=metadata.name,only=spec.items[a]?
// +kube:predicate:name=SelectedByNumber,fields=metadata.name,only=spec.items[port=80].name
// +kube:predicate:name=SelectedPointer,fields=metadata.name,only=spec.pointers[name=a].port
// +kube:predicate:name=AnyPointer,fields=metadata.name,only=spec.pointers[*]?
// +kube:predicate:name=Tags,fields=metadata.name,only=spec.tags
// +kube:predicate:name=Tag,fields=metadata.name,only=spec.tags["a"]
// +kube:predicate:name=HasTag,fields=metadata.name,only=spec.tags["a"]?
// +kube:predicate:name=TagIsEmpty,fields=metadata.name,only=spec.tags["a"]==""
// +kube:predicate:name=TagIsNotEmpty,fields=metadata.name,only=spec.tags["a"]!=""
// +kube:predicate:name=HasPrefix,fields=metadata.name,only=spec.tags["x/*"]?
// +kube:predicate:name=PrefixIsNot,fields=metadata.name,only=spec.tags["x/*"]!=off
// +kube:predicate:name=AnyTag,fields=metadata.name,only=spec.tags[*]==x
// +kube:predicate:name=InMap,fields=metadata.name,only=spec.byMode["Fast"].port==0
// +kube:predicate:name=Resource,fields=metadata.name,only=spec.resources["cpu"]==500m
// +kube:predicate:name=HasResource,fields=metadata.name,only=spec.resources[*]
// +kube:predicate:name=All,fields=metadata.name,only={spec.flag,spec.text==a}
// +kube:index:path=metadata.labels["example.com/team"]
// +kube:index:name=Shard,path=metadata.labels["shard"],keepEmpty=true
// +kube:index:name=Prefixed,path=spec.tags["x/*"]
// +kube:index:name=ItemTag,path=spec.items[*].tags
// +kube:index:name=SelectedPort,path=spec.items[a].port
// +kube:index:name=PointerName,path=spec.pointers[*].name,keepEmpty=true
// +kube:index:name=Either,path=spec.text,when=spec.mode==Fast
// +kube:index:name=Either,path=spec.next.name,when={spec.flag,spec.mode!=Slow},keepEmpty=true
type Sample struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec SampleSpec `json:"spec,omitempty"`
}

// SampleSpec holds a Sample's fields.
type SampleSpec struct {
	*Limits `json:",inline"`

	// +kube:index
	Text string `json:"text,omitempty"`
	// +kube:index:keepEmpty=true
	Mode Mode `json:"mode,omitempty"`
	// +kube:index
	Flag bool `json:"flag,omitempty"`
	// +kube:index
	OptionalFlag *bool `json:"optionalFlag,omitempty"`
	// +kube:index
	Small int8  `json:"small,omitempty"`
	Big   int64 `json:"big,omitempty"`
	// +kube:index
	Unsigned uint64 `json:"unsigned,omitempty"`
	// +kube:index
	Ratio float32 `json:"ratio,omitempty"`
	// +kube:index:keepEmpty=true
	Count *int32 `json:"count,omitempty"`

	Port    intstr.IntOrString `json:"port,omitempty"`
	Size    resource.Quantity  `json:"size,omitempty"`
	Timeout *metav1.Duration   `json:"timeout,omitempty"`
	Start   metav1.Time        `json:"start,omitempty"`
	Bytes   []byte             `json:"bytes,omitempty"`
	Next    *Item              `json:"next,omitempty"`
	Budget  Budget             `json:"budget,omitempty"`

	// +listType=map
	// +listMapKey=name
	Items    []Item  `json:"items,omitempty"`
	Pointers []*Item `json:"pointers,omitempty"`
	// +kube:index:name=TagKey
	Tags map[string]string `json:"tags,omitempty"`
	// +kube:index:name=ModeKey
	ByMode    map[Mode]Item       `json:"byMode,omitempty"`
	Resources corev1.ResourceList `json:"resources,omitempty"`
}

// Mode is a defined string type.
//
// +kubebuilder:validation:Enum=Fast;Slow
type Mode string

// Item is what lists and maps hold.
type Item struct {
	Name string   `json:"name,omitempty"`
	Port int32    `json:"port,omitempty"`
	Tags []string `json:"tags,omitempty"`
}

// Budget can hold nothing and still differ from Go's zero value.
type Budget struct {
	Amount resource.Quantity  `json:"amount,omitempty"`
	Until  metav1.Time        `json:"until,omitempty"`
	Port   intstr.IntOrString `json:"port,omitempty"`
	Extra  Extra              `json:"extra,omitempty"`
	Cache  string             `json:"-"`
}

// Extra decodes itself into a field that JSON would leave out.
type Extra struct {
	Name string `json:"name,omitempty"`
	Raw  string `json:"-"`
}

// UnmarshalJSON keeps the text.
func (e *Extra) UnmarshalJSON(text []byte) error {
	e.Raw = string(text)
	return nil
}

// SampleList is a list of Sample objects.
//
// +kubebuilder:object:root=true
type SampleList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Sample `json:"items"`
}
