package watches

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/cache"
)

// CheckRosters does now what a running cache does every few minutes, and returns how many objects the rosters still hold.
func CheckRosters(ctx context.Context, informers cache.Cache) (held int) {
	narrowed := informers.(*narrowedCache)
	narrowed.checkRosters(ctx)
	for _, kind := range narrowed.kinds {
		held += len(kind.roster.all())
	}
	return held
}
