// Package strict has a strict plan for the kinds of the example operator.
package strict

// +kube:cache:label="app.kubernetes.io/managed-by=widget-operator",strict=true

// +kube:owns:for=core/v1.ServiceAccount,type=core/v1.ConfigMap
// +kube:owns:for=core/v1.ServiceAccount,type=core/v1.Pod,via={apps/v1.Deployment,apps/v1.ReplicaSet}
// +kube:ref:for=core/v1.ServiceAccount,type=core/v1.Secret,path=imagePullSecrets,metadataOnly=true
