package events_test

import (
	"testing"

	"example.com/cases/events/watches"
)

// TestIndexNamesStay holds the names that the first release gave. Users' tests pass them to fake clients.
func TestIndexNamesStay(t *testing.T) {
	for _, test := range []struct {
		index interface{ IndexName() string }
		want  string
	}{
		{watches.IssuerRefsSecret(), "predicate-gen/ref/Secret/a768f021f53c"},
		{watches.PodRefsTask(), "predicate-gen/ref/Task/ff237f130a7d"},
		{watches.PodByNodeName(), "predicate-gen/by/NodeName/cc74c4f01177"},
		{watches.RouteRefsBackend(), "predicate-gen/ref/Backend/86e12d5211f3"},
		{watches.RouteRefsDefaulted(), "predicate-gen/ref/Defaulted/a26de479ebe6"},
		{watches.RouteRefsIssuer(), "predicate-gen/ref/Issuer/4381f7aec8b2"},
		{watches.RouteRefsObject(), "predicate-gen/ref/Object/f3c4c40fdca9"},
		{watches.RouteRefsParent(), "predicate-gen/ref/Parent/c265c3d37ef3"},
		{watches.RouteRefsTyped(), "predicate-gen/ref/Typed/c867fe9bce7d"},
		{watches.RouteRefsUntagged(), "predicate-gen/ref/Untagged/8607054f0b85"},
		{watches.SampleByCount(), "predicate-gen/by/Count/7cd1cebc27de"},
		{watches.SampleByEither(), "predicate-gen/by/Either/bf34a3aa1ee5"},
		{watches.SampleByFlag(), "predicate-gen/by/Flag/8ab9d59311d7"},
		{watches.SampleByItemTag(), "predicate-gen/by/ItemTag/99e978ebd63f"},
		{watches.SampleByMode(), "predicate-gen/by/Mode/400bae8a1240"},
		{watches.SampleByModeKey(), "predicate-gen/by/ModeKey/48da47f2e4f3"},
		{watches.SampleByOptionalFlag(), "predicate-gen/by/OptionalFlag/3698c46daeda"},
		{watches.SampleByPointerName(), "predicate-gen/by/PointerName/2be7d1f62fad"},
		{watches.SampleByPrefixed(), "predicate-gen/by/Prefixed/04dd230d0f4d"},
		{watches.SampleByRatio(), "predicate-gen/by/Ratio/4a26f896f4d5"},
		{watches.SampleBySelectedPort(), "predicate-gen/by/SelectedPort/2f67523e81d1"},
		{watches.SampleByShard(), "predicate-gen/by/Shard/7adced400024"},
		{watches.SampleBySmall(), "predicate-gen/by/Small/02fafc66edf6"},
		{watches.SampleByTagKey(), "predicate-gen/by/TagKey/03ccc67a18c8"},
		{watches.SampleByTeam(), "predicate-gen/by/Team/9f601ed12ddc"},
		{watches.SampleByText(), "predicate-gen/by/Text/25e158896cdc"},
		{watches.SampleByUnsigned(), "predicate-gen/by/Unsigned/b2f8440d6268"},
	} {
		expectEqual(t, "the index's name", test.index.IndexName(), test.want)
	}
}

// TestIndexesWithOtherKeysHaveOtherNames holds the first release's names for references that it read in another way:
// namespace/name strings, and the core group as group: v1 or apiVersion: core/v1. Its output can share a cache with ours.
func TestIndexesWithOtherKeysHaveOtherNames(t *testing.T) {
	for _, test := range []struct {
		index    interface{ IndexName() string }
		released string
	}{
		{watches.IssuerRefsIssuer(), "predicate-gen/ref/Issuer/aea31425fa0c"},
		{watches.RouteRefsConfigMap(), "predicate-gen/ref/ConfigMap/5faa7912ce2c"},
		{watches.RouteRefsCoreObject(), "predicate-gen/ref/CoreObject/defe61c86580"},
		{watches.RouteRefsLayer(), "predicate-gen/ref/Layer/3443338f0bdf"},
		{watches.RouteRefsParentService(), "predicate-gen/ref/ParentService/bf4af89d4999"},
		{watches.RouteRefsSecret(), "predicate-gen/ref/Secret/97f675517247"},
		{watches.RouteRefsService(), "predicate-gen/ref/Service/acdfec197828"},
	} {
		if test.index.IndexName() == test.released {
			t.Errorf("%s has other keys, and the same name", test.released)
		}
	}
}
