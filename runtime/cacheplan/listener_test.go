package cacheplan

import (
	"context"
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	. "github.com/predicategen/predicate-gen/runtime/internal/rig"
)

func TestAnUpdateGetsBodiesOnlyIfOneReplacedTheOther(t *testing.T) {
	c := &plannedCache{labels: map[string]string{"ours": "yes"}, store: newStore(1 << 20), life: context.Background()}
	warm := &warmBodies{store: c.store, hasSynced: func() bool { return true }, current: map[types.UID]client.Object{}, reached: map[string]string{}}
	l := &listener{tiers: &tiers{cache: c}, form: typedForm}
	l.tiers.warm.Store(warm)
	at := func(version string) client.Object { return Labelled(secretAt(version), "ours", "yes") }
	hasBodies := func(from, to string) bool {
		before, after := l.bodiesOf(MetadataOf(at(from)), MetadataOf(at(to)))
		Want(t, "versions", before.GetResourceVersion()+" "+after.GetResourceVersion(), from+" "+to)
		Want(t, "the form of the old object", formOf(before), formOf(after))
		return formOf(after) == typedForm
	}

	warm.note(at("1"), at("1"))
	warm.note(at("1"), at("2"))
	warm.note(at("2"), at("4"))
	Want(t, "an update that the bodies are past", hasBodies("1", "2"), true)
	Want(t, "the last update", hasBodies("2", "4"), true)
	Want(t, "a resync", hasBodies("4", "4"), true)
	Want(t, "an update over a version that may have been read", hasBodies("1", "4"), false)
	Want(t, "a version that the bodies skipped", hasBodies("2", "3"), false)

	Want(t, "an update whose body never comes", hasBodies("4", "5"), false)
	_, wouldWait := warm.lookUp(MetadataOf(at("6")))
	Want(t, "the next update waits too", wouldWait != nil, false)
}
