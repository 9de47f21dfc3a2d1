// Package api holds App with the markers of the recipes for further controllers, caches and clusters.
package api

import "example.com/cases/recipes/api"

// App has three controllers. The last is for the +kube:ref on the field tlsSecret.
//
// +kube:predicate:name=Notes,fields=metadata.annotations
// +kube:namedBy:type=core/v1.Pod,path=metadata.labels["example.com/app"]
// +kube:owns:type=core/v1.ConfigMap,record=true
// +kube:ref:type=core/v1.Secret,path=spec.tlsSecret,name=Shared,fixedNamespace=true
// +kube:controller:relations={OwnsConfigMap,RefsShared}
// +kube:controller:name=Notes,predicate=Notes,relations=NamedByPod
// +kube:controller:name=Certificate,relations=RefsSecret
type App = api.App

// LooseApp is App for a reconciler that reads Unstructured objects.
//
// +kube:owns:type=apps/v1.Deployment,fields=spec,unstructured=true
// +kube:controller:unstructured=true
type LooseApp = api.App
