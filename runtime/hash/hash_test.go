package hash_test

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/predicategen/predicate-gen/runtime/hash"
)

// ofData is what +kube:hash:fields=data generates.
func ofData() *hash.Rules {
	return &hash.Rules{Object: hash.Rule{Only: true, Parts: []hash.Rule{{Name: "data"}}}}
}

func ExampleHasher_Sum() {
	hasher := hash.New[*corev1.ConfigMap](ofData())
	config := &corev1.ConfigMap{Data: map[string]string{"level": "debug"}}
	before := hasher.Sum(config)

	config.Labels = map[string]string{"team": "a"}
	fmt.Println(hasher.Sum(config) == before)
	config.Data["level"] = "info"
	fmt.Println(hasher.Sum(config) == before)
	// Output:
	// true
	// false
}

func TestDifferentObjectsHaveDifferentSums(t *testing.T) {
	with := func(key, value string) *corev1.ConfigMap {
		return &corev1.ConfigMap{Data: map[string]string{key: value}}
	}
	hasher, seen := hash.New[*corev1.ConfigMap](ofData()), map[string]int{}
	for i, objects := range [][]*corev1.ConfigMap{{}, {nil}, {{}}, {with("a", "")}, {with("a", "bc")}, {with("ab", "c")}, {with("a", ""), nil}, {nil, with("a", "")}} {
		sum := hasher.Sum(objects...)
		if other, isSeen := seen[sum]; isSeen || len(sum) != 32 {
			t.Errorf("case %d has the sum %s, as has case %d", i, sum, other)
		}
		seen[sum] = i
	}
}

func TestRules(t *testing.T) {
	a := &corev1.Container{Image: "web", Args: []string{"a", "b"}}
	for name, test := range map[string]struct {
		rule  hash.Rule
		other corev1.Container
	}{
		"ignored":   {hash.Rule{Name: "image", Ignored: true}, corev1.Container{Image: "db", Args: a.Args}},
		"unordered": {hash.Rule{Name: "args", Unordered: true}, corev1.Container{Image: "web", Args: []string{"b", "a"}}},
	} {
		plain, ruled := hash.New[*corev1.Container](&hash.Rules{}), hash.New[*corev1.Container](&hash.Rules{Object: hash.Rule{Parts: []hash.Rule{test.rule}}})
		if plain.Sum(a) == plain.Sum(&test.other) || ruled.Sum(a) != ruled.Sum(&test.other) {
			t.Errorf("%s: the change must count without the rule, and only then", name)
		}
	}
}

func TestKeys(t *testing.T) {
	secrets, key := hash.NeedingKey[*corev1.Secret](ofData()), []byte("key")
	stored, written := &corev1.Secret{Data: map[string][]byte{"a": []byte("b")}}, &corev1.Secret{StringData: map[string]string{"a": "b"}}
	keyed := secrets.Keyed(key)
	sum := keyed.Sum(stored)
	if key[0]++; keyed.Sum(stored) != sum || secrets.Keyed(key).Sum(stored) == sum {
		t.Error("the sum must depend on the key as it was passed")
	}
	if keyed.Sum(written) != sum {
		t.Error("stringData does not count as data")
	}
	defer func() {
		if recover() == nil {
			t.Error("an empty key was accepted")
		}
	}()
	secrets.Keyed(nil)
}
