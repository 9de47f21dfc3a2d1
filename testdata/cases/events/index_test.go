package events_test

import (
	"context"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/cases/events"
	"example.com/cases/events/watches"
)

func TestKeys(t *testing.T) {
	type keys = []string
	for _, test := range []struct {
		index  watches.Index[*events.Sample]
		object string
		want   keys
	}{
		{watches.SampleByText(), `{"spec":{"text":"a"}}`, keys{"a"}},
		{watches.SampleByText(), `{}`, nil},
		{watches.SampleByMode(), `{"spec":{"mode":"Fast"}}`, keys{"Fast"}},
		{watches.SampleByMode(), `{}`, keys{""}},
		{watches.SampleByFlag(), `{}`, keys{"false"}},
		{watches.SampleByOptionalFlag(), `{"spec":{"optionalFlag":true}}`, keys{"true"}},
		{watches.SampleByOptionalFlag(), `{}`, nil},
		{watches.SampleBySmall(), `{"spec":{"small":-8}}`, keys{"-8"}},
		{watches.SampleByUnsigned(), `{"spec":{"unsigned":18446744073709551615}}`, keys{"18446744073709551615"}},
		{watches.SampleByRatio(), `{"spec":{"ratio":0.1}}`, keys{"0.1"}},
		{watches.SampleByCount(), `{"spec":{"count":0}}`, keys{"0"}},
		{watches.SampleByCount(), `{}`, keys{""}},
		{watches.SampleByTagKey(), `{"spec":{"tags":{"b":"","a":"x","":"y"}}}`, keys{"a", "b"}},
		{watches.SampleByModeKey(), `{"spec":{"byMode":{"Fast":{}}}}`, keys{"Fast"}},
		{watches.SampleByPrefixed(), `{"spec":{"tags":{"x/a":"1","y":"2"}}}`, keys{"1"}},
		{watches.SampleByTeam(), `{"metadata":{"labels":{"example.com/team":"a"}}}`, keys{"a"}},
		{watches.SampleByTeam(), `{}`, nil},
		{watches.SampleByShard(), `{}`, keys{""}},
		{watches.SampleByItemTag(), `{"spec":{"items":[{"tags":["b","a"]},{},{"tags":["a",""]}]}}`, keys{"a", "b"}},
		{watches.SampleBySelectedPort(), `{"spec":{"items":[{"name":"b","port":1},{"name":"a","port":2}]}}`, keys{"2"}},
		{watches.SampleByPointerName(), `{"spec":{"pointers":[null,{"name":"a"},{}]}}`, keys{"", "a"}},
		{watches.SampleByEither(), `{"spec":{"text":"a","next":{"name":"b"}}}`, nil},
		{watches.SampleByEither(), `{"spec":{"text":"a","next":{"name":"b"},"mode":"Fast"}}`, keys{"a"}},
		{watches.SampleByEither(), `{"spec":{"text":"a","next":{"name":"b"},"mode":"Fast","flag":true}}`, keys{"a", "b"}},
		{watches.SampleByEither(), `{"spec":{"text":"a","next":{"name":"b"},"mode":"Slow","flag":true}}`, nil},
		{watches.SampleByEither(), `{"spec":{"flag":true}}`, keys{""}},
		{watches.SampleByEither(), `{"spec":{"mode":"Fast"}}`, nil},
	} {
		name, sample := test.index.IndexName()+" on "+test.object, decode[events.Sample](t, test.object)
		expectEqual(t, name, test.index.Keys(sample), test.want)
		expectEqual(t, name, test.index.IndexFunc()(sample), test.want)
		expectEqual(t, "nil", test.index.Keys(nil), nil)
		expectEqual(t, "nil", test.index.IndexFunc()(nil), nil)
		expectEqual(t, "another type", test.index.IndexFunc()(&corev1.Pod{}), nil)
	}
}

func TestKeysOfMetadataOnlyObjects(t *testing.T) {
	partial := &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"example.com/team": "a"}}}
	expectWords(t, "a label", watches.SampleByTeam().IndexFunc()(partial), "a")
}

func TestIndexList(t *testing.T) {
	sample := func(namespace, name string, mode events.Mode, text string) *events.Sample {
		meta := metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: map[string]string{"name": name}}
		return &events.Sample{ObjectMeta: meta, Spec: events.SampleSpec{Mode: mode, Text: text}}
	}
	byMode, byText := watches.SampleByMode(), watches.SampleByText()
	reader := newFake(sample("y", "a", "Fast", "k=v,w"), sample("x", "b", "Fast", ""), sample("x", "c", "", "k=v,w")).
		WithIndex(&events.Sample{}, byMode.IndexName(), byMode.IndexFunc()).
		WithIndex(&events.Sample{}, byText.IndexName(), byText.IndexFunc()).Build()
	for _, test := range []struct {
		key     string
		options []client.ListOption
		want    string
	}{
		{"Fast", nil, "x/b y/a"},
		{"Slow", nil, ""},
		{"", nil, "x/c"},
		{"Fast", []client.ListOption{client.InNamespace("y")}, "y/a"},
		{"Fast", []client.ListOption{client.MatchingLabels{"name": "b"}}, "x/b"},
		{"Fast", []client.ListOption{client.MatchingFields{byText.IndexName(): "k=v,w"}}, "y/a"},
	} {
		samples, err := byMode.List(context.Background(), reader, test.key, test.options...)
		expectEqual(t, "error", err, nil)
		expectWords(t, test.key, keysOf(samples), test.want)
	}
	if _, err := watches.SampleByFlag().List(context.Background(), reader, "true"); err == nil || !strings.Contains(err.Error(), "Register") {
		t.Errorf("without the index: got %v, want advice to register it", err)
	}
	if _, err := byMode.List(context.Background(), nil, "Fast"); err == nil {
		t.Error("a nil reader gave no error")
	}
}

func TestIndexNamesDiffer(t *testing.T) {
	seen := map[string]bool{}
	for _, index := range []interface{ IndexName() string }{
		watches.RouteRefsSecret(), watches.RouteRefsCoreObject(), watches.RouteRefsObject(), watches.RouteRefsService(), watches.RouteRefsBackend(),
		watches.SampleByText(), watches.SampleByEither(), watches.SampleByTagKey(), watches.SampleByPrefixed(),
	} {
		if seen[index.IndexName()] {
			t.Errorf("two indexes are named %q", index.IndexName())
		}
		seen[index.IndexName()] = true
	}
}
