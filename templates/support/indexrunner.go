package support

//support:needs backoff indexing

import (
	"context"
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// indexRunner registers indexes once a manager runs, leader or not, so that a
// webhook or a standby replica can list through them. A registration before that
// would start an informer, and a manager waits for ever for one that cannot sync.
type indexRunner struct {
	indexer  client.FieldIndexer
	indexes  []indexDefinition
	arrivals []func()
}

func addIndexRunner(mgr manager.Manager, indexes []indexDefinition) error {
	runner := indexRunner{indexer: mgr.GetFieldIndexer(), indexes: indexes}
	for _, index := range indexes {
		runner.arrivals = append(runner.arrivals, index.expect())
	}
	return mgr.Add(runner)
}

// NeedLeaderElection implements manager.LeaderElectionRunnable.
func (indexRunner) NeedLeaderElection() bool {
	return false
}

// Start implements manager.Runnable. It leaves it to the controller's sources to report a failure.
func (r indexRunner) Start(ctx context.Context) error {
	var group sync.WaitGroup
	for i, index := range r.indexes {
		group.Add(1)
		go func() {
			defer group.Done()
			defer r.arrivals[i]()
			for pace := (retryPace{}); index.register(ctx, r.indexer) != nil && pace.wait(ctx); {
				pace.failed()
			}
		}()
	}
	group.Wait()
	return nil
}
