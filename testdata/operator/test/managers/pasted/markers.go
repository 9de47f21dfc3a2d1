// Package pasted holds Machine with the markers that Audit prints for it.
package pasted

import v1 "example.com/widget-operator/test/managers/api/v1"

// Machine is v1.Machine, with other markers.
//
// +kube:predicate:also={status.message,status.stage}
// +kube:owns:type=apps/v1.Deployment,fields={spec,status.readyReplicas,status.replicas}
// +kube:reads:type=core/v1.ConfigMap
// +kube:controller:audit=true
type Machine = v1.Machine
