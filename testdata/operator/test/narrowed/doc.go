// Package narrowed holds the markers on which +kube:cache is tested. The owner is a
// ServiceAccount, which needs no CRD. The label is the example operator's too.
package narrowed

// +kube:cache:label="app.kubernetes.io/managed-by=widget-operator"

// +kube:controller:for=core/v1.ServiceAccount,audit=true,rbac=true
// +kube:owns:for=core/v1.ServiceAccount,type=core/v1.ConfigMap,crossNamespace=true,fields={data,binaryData}
// +kube:owns:for=core/v1.ServiceAccount,type=core/v1.Secret
// +kube:ref:for=core/v1.ServiceAccount,type=core/v1.Secret,path=imagePullSecrets,metadataOnly=true
// +kube:owns:for=core/v1.ServiceAccount,type=core/v1.Service
// +kube:owns:for=core/v1.ServiceAccount,type=apps/v1.Deployment
// +kube:owns:for=core/v1.ServiceAccount,type=core/v1.Pod,via={apps/v1.Deployment,apps/v1.ReplicaSet}
// +kube:owns:for=core/v1.ServiceAccount,type=apps/v1.StatefulSet
// +kube:owns:for=core/v1.ServiceAccount,type=core/v1.Pod,name=StatefulPod,via=apps/v1.StatefulSet
// +kube:owns:for=core/v1.ServiceAccount,type=example.com/widget-operator/test/managers/api/v1.Addon,optional=true
// +kube:reads:for=core/v1.ServiceAccount,type=core/v1.LimitRange,metadataOnly=true

// +kube:owns:for=apps/v1.StatefulSet,type=core/v1.Pod
