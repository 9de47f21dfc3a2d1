// Package unlabelled has a plan with no label, and with an exception.
package unlabelled

// +kube:cache:except=core/v1.Secret

// +kube:owns:for=core/v1.ServiceAccount,type=core/v1.ConfigMap,crossNamespace=true
// +kube:ref:for=core/v1.ServiceAccount,type=core/v1.Secret,path=imagePullSecrets,metadataOnly=true
