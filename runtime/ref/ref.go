// Package ref connects an object with those that it names. It serves +kube:ref.
package ref

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/lru"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/predicategen/predicate-gen/runtime/filter"
	"github.com/predicategen/predicate-gen/runtime/index"
	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/relation"
)

// Reference connects each R with the Ts that it names. It is immutable and safe for concurrent use.
type Reference[R, T client.Object] struct {
	relation.Indexed[T]
	rules *Rules[R, T]
}

// Rules is the arguments of a reference's markers, as code.
type Rules[R, T client.Object] struct {
	// Name is that of the generated function.
	Name         string
	Referrer     *object.Kind
	Optional     bool
	Index        string
	MetadataOnly bool
	ReadWhole    relation.ReadWhole
	Split        func(in, bodies client.Reader) client.Reader
	// FixedNamespace says that all targets are in Namespace, which InNamespace sets.
	FixedNamespace bool
	Namespace      *string
	// Names returns the references as they are written, empty ones too. It is nil if all are conditional.
	Names       func(R) []types.NamespacedName
	Conditional []ConditionalNames[R]
	Target      filter.Rules[T]
}

// ConditionalNames is the references of a marker with when=.
type ConditionalNames[R client.Object] struct {
	When  object.Tests[R]
	Names func(R) []types.NamespacedName
}

// New returns the relation that follows rules.
func New[R, T client.Object](rules Rules[R, T]) Reference[R, T] {
	base := relation.NewBase(relation.ID{Function: rules.Name, Kind: rules.Referrer}, rules.Target, rules.wire)
	return Reference[R, T]{relation.Indexed[T]{Base: base}, &rules}
}

// Targets returns the distinct objects that referrer names, sorted.
func (r Reference[R, T]) Targets(referrer R) []types.NamespacedName {
	return r.rules.TargetsOf(referrer)
}

// Referrers returns the objects that name target, sorted by namespace and name.
// The reader must be backed by a cache that has the index.
func (r Reference[R, T]) Referrers(ctx context.Context, reader client.Reader, target types.NamespacedName) ([]R, error) {
	return Referrers[R](ctx, reader, r.rules, r.rules.Definition(), target)
}

// Get reads the objects that referrer names, sorted by namespace and name. It
// leaves out those that do not exist. After any other error it returns no
// objects, so that a failed read is not mistaken for a deletion.
//
// The objects are whole with metadataOnly=true too, and no older than the watch's last event.
// With In as well, reader supplies them, and must be for that cache's cluster.
func (r Reference[R, T]) Get(ctx context.Context, reader client.Reader, referrer R) (targets []T, _ error) {
	if in := relation.ReaderOf(r.Base, nil); in != nil && r.rules.MetadataOnly {
		reader = r.rules.Split(in, reader)
	} else {
		reader = relation.ReaderOf(r.Base, reader)
	}
	if reader == nil || r.rules.CheckNamespace() != nil {
		return nil, cmp.Or(r.rules.CheckNamespace(), fmt.Errorf("reading %s: the reader is nil", r.rules.Target.Kind.GVK.Kind))
	}
	for _, key := range r.Targets(referrer) {
		found, err := relation.Read[T](ctx, r.rules.target(), reader, key.Namespace, func(form *object.Kind) ([]client.Object, error) {
			target := form.New()
			if err := reader.Get(ctx, key, target); err != nil {
				return nil, client.IgnoreNotFound(err)
			}
			return []client.Object{target}, nil
		})
		if err != nil {
			return nil, fmt.Errorf("reading %s %s: %w", r.rules.Target.Kind.GVK.Kind, object.KeyText(key), err)
		}
		targets = append(targets, found...)
	}
	return targets, nil
}

// TargetHandler returns a handler for the events of Rs that enqueues what they
// name, and what they named before. It is for a controller of Ts.
func (r Reference[R, T]) TargetHandler() handler.EventHandler {
	return relation.NewHandler[client.Object](r.rules.ToTargets())
}

