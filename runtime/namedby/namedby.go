// Package namedby connects an object with those that name it, as a Machine names its Cluster. It serves +kube:namedBy.
package namedby

import (
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/predicategen/predicate-gen/runtime/filter"
	"github.com/predicategen/predicate-gen/runtime/index"
	"github.com/predicategen/predicate-gen/runtime/object"
	"github.com/predicategen/predicate-gen/runtime/ref"
	"github.com/predicategen/predicate-gen/runtime/relation"
)

// Rules is the arguments of the +kube:namedBy markers of one name, as code.
type Rules[S, R client.Object] struct {
	// Name is that of the generated function.
	Name    string
	Subject *object.Kind
	// Path says where an R names an S. It is empty if every update passes.
	Path           string
	Index          string
	Optional       bool
	FixedNamespace bool
	// Names and Conditional are those of a +kube:ref from R to S.
	Names       func(R) []types.NamespacedName
	Conditional []ref.ConditionalNames[R]
	// InMetadata says that those read only metadata.
	InMetadata bool
	Referrer   filter.Rules[R]
}

// Naming connects each S with the Rs that name it, and lists those as Ls. Its predicate
// passes every update that names another S. It is immutable and safe for concurrent use.
type Naming[S, R, L client.Object] struct {
	relation.Indexed[R]
	// names is the same relation, seen from the Rs.
	names      ref.Rules[R, S]
	target     relation.Target
	inMetadata bool
}

// New returns the relation that follows rules.
func New[S, R client.Object](rules Rules[S, R]) Naming[S, R, R] {
	return newNaming[R](rules, false)
}

// NewMetadata is New for a relation that watches only metadata.
func NewMetadata[S, R client.Object](rules Rules[S, R]) Naming[S, R, object.Metadata] {
	return newNaming[object.Metadata](rules, true)
}

func newNaming[L, S, R client.Object](rules Rules[S, R], metadataOnly bool) Naming[S, R, L] {
	n := Naming[S, R, L]{
		target:     relation.Target{Kind: rules.Referrer.Kind, Optional: rules.Optional, MetadataOnly: metadataOnly},
		inMetadata: rules.InMetadata,
		names: ref.Rules[R, S]{
			Name: rules.Name, Referrer: rules.Referrer.Kind, Index: rules.Index, FixedNamespace: rules.FixedNamespace,
			Names: rules.Names, Conditional: rules.Conditional, Target: filter.Rules[S]{Kind: rules.Subject},
		},
	}
	events := rules.Referrer
	events.Relinked = func(a, b client.Object) bool { return !slices.Equal(n.names.TargetsOf(a), n.names.TargetsOf(b)) }
	if !events.EveryUpdate {
		// This makes the path show in Causes.
		events.References = []filter.NamedTargets[R]{{Path: rules.Path, Targets: n.Subjects}}
	}
	n.Base = relation.NewBase(relation.ID{Function: rules.Name, Kind: rules.Subject}, events, n.wire)
	return n
}

// Subjects returns the distinct objects that referrer names, sorted.
func (n Naming[S, R, L]) Subjects(referrer R) []types.NamespacedName {
	return n.names.TargetsOf(referrer)
}

// List returns the objects that name subject, sorted by namespace and name. It goes by
// name, so a recreated subject inherits them. The reader must be backed by a cache that has the index.
func (n Naming[S, R, L]) List(ctx context.Context, reader client.Reader, subject S) ([]L, error) {
	if object.IsNil(subject) {
		return nil, errors.New("listing the objects that name a subject: the subject is nil")
	}
	reader = relation.ReaderOf(n.Base, reader)
	return relation.IfInstalled(n.target, reader, func() ([]L, error) {
		return ref.Referrers[L](ctx, reader, &n.names, n.definition(), client.ObjectKeyFromObject(subject))
	})
}

// Filter returns a copy whose predicate also asks p about each event of an R, deletions too.
func (n Naming[S, R, L]) Filter(p predicate.Predicate) Naming[S, R, L] {
	n.Base = n.Base.Filter(p)
	return n
}

// After returns a copy that enqueues the subjects after a delay.
func (n Naming[S, R, L]) After(delay time.Duration) Naming[S, R, L] {
	n.Base = n.Base.After(delay)
	return n
}

// In returns a copy that watches, indexes and lists the Rs in another cache than the manager's.
func (n Naming[S, R, L]) In(informers cache.Cache) Naming[S, R, L] {
	n.Base = n.Base.In(informers)
	return n
}

// InNamespace returns a copy whose subjects are in one namespace. It is for a marker with fixedNamespace=true.
func (n Naming[S, R, L]) InNamespace(namespace string) Naming[S, R, L] {
	n.names.Namespace, n.names.Index = &namespace, n.names.Index+"/"+namespace
	n.Base = relation.Describing(n.Base, n.wire)
	return n
}

func (n Naming[S, R, L]) definition() index.Definition {
	definition := n.names.Definition()
	definition.Kind, definition.InMetadata = n.target.Watched(), n.inMetadata
	return definition
}

func (n Naming[S, R, L]) wire(_ client.Reader, in cache.Cache, p filter.Predicate[R]) *relation.Wiring {
	subject, definition := n.names.Target.Kind, n.definition()
	definition.In = in
	return &relation.Wiring{
		Description: subject.GVK.Kind + " is named by " + n.target.GVK.Kind,
		Invalid:     n.names.CheckNamespace(),
		Namespace:   ptr.Deref(n.names.Namespace, ""),
		OfSubjects:  true,
		Subject:     subject,
		Stated:      []*object.Kind{subject, n.target.Kind},
		Optional:    n.target.Optional,
		Indexes:     []index.Definition{definition},
		Watches:     []*relation.Watch{{Object: definition.Kind.New(), Router: n.names.ToTargets(), Gate: filter.GateOf(p), InMetadata: n.inMetadata}},
	}
}
