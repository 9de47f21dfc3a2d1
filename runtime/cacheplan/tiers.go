package cacheplan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/index"
	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/relation"
)

// tiers holds one kind, for its typed and its metadata form together.
type tiers struct {
	cache *plannedCache
	kind  Kind
	// partial is the kind as metadata.
	partial *object.Kind
	view    view
	// indexes holds a *fieldIndex under each name from indexName.
	indexes sync.Map
	// relabels is set once the user's transform has changed a label. Tier 1 has the labels from before that.
	relabels atomic.Bool
	fetches  flights[fetchID, client.Object]
	lists    flights[string, bodies]

	// isWhole says that main's typed informer answers for both forms. mu guards its change, and the rest.
	isWhole atomic.Bool
	// isWidening is set while a listener may get that informer's events, and isWhole is not set yet.
	isWidening atomic.Bool
	mu         sync.Mutex
	warm       atomic.Pointer[warmBodies]
	listeners  map[*listener]bool
	// isListenedTo says that tier 1 was handed out for a watch.
	isListenedTo bool
}

// fieldIndex is an index on one form of the kind.
type fieldIndex struct {
	// keys takes an object in that form, and held takes one as an informer holds it.
	keys, held client.IndexerFunc
	isOnWhole  atomic.Bool
}

// bucketOf returns what stands for an index's key in tier 1. An informer spends more on each
// distinct key than on an object, and most owners in a cluster are nothing to the operator.
func bucketOf(key string) string {
	const buckets = 128
	return strconv.Itoa(int(crc32.ChecksumIEEE([]byte(key)) % buckets))
}

func inBuckets(keys client.IndexerFunc) client.IndexerFunc {
	return func(held client.Object) (buckets []string) {
		for _, key := range keys(held) {
			buckets = append(buckets, bucketOf(key))
		}
		return buckets
	}
}

// indexName keeps apart the indexes of forms that share an informer.
func indexName(f form, field string) string {
	return [...]string{typedForm: "", metadataForm: "metadata:", unstructuredForm: "unstructured:"}[f] + field
}

func newTiers(c *plannedCache, kind Kind, v view) *tiers {
	t := &tiers{cache: c, kind: kind, partial: kind.Kind.AsMetadata(), view: v, listeners: map[*listener]bool{}}
	t.isWhole.Store(kind.Whole)
	return t
}

// holder returns the cache that has tier 1, and the informer of the kind once it is widened.
func (t *tiers) holder() cache.Cache {
	return t.cache.holder(t.kind.GVK)
}

// strip makes an object of tier 1.
func (t *tiers) strip(partial *metav1.PartialObjectMetadata) {
	if _, _, isPacked := partsOf(partial); isPacked {
		return // Older informers transform an object again, while others read it.
	}
	if !t.cache.allMetadata[t.kind.GVK] {
		dropBulk(partial)
	}
	t.cache.store.forgetOtherVersions(partial)
	if users, _ := t.view.configOf(partial.Namespace); users.Transform != nil && !t.relabels.Load() {
		if relabels(users, t.sampleOf(partial)) || t.kind.AsMetadata && relabels(users, partial.DeepCopy()) {
			t.relabels.Store(true)
		}
	}
	pack(partial, t.partial.Object.(*metav1.PartialObjectMetadata).TypeMeta) // All objects share its strings.
}

var errWidened = errors.New("the kind was widened during the read")

// checkStripped widens the kind, and returns errWidened, if an object of tier 1 shows that
// NewCache has put a transform in place of the plan's. Only that cache can apply it to a body.
func (t *tiers) checkStripped(ctx context.Context, held client.Object) error {
	if _, _, isPacked := partsOf(held); isPacked || !t.cache.hasNewCache || formOf(held) != metadataForm {
		return nil
	}
	return cmp.Or(t.widen(ctx, "the cache from NewCache does not use the plan's transform. Set transforms in Options.Cache"), errWidened)
}

// sampleOf returns a typed object that holds a copy of some metadata.
func (t *tiers) sampleOf(partial *metav1.PartialObjectMetadata) client.Object {
	return t.kind.WithMetadata(*partial.ObjectMeta.DeepCopy())
}

