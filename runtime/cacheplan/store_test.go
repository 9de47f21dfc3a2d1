package cacheplan

import (
	"fmt"
	goruntime "runtime"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	. "github.com/predicategen/predicate-gen/runtime/internal/rig"
)

func secretAt(version string) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "a", UID: "a", ResourceVersion: version}}
}

func TestTheStoreServesNoBodyThatIsBehind(t *testing.T) {
	for _, test := range []struct {
		body, metadata string
		served         bool
	}{{"10", "10", true}, {"10", "9", true}, {"9", "10", false}, {"x", "x", true}, {"y", "x", false}} {
		s := newStore(1 << 20)
		s.put(storeKey{uid: "a"}, entry{version: test.body, body: secretAt(test.body)})
		Want(t, fmt.Sprint(test), s.body(typedForm, secretAt(test.metadata)) != nil, test.served)
		Want(t, "served for a successor", s.body(typedForm, WithUID(secretAt(test.metadata), "b")) != nil, false)
		s.forgetOtherVersions(secretAt("11"))
		Want(t, "bytes after a write", s.size, 0)
	}
}

func liveHeap() int64 {
	var stats goruntime.MemStats
	goruntime.GC()
	goruntime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestTheLimitOfTheStoreHoldsOnTheHeap(t *testing.T) {
	const limit = 4 << 20
	entries := func(count, size int) map[string][]byte {
		data := map[string][]byte{}
		for i := range count {
			data[fmt.Sprint("key-", i)] = make([]byte, size)
		}
		return data
	}
	for name, newBody := range map[string]func() client.Object{
		"empty":       func() client.Object { return secretAt("1") },
		"large":       func() client.Object { return &corev1.Secret{Data: entries(1, 33<<10)} },
		"many, small": func() client.Object { return &corev1.Secret{Data: entries(30, 5)} },
		"unstructured": func() client.Object {
			return &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{"items": []any{strings.Repeat("x", 100), map[string]any{"size": int64(1000)}}}}}
		},
	} {
		s, before := newStore(limit), liveHeap()
		for i := range 10000 {
			s.put(storeKey{uid: types.UID(fmt.Sprint(i))}, entry{body: newBody()})
		}
		if kept := liveHeap() - before; kept > limit || kept < limit/3 {
			t.Errorf("%s: %d bodies keep %d bytes alive under a limit of %d", name, s.entries.Len(), kept, limit)
		}
		goruntime.KeepAlive(s)
	}
}