// TypedTargetHandler is TargetHandler for a typed source.
func (r Reference[R, T]) TypedTargetHandler() handler.TypedEventHandler[R, reconcile.Request] {
	return relation.NewHandler[R](r.rules.ToTargets())
}

// ToTargets returns TargetHandler as a relation, for a controller of Ts. It has
// no Filter, After or In of r's, which are about the events of Ts.
func (r Reference[R, T]) ToTargets() relation.Mapping[R] {
	referrer, target := r.rules.Referrer, r.rules.Target.Kind
	return relation.MappingOf[R](relation.ID{Function: r.rules.Name + ".ToTargets", Kind: referrer}, func(client.Reader) *relation.Wiring {
		return &relation.Wiring{
			Description: target.GVK.Kind + " is named by " + referrer.GVK.Kind,
			Invalid:     r.rules.CheckNamespace(),
			Namespace:   ptr.Deref(r.rules.Namespace, ""),
			OfSubjects:  true,
			Subject:     target,
			Stated:      []*object.Kind{target, referrer},
			Watches:     []*relation.Watch{{Object: referrer.New(), Router: r.rules.ToTargets()}},
		}
	})
}

// Filter returns a copy whose predicate also asks p about each event of a T, deletions too.
func (r Reference[R, T]) Filter(p predicate.Predicate) Reference[R, T] {
	r.Base = r.Base.Filter(p)
	return r
}

// After returns a copy that enqueues the referrers after a delay.
func (r Reference[R, T]) After(delay time.Duration) Reference[R, T] {
	r.Base = r.Base.After(delay)
	return r
}

// In returns a copy that watches and reads the Ts in another cache than the manager's.
func (r Reference[R, T]) In(informers cache.Cache) Reference[R, T] {
	r.Base = r.Base.In(informers)
	return r
}

// InNamespace returns a copy whose targets are in one namespace. It is for a marker with fixedNamespace=true.
func (r Reference[R, T]) InNamespace(namespace string) Reference[R, T] {
	rules := *r.rules
	rules.Namespace, rules.Index = &namespace, rules.Index+"/"+namespace
	r.rules, r.Base = &rules, relation.Describing(r.Base, rules.wire)
	return r
}

// CheckNamespace returns an error unless fixedNamespace=true and InNamespace come together, with a legal name.
func (r *Rules[R, T]) CheckNamespace() error {
	switch {
	case r.FixedNamespace != (r.Namespace != nil):
		return fmt.Errorf("%s needs both or neither of fixedNamespace=true on its marker and a call of InNamespace; give a controller the result with Watch", r.Name)
	case r.FixedNamespace && validation.IsDNS1123Label(*r.Namespace) != nil:
		return fmt.Errorf("%s was given %q, which cannot be the name of a namespace", r.Name, *r.Namespace)
	}
	return nil
}

func (r *Rules[R, T]) target() relation.Target {
	return relation.Target{Kind: r.Target.Kind, Optional: r.Optional, MetadataOnly: r.MetadataOnly, ReadWhole: r.ReadWhole}
}

// TargetsOf is Targets for a referrer in any form.
func (r *Rules[R, T]) TargetsOf(obj client.Object) (targets []types.NamespacedName) {
	referrer, metadataOnly, _ := object.As[R](r.Referrer, obj)
	if object.IsNil(referrer) {
		return nil
	}
	var names []types.NamespacedName
	if r.Names != nil {
		names = r.Names(referrer)
	}
	for _, part := range r.Conditional {
		if part.When.Hold(referrer, metadataOnly) {
			names = append(names, part.Names(referrer)...)
		}
	}
	for _, target := range names {
		if !r.Target.Kind.Namespaced {
			target.Namespace = ""
		} else if r.FixedNamespace {
			target.Namespace = ptr.Deref(r.Namespace, "")
		} else if target.Namespace = cmp.Or(target.Namespace, referrer.GetNamespace()); target.Namespace == "" && !r.Referrer.Namespaced {
			continue
		}
		if strings.Contains(target.Name, "/") {
			r.logIgnored(referrer, target.Name)
		} else if target.Name != "" {
			targets = append(targets, target)
		}
	}
	slices.SortFunc(targets, object.CompareKeys)
	return slices.Compact(targets)
}

