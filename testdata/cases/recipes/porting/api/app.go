// Package api holds App with the markers of the first step of docs/porting.md.
package api

import "example.com/cases/recipes/api"

// App has markers that filter nothing.
//
// +kube:predicate:everyUpdate=true
// +kube:owns:type=apps/v1.Deployment,everyUpdate=true
// +kube:ref:type=core/v1.Secret,path=spec.tlsSecret,name=TLS,everyUpdate=true
// +kube:namedBy:type=core/v1.Pod,path=metadata.labels["example.com/app"],everyUpdate=true
// +kube:controller:audit=true
type App = api.App
