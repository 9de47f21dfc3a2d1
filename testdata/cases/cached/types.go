// Package cached holds the API type on which +kube:cache is tested.
//
// +groupName=example.com
// +versionName=v1
package cached

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// +kube:cache:label="app.kubernetes.io/managed-by=shop",except=core/v1.Service

// Shop has children that are cached in each way.
//
// +kubebuilder:object:root=true
// +kube:owns:type=core/v1.ConfigMap,everyUpdate=true
// +kube:owns:type=core/v1.Service,everyUpdate=true
// +kube:owns:type=core/v1.Secret,metadataOnly=true
// +kube:owns:type=batch/v1.CronJob,everyUpdate=true
// +kube:owns:type=core/v1.Pod,via={batch/v1.CronJob,batch/v1.Job},fields=status.phase
type Shop struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
}

// ShopList is a list of Shops.
//
// +kubebuilder:object:root=true
type ShopList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Shop `json:"items"`
}
