package events

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// +kube:predicate:for=core/v1.Secret

// Task is the subject of the decision table's tests.
//
// +kubebuilder:object:root=true
// +kube:controller
// +kube:normalize
// +kube:predicate
// +kube:predicate:name=Key,fields={metadata.labels["a"],metadata.annotations["example.com/*"]}
// +kube:predicate:name=Conditions,fields=status.conditions,ignore=status.conditions[*].heartbeat
// +kube:predicate:name=Limits,fields={spec.limits,metadata.labels}
// +kube:predicate:name=Labelled,fields=metadata.labels,only={metadata.labels["team"]==a,spec.class==mine},when={!metadata.annotations["paused"]?,!spec.paused}
// +kube:predicate:name=Approved,becomes=metadata.labels["approved"]?
// +kube:predicate:name=Finished,becomes={metadata.labels["approved"]?,status.phase==Done}
// +kube:predicate:name=Everything,fields=*
type Task struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   TaskSpec   `json:"spec,omitempty"`
	Status TaskStatus `json:"status,omitempty"`
}

// TaskSpec is a Task's desired state.
type TaskSpec struct {
	Class    string  `json:"class,omitempty"`
	Paused   bool    `json:"paused,omitempty"`
	Image    string  `json:"image,omitempty"`
	Password string  `json:"password,omitempty"`
	Limits   *Limits `json:"limits,omitempty"`
	// +kube:ignore
	Description string `json:"description,omitempty"`
}

// Limits is a struct that may be absent.
type Limits struct {
	Retries int32 `json:"retries,omitempty"`
	Seconds int32 `json:"seconds,omitempty"`
}

// TaskStatus is a Task's observed state.
type TaskStatus struct {
	Phase      string      `json:"phase,omitempty"`
	Message    string      `json:"message,omitempty"`
	Conditions []Condition `json:"conditions,omitempty"`
	// +kube:watch
	Evicted bool `json:"evicted,omitempty"`
}

// Condition has a time that moves while nothing changes.
type Condition struct {
	Type      string      `json:"type"`
	Status    string      `json:"status"`
	Heartbeat metav1.Time `json:"heartbeat,omitempty"`
}

// TaskList is a list of Task objects.
//
// +kubebuilder:object:root=true
type TaskList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Task `json:"items"`
}
