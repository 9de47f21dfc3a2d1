package support

//support:needs kind

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// indexDefinition is one index on one kind. Its name follows from its
// definition, so an index of the same name is the same index.
type indexDefinition struct {
	kind *objectKind
	name string
	keys client.IndexerFunc
}

// register adds the index unless it is there.
func (d indexDefinition) register(ctx context.Context, indexer client.FieldIndexer) error {
	if indexer == nil {
		return fmt.Errorf("registering index %q: the indexer is nil", d.name)
	}
	// A cache of several namespaces stops at the first that has the index
	// already, so two registrations at once could leave a namespace out.
	turn, done := indexTurn{kind: reflect.TypeOf(d.kind.object), name: d.name}, make(chan struct{})
	if reflect.ValueOf(indexer).Comparable() {
		turn.indexer = indexer
	}
	for {
		other, taken := indexTurns.LoadOrStore(turn, done)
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
	defer indexTurns.Delete(turn)

	// client-go has no error type for this.
	if err := indexer.IndexField(ctx, d.kind.newObject(), d.name, d.keys); err != nil && !strings.Contains(err.Error(), "indexer conflict") {
		return fmt.Errorf("registering index %q on %s: %w", d.name, d.kind.gvk.Kind, err)
	}
	return nil
}

// indexTurn is the registration of one index in one cache.
type indexTurn struct {
	indexer client.FieldIndexer
	kind    reflect.Type
	name    string
}

// indexTurns holds, for each indexTurn under way, a channel that closes at its end.
var indexTurns sync.Map

// expectedIndexes counts, by name, the registrations that are yet to succeed.
var expectedIndexes = struct {
	sync.Mutex
	counts map[string]int
}{counts: map[string]int{}}

// expect makes a List wait for the index, and not fail, until arrived is called.
func (d indexDefinition) expect() (arrived func()) {
	add := func(change int) {
		expectedIndexes.Lock()
		defer expectedIndexes.Unlock()
		if expectedIndexes.counts[d.name] += change; expectedIndexes.counts[d.name] == 0 {
			delete(expectedIndexes.counts, d.name)
		}
	}
	add(1)
	return sync.OnceFunc(func() { add(-1) })
}

func isIndexExpected(name string) bool {
	expectedIndexes.Lock()
	defer expectedIndexes.Unlock()
	return expectedIndexes.counts[name] > 0
}
