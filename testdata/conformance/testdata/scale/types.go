// Package scale is the input of BenchmarkManyPaths, which adds Spec and the markers.
// +groupName=scale.example.com
package scale

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Big has a spec of any size.
type Big struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec Spec `json:"spec"`
}

// BigList is a list of Bigs.
type BigList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`

	Items []Big `json:"items"`
}

// Item is an item of an unordered list.
type Item struct {
	Name   string            `json:"name"`
	Text   string            `json:"text"`
	Labels map[string]string `json:"labels"`
}