// ignored holds a digest of each name with a "/" that was logged, and of where it stands.
var ignored = lru.New(1 << 13)

func (r *Rules[R, T]) logIgnored(referrer R, name string) {
	key := client.ObjectKeyFromObject(referrer)
	digest := sha256.Sum256(fmt.Appendln(nil, r.Name, key, name))
	if _, logged := ignored.Get(digest); !logged {
		ignored.Add(digest, true)
		object.Log(context.Background()).Info(`A name with a "/" refers to nothing; to read a string as namespace/name, add crossNamespace=true to its marker`,
			"relation", r.Name, "object", key, "name", name)
	}
}

// Definition returns the index of referrers.
func (r *Rules[R, T]) Definition() index.Definition {
	return index.Definition{Kind: r.Referrer, Name: r.Index, Keys: func(obj client.Object) (keys []string) {
		for _, target := range r.TargetsOf(obj) {
			keys = append(keys, object.KeyText(target))
		}
		return keys
	}}
}

// Referrers lists, as Ls, the objects under target in an index such as r's Definition.
func Referrers[L, R, T client.Object](ctx context.Context, reader client.Reader, r *Rules[R, T], in index.Definition, target types.NamespacedName, opts ...client.ListOption) ([]L, error) {
	if err := r.CheckNamespace(); err != nil {
		return nil, err
	}
	if !r.Target.Kind.Namespaced {
		target.Namespace = ""
	}
	return index.List[L](ctx, reader, in, object.KeyText(target), opts...)
}

// ToTargets returns the router from a referrer to what it names.
func (r *Rules[R, T]) ToTargets() *relation.Router {
	return &relation.Router{
		Kind: r.Referrer,
		Find: func(_ context.Context, referrer client.Object, keys []types.NamespacedName) ([]types.NamespacedName, error) {
			if err := r.CheckNamespace(); err != nil {
				return keys, err
			}
			keys = append(keys, r.TargetsOf(referrer)...)
			slices.SortFunc(keys, object.CompareKeys)
			return keys, nil
		},
	}
}

func (r *Rules[R, T]) wire(reader client.Reader, _ cache.Cache, p filter.Predicate[T]) *relation.Wiring {
	toReferrers := &relation.Router{
		Kind: r.Target.Kind,
		Same: func(before, after client.Object) bool {
			return client.ObjectKeyFromObject(before) == client.ObjectKeyFromObject(after)
		},
		Find: func(ctx context.Context, target client.Object, keys []types.NamespacedName) ([]types.NamespacedName, error) {
			found, err := Referrers[client.Object](ctx, reader, r, r.Definition(), client.ObjectKeyFromObject(target), client.UnsafeDisableDeepCopy)
			return object.AppendKeys(keys, found), err
		},
	}
	return &relation.Wiring{
		Description: r.Referrer.GVK.Kind + " refers to " + r.Target.Kind.GVK.Kind,
		Invalid:     r.CheckNamespace(),
		Namespace:   ptr.Deref(r.Namespace, ""),
		Subject:     r.Referrer,
		Stated:      []*object.Kind{r.Referrer, r.Target.Kind},
		Optional:    r.Optional,
		Indexes:     []index.Definition{r.Definition()},
		Reads:       []client.Object{r.Referrer.New()},
		Watches:     []*relation.Watch{{Object: r.target().Watched().New(), Router: toReferrers, Gate: filter.GateOf(p), InMetadata: true}},
		Targets:     r.TargetsOf,
		Redirected:  func(before, after client.Object) bool { return !slices.Equal(r.TargetsOf(before), r.TargetsOf(after)) },
	}
}
