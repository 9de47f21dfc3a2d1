package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/object"
)

const probeAnnotation = "predicate-gen/probe"

// hideProbe keeps Probe's annotation from Reconcile, which might copy it to other objects.
func hideProbe(obj client.Object) {
	if _, has := obj.GetAnnotations()[probeAnnotation]; has {
		annotations := maps.Clone(obj.GetAnnotations()) // The map may be a cache's own.
		if delete(annotations, probeAnnotation); len(annotations) == 0 {
			annotations = nil
		}
		obj.SetAnnotations(annotations)
	}
}

// Probe answers for the objects that no test has updated. It annotates each, sees whether its requests
// are woken, and takes the annotation off, also if ctx is cancelled. It is for tests only, while the manager runs.
// Its answer is only a lead, and never a Finding: a right predicate may drop an annotation too.
func (a *Auditor) Probe(ctx context.Context) error {
	a.mu.Lock()
	running := a.on.Load() && a.ctx != nil && a.ctx.Err() == nil && a.cluster.Load() != nil
	a.mu.Unlock()
	if !running {
		return errors.New("probing: Audit is not running; call Probe while the manager runs")
	}
	a.probing.Lock()
	defer a.probing.Unlock()

	var errs []error
	done := map[*followed]bool{}
	a.await(ctx, func() bool { return !a.anyRequest((*request).isUnsettled) })
	for ctx.Err() == nil {
		batch := a.nextBatch(done)
		if len(batch) == 0 {
			break
		}
		results := make([]error, len(batch))
		var group sync.WaitGroup
		for i, o := range batch {
			group.Add(1)
			go func() {
				defer group.Done()
				results[i] = a.probe(ctx, o)
			}()
		}
		group.Wait()
		errs = append(errs, results...)
	}
	return errors.Join(append(errs, ctx.Err())...)
}

func (a *Auditor) anyRequest(test func(*request) bool) bool {
	for _, r := range a.requests {
		if test(r) {
			return true
		}
	}
	return false
}

// isUnsettled reports whether an earlier change could still be taken for the cause of a reconcile.
func (r *request) isUnsettled() bool {
	for _, read := range r.readings {
		if !read.object.known {
			return true
		}
	}
	return len(r.changes)+len(r.unjudged) > 0 || r.running != nil
}

// needsProbe reports whether nothing is known of a reading, or only that a creation or a deletion wakes its request.
func (r *reading) needsProbe() bool {
	return r.active && !r.joined && (r.state == NotExercised || r.state == Woken && r.updates.state != Woken)
}

// nextBatch returns objects to probe at once: no request reads two of them. The
// most distant from their request come first, since their watch is the likeliest to be missing.
func (a *Auditor) nextBatch(done map[*followed]bool) (batch []*followed) {
	const maxBatch = 32
	a.mu.Lock()
	defer a.mu.Unlock()
	var wanted []*reading
	for _, o := range a.objects {
		for read := range o.readers {
			if read.needsProbe() && o.known && !o.missing && !done[o] {
				wanted = append(wanted, read)
			}
		}
	}
	slices.SortFunc(wanted, func(x, y *reading) int { return cmp.Compare(x.role.relation, y.role.relation) })
	taken := map[*request]bool{}
	for _, candidate := range wanted {
		o, isFree := candidate.object, len(batch) < maxBatch
		for read := range o.readers {
			isFree = isFree && !taken[read.request]
		}
		if isFree {
			batch, done[o] = append(batch, o), true
			for read := range o.readers {
				taken[read.request] = true
			}
		}
	}
	return batch
}

// probe makes two changes, so that it has a second try if a requeue hides the first answer.
func (a *Auditor) probe(ctx context.Context, o *followed) (err error) {
	setProbing := func(probing bool) {
		a.mu.Lock()
		defer a.mu.Unlock()
		o.probing = probing
	}
	if a.waitOutNoise(ctx, o); ctx.Err() != nil {
		return nil
	}
	setProbing(true)
	defer setProbing(false)

	// A request that is cut short may still be carried out, after the one that should undo it.
	version, err := a.annotate(context.WithoutCancel(ctx), o.id, `"true"`)
	if apierrors.IsNotFound(err) {
		return nil
	}
	if err != nil {
		err = fmt.Errorf("probing %s: %w", o.id, err)
	} else {
		a.awaitAnswer(ctx, o, version)
		a.waitOutNoise(ctx, o)
	}
	if apierrors.IsForbidden(err) || apierrors.IsInvalid(err) {
		return err
	}
	undo := retry.OnError(wait.Backoff{Duration: 100 * time.Millisecond, Factor: 2, Steps: 6}, func(err error) bool { return !apierrors.IsNotFound(err) }, func() (err error) {
		version, err = a.annotate(context.WithoutCancel(ctx), o.id, "null")
		return err
	})
	if client.IgnoreNotFound(undo) != nil {
		return errors.Join(err, fmt.Errorf("taking the annotation %s off %s: %w", probeAnnotation, o.id, undo))
	}
	// Until the stream has reported this change, it must be known as Probe's.
	a.await(context.WithoutCancel(ctx), func() bool { return !object.IsOlder(o.version, version) })
	a.awaitAnswer(ctx, o, version)
	return err
}

// waitOutNoise waits until the unexplained reconciles so far no longer hide the answer for an object.
func (a *Auditor) waitOutNoise(ctx context.Context, o *followed) {
	var latest time.Time
	a.mu.Lock()
	for read := range o.readers {
		if read.request.noisyAt.After(latest) {
			latest = read.request.noisyAt
		}
	}
	a.mu.Unlock()
	a.await(ctx, func() bool { return time.Since(latest) > a.patience })
}

func (a *Auditor) annotate(ctx context.Context, id objectID, value string) (version string, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	obj, patch := emptyObject(id), fmt.Sprintf(`{"metadata":{"annotations":{%q:%s}}}`, probeAnnotation, value)
	err = a.cluster.Load().Patch(ctx, obj, client.RawPatch(types.MergePatchType, []byte(patch)), client.FieldOwner("predicate-gen-audit"))
	return obj.GetResourceVersion(), err
}

func (a *Auditor) awaitAnswer(ctx context.Context, o *followed, version string) {
	a.await(ctx, func() bool {
		for read := range o.readers {
			if len(read.request.changes) > 0 {
				return false
			}
		}
		return !object.IsOlder(o.version, version)
	})
}

// await polls under the lock. It gives up in the end, since a request may never be at rest.
func (a *Auditor) await(ctx context.Context, holds func() bool) {
	a.mu.Lock()
	limit := 5 * max(a.patience, defaultPatience)
	a.mu.Unlock()
	_ = wait.PollUntilContextTimeout(ctx, tick, limit, true, func(context.Context) (bool, error) {
		a.mu.Lock()
		defer a.mu.Unlock()
		return a.ctx.Err() != nil || holds(), nil
	})
}
