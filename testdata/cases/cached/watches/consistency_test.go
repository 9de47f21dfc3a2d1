//go:build !oldruntime

package watches_test

import (
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"example.com/cases/cached/watches"
)

func TestApplyRefusesAClientThatWaitsForItsWrites(t *testing.T) {
	enabled := true
	options := manager.Options{Client: client.Options{Cache: &client.CacheOptions{EnableReadYourWritesConsistency: &enabled}}}
	wantError(t, watches.ManagerCache().Apply(&options), "ConfigMap", "EnableReadYourWritesConsistency", "except=core/v1.ConfigMap")
	enabled = false
	must(t, watches.ManagerCache().Apply(&options))
}
