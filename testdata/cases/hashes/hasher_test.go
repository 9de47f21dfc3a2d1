package hashes_test

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"example.com/cases/hashes"
	"example.com/cases/hashes/watches"
)

func newSecret(name, value string) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name}, Data: map[string][]byte{"key": []byte(value)}}
}

func TestSumsThatMustDiffer(t *testing.T) {
	plain, a, b := watches.SecretPlainHash(), newSecret("a", "1"), newSecret("b", "2")
	sums := []string{
		plain.Sum(), plain.Sum(nil), plain.Sum(&corev1.Secret{}), plain.Sum(a), plain.Sum(a, a), plain.Sum(a, b), plain.Sum(b, a),
		plain.Sum(a, nil), plain.Sum(nil, a), plain.Keyed([]byte("x")).Sum(a), plain.Keyed([]byte("y")).Sum(a),
	}
	for i, sum := range sums {
		if first := slices.Index(sums, sum); first < i {
			t.Errorf("sums %d and %d are both %s", first, i, sum)
		}
	}
}

func TestKeyedKeepsItsOwnKey(t *testing.T) {
	key, secret := []byte("x"), newSecret("a", "1")
	keyed := watches.SecretHash().Keyed(key)
	before := keyed.Sum(secret)
	key[0] = 'y'
	if keyed.Sum(secret) != before {
		t.Error("the caller's later write to the key changed the hash")
	}
}

// TestConcurrentSumsOnlyRead is for the race detector, since objects from a cache are shared.
func TestConcurrentSumsOnlyRead(t *testing.T) {
	newSample := func() *hashes.Sample {
		return &hashes.Sample{Spec: hashes.SampleSpec{
			Set: []string{"b", "a"}, Entries: map[string]string{"a": "1", "b": "2", "c": "3"}, Amount: resource.MustParse("12345678901234567890.5"),
		}}
	}
	sample, sums := newSample(), make([]string, 8)
	var group sync.WaitGroup
	for i := range sums {
		group.Add(1)
		go func() {
			defer group.Done()
			for range 100 {
				sums[i] = watches.SampleAllHash().Sum(sample)
			}
		}()
	}
	group.Wait()
	if len(slices.Compact(sums)) != 1 || !reflect.DeepEqual(sample, newSample()) {
		t.Errorf("the sums are %q, and the object is now %+v", sums, sample.Spec)
	}
}

func TestGetReturnsTheTargetsThatExist(t *testing.T) {
	failure := errors.New("no answer")
	reader := fake.NewClientBuilder().WithObjects(newSecret("a", "1"), newSecret("b", "2"), newSecret("other", "3")).WithInterceptorFuncs(interceptor.Funcs{
		Get: func(ctx context.Context, c client.WithWatch, key client.ObjectKey, obj client.Object, _ ...client.GetOption) error {
			if key.Name == "broken" {
				return failure
			}
			return c.Get(ctx, key, obj)
		},
	}).Build()
	get := func(names ...string) ([]*corev1.Secret, error) {
		return watches.SampleRefsSecret().Get(context.Background(), reader, &hashes.Sample{ObjectMeta: metav1.ObjectMeta{Namespace: "shop"}, Spec: hashes.SampleSpec{Words: names}})
	}

	secrets, err := get("b", "missing", "a", "", "b")
	if err != nil || watches.SecretPlainHash().Sum(secrets...) != watches.SecretPlainHash().Sum(newSecret("a", "1"), newSecret("b", "2")) {
		t.Errorf("got %v, %v; want a and b", secrets, err)
	}
	if secrets, err = get("a", "broken"); secrets != nil || !errors.Is(err, failure) {
		t.Errorf("after a failed read: got %v, %v", secrets, err)
	}
	if secrets, err = watches.SampleRefsSecret().Get(context.Background(), reader, nil); secrets != nil || err != nil {
		t.Errorf("for nil: got %v, %v", secrets, err)
	}
}
