package v1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Route has a predicate for each form of path, in fields=, ignore= and unordered=.
//
// +kube:predicate:name=All,fields=*
// +kube:predicate:name=Dot,fields=.spec.host
// +kube:predicate:name=Pointer,fields=spec.tls.secret
// +kube:predicate:name=Struct,fields=spec.tls
// +kube:predicate:name=Inline,fields=spec.bonus
// +kube:predicate:name=Each,fields=spec.rules[*].path
// +kube:predicate:name=EachPointer,fields=spec.rules[*].tls.secret
// +kube:predicate:name=EachValue,fields=spec.backends[*].path
// +kube:predicate:name=Key,fields=spec.data["tls.crt"]
// +kube:predicate:name=KeyField,fields=spec.backends["main"].path
// +kube:predicate:name=Prefix,fields=metadata.annotations["example.com/*"]
// +kube:predicate:name=Select,fields=status.conditions[type=Ready].status
// +kube:predicate:name=Short,fields=status.conditions[Ready].status
// +kube:predicate:name=Two,fields={spec.rules[*].path,spec.rules[*].weight}
//
// +kube:predicate:name=IgnoreField,ignore={spec.host,spec.tls.secret}
// +kube:predicate:name=IgnoreInList,ignore=spec.rules[*].weight
// +kube:predicate:name=IgnoreInMap,ignore={spec.backends[*].weight,spec.backends["main"].path}
// +kube:predicate:name=IgnoreKeys,ignore={spec.data["tls.crt"],metadata.annotations["example.com/*"]}
// +kube:predicate:name=IgnoreItems,fields=status,ignore={status.conditions[Noisy],status.conditions[Ready].message}
// +kube:predicate:name=IgnoreForeign,ignore=spec.pod.containers[*].env[*].value
// +kube:predicate:name=IgnoreRecursive,ignore=spec.tree.children[*].note
//
// +kube:predicate:name=Unordered,unordered={spec.rules,spec.rules[*].methods}
// +kube:predicate:name=UnorderedInMap,unordered=spec.backends[*].methods
// +kube:predicate:name=UnorderedForeign,unordered={spec.pod.containers[*].env,spec.pod.tolerations}
// +kube:predicate:name=UnorderedRecursive,unordered=spec.tree.children[*].tags
// +kube:predicate:name=UnorderedIgnore,unordered=spec.rules,ignore=spec.rules[*].weight
// +kube:predicate:name=UnorderedPart,fields=status.conditions[*].status,unordered=status.conditions
// +kube:predicate:name=UnorderedItems,fields=status,unordered=status.conditions,ignore={status.conditions[Noisy],status.conditions[Ready].message}
type Route struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec   RouteSpec   `json:"spec"`
	Status RouteStatus `json:"status"`
}

// RouteSpec has something for each form of path to enter.
type RouteSpec struct {
	*Extra `json:",inline"`

	Host     string            `json:"host"`
	TLS      *TLS              `json:"tls"`
	Rules    []Rule            `json:"rules"`
	Backends map[string]Rule   `json:"backends"`
	Data     map[string]string `json:"data"`
	Pod      corev1.PodSpec    `json:"pod"`
	Tree     Tree              `json:"tree"`
}

// TLS stands behind pointers.
type TLS struct {
	Secret string `json:"secret"`
	Strict bool   `json:"strict"`
}

// Rule is an item of a list, and a value of a map.
type Rule struct {
	Path    string   `json:"path"`
	Weight  int      `json:"weight"`
	Methods []string `json:"methods"`
	TLS     *TLS     `json:"tls"`
}

// RouteStatus has a list with a key.
type RouteStatus struct {
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions"`
}
