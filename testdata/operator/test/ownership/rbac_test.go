package ownership

import (
	"errors"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	tenancyv1 "example.com/widget-operator/test/ownership/api/v1"
	"example.com/widget-operator/test/ownership/api/v1/watches"
)

// right is one verb on one resource.
type right struct {
	verb, resource string
}

func clientWith(t *testing.T, rights []right) client.Client {
	t.Helper()
	var rules []rbacv1.PolicyRule
	for _, r := range rights {
		rules = append(rules, rbacv1.PolicyRule{APIGroups: []string{"*"}, Resources: []string{r.resource}, Verbs: []string{r.verb}})
	}
	user, err := client.New(env.User(t, rules...), client.Options{Scheme: env.Scheme, Mapper: env.Client.RESTMapper()})
	must(t, err)
	return user
}

// TestTheDocumentedRightsAreExact holds the RBAC section of docs/ownership.md
// to the API server: the rights are enough, and none can be left out.
func TestTheDocumentedRightsAreExact(t *testing.T) {
	t.Parallel()
	relation := watches.TenantOwnsConfigMap()
	releaseIn := func(t *testing.T, user client.Client, tenant *tenancyv1.Tenant, namespace string) error {
		createOwned(t, relation, tenant, &corev1.ConfigMap{ObjectMeta: meta(namespace, "child")})
		return relation.Release(t.Context(), user, user, tenant)
	}
	for name, operation := range map[string]struct {
		rights []right
		do     func(*testing.T, client.Client, *tenancyv1.Tenant) error
	}{
		"Cleanup": {
			[]right{{"get", "tenants"}, {"list", "configmaps"}, {"delete", "configmaps"}, {"patch", "configmaps"}},
			func(t *testing.T, user client.Client, tenant *tenancyv1.Tenant) error {
				far := env.Namespace(t)
				plain := createOwned(t, relation, tenant, &corev1.ConfigMap{ObjectMeta: meta(far, "plain")})
				other := create(t, &corev1.Secret{ObjectMeta: meta(far, "other-owner")})
				shared := &corev1.ConfigMap{ObjectMeta: meta(far, "shared")}
				shared.OwnerReferences = []metav1.OwnerReference{{APIVersion: "v1", Kind: "Secret", Name: other.Name, UID: other.UID}}
				createOwned(t, relation, tenant, shared)
				terminate(t, tenant)
				done, err := relation.Cleanup(t.Context(), user, user, tenant)
				if err == nil && !done {
					return errors.New("not done")
				} else if err == nil {
					wantGone(t, plain)
				}
				return err
			},
		},
		"Release of a record": {
			[]right{{"list", "configmaps"}, {"patch", "configmaps"}},
			func(t *testing.T, user client.Client, tenant *tenancyv1.Tenant) error {
				return releaseIn(t, user, tenant, env.Namespace(t))
			},
		},
		"Release of an ownerReference": {
			[]right{{"list", "configmaps"}, {"patch", "configmaps"}, {"delete", "configmaps"}},
			func(t *testing.T, user client.Client, tenant *tenancyv1.Tenant) error {
				return releaseIn(t, user, tenant, tenant.Namespace)
			},
		},
		"a new child with a controller": {
			[]right{{"create", "configmaps"}, {"update", "tenants/finalizers"}},
			func(t *testing.T, user client.Client, tenant *tenancyv1.Tenant) error {
				child := &corev1.ConfigMap{ObjectMeta: meta(tenant.Namespace, "child")}
				must(t, relation.SetOwner(tenant, child))
				return user.Create(t.Context(), child)
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			must(t, operation.do(t, clientWith(t, operation.rights), newTenant(t)))
			for i, missing := range operation.rights {
				user := clientWith(t, slices.Delete(slices.Clone(operation.rights), i, i+1))
				if err := operation.do(t, user, newTenant(t)); !apierrors.IsForbidden(err) {
					t.Errorf("without %v: got %v, want Forbidden", missing, err)
				}
			}
		})
	}
}
