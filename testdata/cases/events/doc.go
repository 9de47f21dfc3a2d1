// Package events holds the API types for the tests of predicates, field tests,
// normalizers, references and indexes.
//
// +kubebuilder:object:generate=true
// +groupName=events.example.com
// +versionName=v1
package events
