// Package v1 holds the types for the tests of namedBy, of further controllers, caches and clusters, and of unstructured objects.
//
// +kubebuilder:object:generate=true
// +groupName=shop.example.org
// +kube:cache:label="app.kubernetes.io/managed-by=shop"
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the group and version of this package's types.
var GroupVersion = schema.GroupVersion{Group: "shop.example.org", Version: "v1"}

// AddToScheme adds this package's types to a scheme.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &Kiosk{}, &KioskList{}, &Booth{}, &BoothList{}, &Depot{}, &DepotList{}, &Permit{}, &PermitList{}, &Chain{}, &ChainList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}

// Spec is the desired state of each kind.
type Spec struct {
	Secret   string            `json:"secret,omitempty"`
	Selector map[string]string `json:"selector,omitempty"`
	Paused   bool              `json:"paused,omitempty"`
	// Interval takes any string on the API server, and only a duration in Go.
	Interval *metav1.Duration `json:"interval,omitempty"`
}

// Status is the observed state of each kind.
type Status struct {
	State string `json:"state,omitempty"`
}
