// Package wired has the markers for the tests of Kiosks under a cache plan, and under Audit.
//
// +kube:cache:label="app.kubernetes.io/managed-by=kiosks"
package wired

import shopv1 "example.com/widget-operator/test/managers/api/shop/v1"

// Kiosk needs only its ConfigMaps whole.
//
// +kube:namedBy:type=core/v1.ServiceAccount,path=metadata.labels["shop.example.org/kiosk"],fields=automountServiceAccountToken
// +kube:namedBy:type=core/v1.ConfigMap,path=data["kiosk"]
// +kube:owns:type=core/v1.LimitRange,record=true
// +kube:ref:type=core/v1.Secret,path=spec.secret,fixedNamespace=true
// +kube:controller:audit=true
type Kiosk = shopv1.Kiosk
