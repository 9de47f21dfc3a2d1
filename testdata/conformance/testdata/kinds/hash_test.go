package kinds

import (
	"encoding/json"
	"math/rand/v2"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"example.com/conformance/jsonhash"
	"example.com/conformance/leaves"
)

func TestOneHashExactlyIfEqual(t *testing.T) {
	const rounds = 20
	verdicts := map[bool]int{}
	for _, k := range kinds {
		for seed := range uint64(rounds) {
			before, after := k.randomPair(rounds + seed)
			if secret, ok := before.(*corev1.Secret); ok {
				// No stored Secret has StringData, which in a hash hides the same key of Data.
				secret.StringData, after.(*corev1.Secret).StringData = nil, nil
			}
			changed := k.changed(before, after)
			if verdicts[changed]++; changed == (k.hash(before) == k.hash(after)) {
				t.Errorf("%s, seed %d: changed = %t, and the hashes disagree", k, seed, changed)
				break
			}
		}
	}
	t.Logf("%d pairs differ, and %d are equal", verdicts[true], verdicts[false])
	if min(verdicts[true], verdicts[false]) < len(kinds)*rounds/5 {
		t.Error("the pairs are too one-sided to show agreement")
	}
}

// TestTheHashOfEachEdit starts from a sparse object, where unset, zero and empty values lie close together.
func TestTheHashOfEachEdit(t *testing.T) {
	edits := 0
	for _, k := range kinds {
		before, after := k.new(), k.new()
		leaves.FillRandomly(before, rand.New(rand.NewPCG(1, 1)))
		leaves.FillRandomly(after, rand.New(rand.NewPCG(1, 1)))
		hash, failed := k.hash(before), false
		leaves.Walk(after, func(edit leaves.Edit) bool {
			edits++
			if changed := k.changed(before, after); !failed && changed == (k.hash(after) == hash) {
				failed = true
				t.Errorf("%s: %+v: changed = %t, and the hashes disagree", k, edit, changed)
			}
			return false
		})
	}
	t.Logf("%d edits of %d kinds", edits, len(kinds))
}

func TestTheHashIsThatOfTheDocumentedFormat(t *testing.T) {
	for _, k := range kinds {
		for seed := range uint64(3) {
			written, read := k.new(), k.new()
			leaves.FillRandomly(written, rand.New(rand.NewPCG(seed, 2)))
			document, err := json.Marshal(written)
			if err == nil {
				err = json.Unmarshal(document, read)
			}
			if err != nil {
				t.Fatalf("%s: %v", k, err)
			}
			if want, err := jsonhash.Sum(k.goType, document, jsonhash.Arguments{Fields: []string{"*"}}); err != nil || k.hash(read) != want {
				t.Errorf("%s, seed %d: the hash is %s, want %s: %v", k, seed, k.hash(read), want, err)
				break
			}
		}
	}
}
