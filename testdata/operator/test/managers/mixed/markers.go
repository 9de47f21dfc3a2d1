// Package mixed has the markers for the tests of arguments that come together, without a cache plan.
package mixed

import shopv1 "example.com/widget-operator/test/managers/api/shop/v1"

// Kiosk is named by Unstructured objects, and by a kind whose CRD may be missing.
//
// +kube:namedBy:type=example.com/widget-operator/test/managers/api/shop/v1.Booth,path=spec.secret,unstructured=true
// +kube:namedBy:type=example.com/widget-operator/test/managers/api/shop/v1.Permit,path=metadata.name,optional=true
// +kube:namedBy:type=example.com/widget-operator/test/managers/api/shop/v1.Permit,name=LoosePermit,path=metadata.labels["kiosk"],optional=true,unstructured=true
// +kube:ref:type=example.com/widget-operator/test/managers/api/shop/v1.Permit,path=spec.secret,optional=true,unstructured=true
// +kube:controller
type Kiosk = shopv1.Kiosk

// Depot watches only metadata.
//
// +kube:ref:type=core/v1.Secret,path=spec.secret,metadataOnly=true
// +kube:selects:type=core/v1.ConfigMap,path=spec.selector,metadataOnly=true
// +kube:controller
type Depot = shopv1.Depot

// Booth is in a namespace that is known at run time.
//
// +kube:namedBy:type=core/v1.Secret,path=metadata.labels["booth"],fixedNamespace=true
// +kube:controller
type Booth = shopv1.Booth
