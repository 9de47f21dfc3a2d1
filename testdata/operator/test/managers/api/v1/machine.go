package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Machine goes through stages, one for each reconcile.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kube:predicate
// +kube:predicate:name=Done,becomes=status.stage==Done
// +kube:owns:type=apps/v1.Deployment,fields=spec
// +kube:ref:type=core/v1.Secret,path=status.secret
// +kube:controller:audit=true
type Machine struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   MachineSpec   `json:"spec,omitempty"`
	Status MachineStatus `json:"status,omitempty"`
}

// MachineList is a list of Machines.
//
// +kubebuilder:object:root=true
type MachineList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Machine `json:"items"`
}

// MachineSpec is what the user wants.
type MachineSpec struct {
	Debug bool `json:"debug,omitempty"`
}

// MachineStatus is how far a Machine has come.
type MachineStatus struct {
	Stage string `json:"stage,omitempty"`
	// Message is for people. No reconciler reads it.
	Message    string             `json:"message,omitempty"`
	LastSeen   *metav1.MicroTime  `json:"lastSeen,omitempty"`
	Secret     string             `json:"secret,omitempty"`
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