// rewritten returns unpacked metadata as the user's transform leaves it in a typed object, and whether that differs.
// The transform may do otherwise when it has the other fields, so a caller must allow for both.
func (t *tiers) rewritten(held client.Object) (_ client.Object, differs bool) {
	partial, isPartial := held.(*metav1.PartialObjectMetadata)
	config, _ := t.view.configOf(held.GetNamespace())
	if !isPartial || config.Transform == nil {
		return held, false
	}
	result, ok := object.MetadataAs[*metav1.PartialObjectMetadata](tryTransform(config, t.sampleOf(partial)))
	if !ok || reflect.DeepEqual(result.ObjectMeta, partial.ObjectMeta) {
		return held, false
	}
	result.TypeMeta = partial.TypeMeta
	return result, true
}

// This annotation stands in for kubectl's. With none, a patch that removes the other annotations would remove them
// all. With kubectl's key and an empty value, a copy of the annotations would overwrite the real one.
const omittedKey, omittedValue = "predicate-gen/omitted", "last-applied-configuration"

// dropBulk drops managedFields, and kubectl's copy of the whole object, which holds a Secret's data.
// An object that cannot be packed may be transformed again, so only a real change is written.
func dropBulk(partial *metav1.PartialObjectMetadata) {
	const lastApplied = "kubectl.kubernetes.io/last-applied-configuration"
	if partial.ManagedFields != nil {
		partial.ManagedFields = nil
	}
	if _, has := partial.Annotations[lastApplied]; has {
		delete(partial.Annotations, lastApplied)
		partial.Annotations[omittedKey] = omittedValue
	}
}

// transformed is that of the view, and notes a change of the labels.
func (t *tiers) transformed(obj client.Object) (client.Object, error) {
	before := maps.Clone(obj.GetLabels())
	obj, err := t.view.transformed(obj)
	if err == nil && !maps.Equal(before, unpack(obj).GetLabels()) {
		t.relabels.Store(true)
	}
	return obj, err
}

// metadataOf returns the metadata form of an object from either informer of main, once it is unpacked. The result is shared.
func (t *tiers) metadataOf(held client.Object) (client.Object, error) {
	if formOf(held) != metadataForm {
		partial, _ := object.MetadataAs[*metav1.PartialObjectMetadata](held)
		partial.SetGroupVersionKind(t.kind.GVK)
		return partial, nil
	}
	if config, _ := t.view.configOf(held.GetNamespace()); config.Transform == nil {
		return held, nil
	}
	return t.transformed(held.DeepCopyObject().(client.Object))
}

func (t *tiers) indexField(ctx context.Context, f form, field string, keys client.IndexerFunc) error {
	added := &fieldIndex{keys: keys, held: func(held client.Object) []string { return keys(unpack(held)) }}
	switch {
	case object.MetadataSuffices(ctx) && f == typedForm:
		added.held = func(held client.Object) []string {
			held = unpack(held)
			if other, differs := t.rewritten(held); differs {
				return slices.Concat(keys(held), keys(other))
			}
			return keys(held)
		}
	case object.MetadataSuffices(ctx):
	case f == typedForm:
		if err := t.widen(ctx, fmt.Sprintf("the field index %q may read any field. The List of a +kube:owns finds children without an index of your own", field)); err != nil {
			return err
		}
	default:
		added.held = func(held client.Object) []string {
			if partial, err := t.metadataOf(unpack(held)); err == nil {
				return keys(partial)
			}
			return nil
		}
	}
	on, stored := t.partial, inBuckets(added.held)
	if added.isOnWhole.Store(t.isWhole.Load()); added.isOnWhole.Load() {
		on, stored = t.kind.Kind, added.held
	}
	name := indexName(f, field)
	if _, exists := t.indexes.Load(name); exists {
		return fmt.Errorf("indexer conflict: the cache of %s has an index %q already", t.kind.GVK.Kind, field)
	}
	if err := t.holder().IndexField(object.WithMetadataSufficing(ctx, false), on.New(), name, stored); err != nil {
		return err
	}
	t.indexes.Store(name, added)
	return nil
}

