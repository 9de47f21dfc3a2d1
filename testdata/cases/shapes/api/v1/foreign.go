package v1

import corev1 "k8s.io/api/core/v1"

// +kube:predicate:for=core/v1.Secret
// +kube:predicate:for=apps/v1.Deployment
// +kube:predicate:for=k8s.io/api/core/v1.Node,fields=status.conditions,ignore=status.conditions[*].lastHeartbeatTime

// Settings carries a marker for a type of another package.
// +kube:predicate:fields=data["mode"]
type Settings = corev1.ConfigMap
