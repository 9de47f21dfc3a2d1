package ownership

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"example.com/widget-operator/test/cluster"
	tenancyv1 "example.com/widget-operator/test/ownership/api/v1"
	"example.com/widget-operator/test/ownership/api/v1/watches"
)

var seed = flag.Uint64("seed", 1, "the seed of TestChurn")

// churn makes random writes, and keeps its own account of who owns what.
// Tenants own ConfigMaps in any namespace, and those own Secrets.
type churn struct {
	t          *testing.T
	random     *rand.Rand
	namespaces []string
	tenants    []*tenancyv1.Tenant
	// A slot keeps its namespace and name, so that objects are recreated under them.
	children      [240]*child
	grandchildren [120]*grandchild
	writes        map[string]int
}

type child struct {
	*corev1.ConfigMap
	// owner is nil if it has none.
	owner   *tenancyv1.Tenant
	deleted bool
}

type grandchild struct {
	*corev1.Secret
	parent *child
}

func (c *churn) slotMeta(slot int) metav1.ObjectMeta {
	return meta(c.namespaces[slot%len(c.namespaces)], fmt.Sprint("slot-", slot))
}

// step changes one slot, unless it finds no parent for a grandchild.
func (c *churn) step() {
	if c.random.IntN(3) > 0 {
		c.changeChild(c.random.IntN(len(c.children)))
	} else {
		c.changeGrandchild(c.random.IntN(len(c.grandchildren)))
	}
}

func (c *churn) changeChild(slot int) {
	relation, current, owner := watches.TenantOwnsConfigMap(), c.children[slot], c.tenants[c.random.IntN(len(c.tenants))]
	if current != nil && c.random.IntN(2) == 0 {
		if owner == current.owner || c.random.IntN(8) == 0 && current.owner != nil {
			owner = nil
		}
		edit(c.t, current.ConfigMap, func() {
			current.Labels, current.Annotations, current.OwnerReferences, current.owner = nil, nil, nil, owner
			if owner != nil {
				must(c.t, relation.SetOwner(owner, current.ConfigMap))
			}
		})
		c.writes["re-parent"]++
		return
	}
	if current != nil {
		must(c.t, env.Client.Delete(c.t.Context(), current.ConfigMap))
		current.deleted, c.children[slot] = true, nil
		c.writes["delete"]++
		if c.random.IntN(2) == 0 {
			return
		}
	}
	c.children[slot] = &child{ConfigMap: createOwned(c.t, relation, owner, &corev1.ConfigMap{ObjectMeta: c.slotMeta(slot)}), owner: owner}
	c.writes["create"]++
}

func (c *churn) changeGrandchild(slot int) {
	spaces := len(c.namespaces)
	current, parent := c.grandchildren[slot], c.children[c.random.IntN(len(c.children)/spaces)*spaces+slot%spaces]
	if current != nil && (parent == nil || parent == current.parent || current.parent.deleted) {
		// The garbage collector may have been first.
		must(c.t, client.IgnoreNotFound(env.Client.Delete(c.t.Context(), current.Secret)))
		c.grandchildren[slot] = nil
		c.writes["delete"]++
		return
	}
	if parent == nil {
		return
	}
	refs := []metav1.OwnerReference{*metav1.NewControllerRef(parent, corev1.SchemeGroupVersion.WithKind("ConfigMap"))}
	if current != nil {
		edit(c.t, current.Secret, func() { current.OwnerReferences, current.parent = refs, parent })
		c.writes["re-parent"]++
		return
	}
	secret := &corev1.Secret{ObjectMeta: c.slotMeta(slot)}
	secret.OwnerReferences = refs
	c.grandchildren[slot] = &grandchild{create(c.t, secret), parent}
	c.writes["create"]++
}

func (c *churn) run(writes int) {
	total := func() int { return c.writes["create"] + c.writes["re-parent"] + c.writes["delete"] }
	for goal := total() + writes; total() < goal; {
		c.step()
	}
}

// check returns an error unless each Tenant's last reconcile saw its true children and grandchildren.
func (c *churn) check(direct, indirect *observer) error {
	children, grandchildren := map[*tenancyv1.Tenant][]string{}, map[*tenancyv1.Tenant][]string{}
	for _, current := range c.children {
		if current != nil {
			children[current.owner] = append(children[current.owner], string(current.UID))
		}
	}
	for _, current := range c.grandchildren {
		if current != nil && !current.parent.deleted {
			grandchildren[current.parent.owner] = append(grandchildren[current.parent.owner], string(current.UID))
		}
	}
	var errs []error
	for _, tenant := range c.tenants {
		errs = append(errs, direct.lastSaw(tenant, children[tenant]...), indirect.lastSaw(tenant, grandchildren[tenant]...))
	}
	return errors.Join(errs...)
}

// observeUIDs watches one relation alone, so that no other's events can hide a lost one.
func observeUIDs[C client.Object](t *testing.T, mgr manager.Manager, relation watches.Ownership[*tenancyv1.Tenant, C]) *observer {
	return observe(t, mgr, func(ctx context.Context, tenant *tenancyv1.Tenant) (uids []string, err error) {
		children, err := relation.List(ctx, mgr.GetClient(), tenant)
		for _, child := range children {
			uids = append(uids, string(child.GetUID()))
		}
		return uids, err
	}, relation.Source(mgr.GetCache()))
}

// goroutines returns the stacks by goroutine, but for those of connections, which all clients share.
func goroutines() map[string]string {
	dump := make([]byte, 1<<24)
	stacks := map[string]string{}
	for stack := range strings.SplitSeq(string(dump[:runtime.Stack(dump, true)]), "\n\n") {
		if !strings.Contains(stack, "(*ClientConn).readLoop") {
			stacks[strings.Fields(stack)[1]] = stack
		}
	}
	return stacks
}

// TestChurn is not parallel, because it counts goroutines.
func TestChurn(t *testing.T) {
	c := &churn{t: t, random: rand.New(rand.NewPCG(*seed, 0)), writes: map[string]int{}}
	for range 4 {
		namespace := env.Namespace(t)
		c.namespaces = append(c.namespaces, namespace)
		// Each namespace has the same names. There are many, so that few are woken twice between checks.
		for i := range 20 {
			c.tenants = append(c.tenants, create(t, &tenancyv1.Tenant{ObjectMeta: meta(namespace, fmt.Sprint("tenant-", i))}))
		}
	}

	before := goroutines()
	var breaker cluster.Breaker
	mgr := env.NewManager(t, breaker.Wrap(env.Config), manager.Options{})
	direct, indirect := observeUIDs(t, mgr, watches.TenantOwnsConfigMap()), observeUIDs(t, mgr, watches.TenantOwnsSecret())
	stop := cluster.Run(t, mgr)
	settle := func() { cluster.Eventually(t, func() error { return c.check(direct, indirect) }) }

	for range 3 {
		for range 12 {
			c.run(50)
			settle()
		}
		breaker.Break()
		c.run(70)
		if c.check(direct, indirect) == nil {
			t.Fatal("the broken watch hid nothing")
		}
		breaker.Restore()
		settle()
	}
	t.Logf("seed %d made the writes %v", *seed, c.writes)

	stop()
	cluster.Eventually(t, func() error {
		for id, stack := range goroutines() {
			if _, old := before[id]; !old {
				return fmt.Errorf("a goroutine outlives the manager:\n%s", stack)
			}
		}
		return nil
	})
}