// carryOver adds an index of tier 1 to the informer of a kind that was widened since.
func (t *tiers) carryOver(ctx context.Context, name string, found *fieldIndex) error {
	if found.isOnWhole.Load() {
		return nil
	}
	err := index.Definition{Kind: t.kind.Kind, Name: name, Keys: found.held}.Register(ctx, t.holder())
	if err == nil {
		found.isOnWhole.Store(true)
	}
	return err
}

func (t *tiers) getInformer(ctx context.Context, f form, opts ...cache.InformerGetOption) (cache.Informer, error) {
	if f == typedForm && !object.MetadataSuffices(ctx) {
		if err := t.widen(ctx, "a watch with a handler or a Filter of your own may read any field. A +kube:owns or +kube:ref without a Filter needs only metadata"); err != nil {
			return nil, err
		}
	}
	t.mu.Lock()
	isWhole := t.isWhole.Load()
	t.isListenedTo = t.isListenedTo || !isWhole
	t.mu.Unlock()

	source := t.partial
	if isWhole {
		source = t.kind.Kind
	} else if f == typedForm {
		if _, err := t.startWarm(ctx); err != nil {
			return nil, err
		}
	}
	inner, err := t.holder().GetInformer(object.WithMetadataSufficing(ctx, false), source.New(), opts...)
	if err != nil || isWhole && f == typedForm {
		return inner, err
	}
	return newInformer(&informer{Informer: inner, tiers: t, form: f, isWhole: isWhole}), nil
}

// startWarm returns the bodies with the label, or nil if the plan has no label.
func (t *tiers) startWarm(ctx context.Context) (*warmBodies, error) {
	if warm := t.warm.Load(); warm != nil || t.cache.labelled == nil {
		return warm, nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if warm := t.warm.Load(); warm != nil {
		return warm, nil
	}
	// If that cache is under another plan, it would log this watch as the user's.
	ctx = logr.NewContext(object.WithMetadataSufficing(ctx, false), logr.Discard())
	labelled, err := t.cache.labelled.GetInformer(ctx, t.kind.New(), cache.BlockUntilSynced(false))
	if err != nil {
		return nil, err
	}
	warm, err := newWarmBodies(labelled, t.view, t.cache.store)
	if err == nil {
		t.warm.Store(warm)
	}
	return warm, err
}

// widen has main's typed informer take over from the tiers.
func (t *tiers) widen(ctx context.Context, why string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.isWhole.Load() {
		return nil
	}
	// The listeners join before a read is answered from there, or they could miss what follows that read.
	// Reads wait meanwhile, since tier 1 may be behind the events of those that have joined.
	t.isWidening.Store(true)
	defer t.isWidening.Store(false)
	for l := range t.listeners {
		if err := l.join(ctx); err != nil {
			return err
		}
	}
	t.isWhole.Store(true)
	object.Log(ctx).Info(fmt.Sprintf("Every %s is cached whole, because %s. If you need them whole, %s", t.kind.GVK.Kind, why, exceptAdvice(t.kind.Kind)))
	if t.isListenedTo || t.cache.started.Load() {
		return nil
	}
	// Only an index can have asked for tier 1. If that failed for want of a CRD, so does this.
	_ = t.holder().RemoveInformer(ctx, t.partial.New())
	return nil
}

// remove stops every informer of the kind, and forgets its indexes.
func (t *tiers) remove(ctx context.Context) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	err := t.holder().RemoveInformer(ctx, t.partial.New())
	if t.isWhole.Swap(t.kind.Whole) {
		err = errors.Join(err, t.holder().RemoveInformer(ctx, t.kind.New()))
	}
	if t.warm.Swap(nil) != nil {
		err = errors.Join(err, t.cache.labelled.RemoveInformer(ctx, t.kind.New()))
	}
	t.indexes.Range(func(name, _ any) bool {
		t.indexes.Delete(name)
		return true
	})
	for l := range t.listeners {
		err = errors.Join(err, l.leave())
	}
	clear(t.listeners)
	return err
}

// exceptAdvice says how to have a kind cached as it would be without the plan.
func exceptAdvice(kind *object.Kind) string {
	return fmt.Sprintf("add except=%s to +kube:cache", relation.MarkerTypeName(reflect.TypeOf(kind.Object).Elem()))
}
