package rig

import (
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Must stops the test at an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// WantError requires an error that holds text.
func WantError(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
	}
}

// Listed spells the result of a List: the keys in order, or the error.
func Listed[T client.Object](items []T, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	var keys []string
	for _, item := range items {
		keys = append(keys, KeyOf(item))
	}
	return strings.Join(keys, " ")
}

// Want requires that two values are equal.
func Want[V comparable](t testing.TB, what string, got, want V) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

// Eventually waits until holds does.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting for %s", what)
		}
	}
}

// WantSame requires that two objects are semantically equal.
func WantSame(t *testing.T, got, want client.Object) {
	t.Helper()
	if !equality.Semantic.DeepEqual(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

// Alternate runs two calls in turns, so that the machine's load falls on both
// alike, and returns the nanoseconds that each takes for one call.
func Alternate(b *testing.B, first, second func()) (float64, float64) {
	const turn = 200
	var spent [2]time.Duration
	b.ResetTimer()
	for left := b.N; left > 0; left -= turn {
		for i, call := range []func(){first, second} {
			start := time.Now()
			for range min(left, turn) {
				call()
			}
			spent[i] += time.Since(start)
		}
	}
	b.StopTimer()
	b.ReportMetric(0, "ns/op")
	return float64(spent[0]) / float64(b.N), float64(spent[1]) / float64(b.N)
}
