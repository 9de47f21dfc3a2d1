package index

import (
	"context"
	"crypto/sha256"
	"fmt"
	"reflect"
	"strings"
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/object"
)

// Definition is one index on one kind. Its name follows from its
// definition, so an index of the same name is the same index.
type Definition struct {
	Kind *object.Kind
	Name string
	Keys client.IndexerFunc
	// InMetadata says that Keys reads only metadata, so it works on any form and version of the kind.
	InMetadata bool
	// Partial says that the keys that one lookup asks for depend on what the index holds.
	Partial bool
	// In is the cache that has the index, if that is not the one that Register is given.
	In client.FieldIndexer
}

// PerCopy ends the name of an index whose function leaves something in memory. Two
// copies of the runtime in one manager then each register their own.
var PerCopy = fmt.Sprintf("/%.4x", sha256.Sum256([]byte(reflect.TypeFor[Definition]().PkgPath())))

// Register adds the index unless it is there.
func (d Definition) Register(ctx context.Context, indexer client.FieldIndexer) error {
	if d.In != nil {
		indexer = d.In
	} else if indexer == nil {
		return fmt.Errorf("registering index %q: the indexer is nil", d.Name)
	}
	// A cache of several namespaces stops at the first that has the index
	// already, so two registrations at once could leave a namespace out.
	turn, done := registration{kind: reflect.TypeOf(d.Kind.Object), name: d.Name}, make(chan struct{})
	if reflect.ValueOf(indexer).Comparable() {
		turn.indexer = indexer
	}
	for {
		other, taken := turns.LoadOrStore(turn, done)
		if !taken {
			break
		}
		select {
		case <-other.(chan struct{}):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	defer close(done)
	defer turns.Delete(turn)

	// client-go has no error type for this.
	if err := indexer.IndexField(object.WithMetadataSufficing(ctx, d.InMetadata), d.Kind.New(), d.Name, d.Keys); err != nil && !strings.Contains(err.Error(), "indexer conflict") {
		return fmt.Errorf("registering index %q on %s: %w", d.Name, d.Kind.GVK.Kind, err)
	}
	return nil
}

// registration is the registration of one index in one cache.
type registration struct {
	indexer client.FieldIndexer
	kind    reflect.Type
	name    string
}

// turns holds, for each registration under way, a channel that closes at its end.
var turns sync.Map

// expected counts, by name, the registrations that are yet to succeed.
var expected = struct {
	sync.Mutex
	counts map[string]int
}{counts: map[string]int{}}

// Expect makes a List wait for the index, and not fail, until arrived is called.
func (d Definition) Expect() (arrived func()) {
	add := func(change int) {
		expected.Lock()
		defer expected.Unlock()
		if expected.counts[d.Name] += change; expected.counts[d.Name] == 0 {
			delete(expected.counts, d.Name)
		}
	}
	add(1)
	return sync.OnceFunc(func() { add(-1) })
}

func isExpected(name string) bool {
	expected.Lock()
	defer expected.Unlock()
	return expected.counts[name] > 0
}
