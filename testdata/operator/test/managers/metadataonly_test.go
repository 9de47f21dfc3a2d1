package managers

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	plantv1 "example.com/widget-operator/test/managers/api/v1"
	"example.com/widget-operator/test/managers/api/v1/watches"
)

// onlyObject returns the one object that a List found.
func onlyObject[T client.Object](objects []T, err error) (client.Object, error) {
	if err != nil {
		return nil, err
	}
	if len(objects) != 1 {
		return nil, fmt.Errorf("got %d objects, want 1", len(objects))
	}
	return objects[0], nil
}

func TestAChildListedAsMetadataCannotEraseItsData(t *testing.T) {
	t.Parallel()
	owns := watches.VaultOwnsSecret()
	together(t, map[string]func(*site, *plantv1.Vault) (client.Object, error){
		"List": func(s *site, vault *plantv1.Vault) (client.Object, error) {
			return onlyObject(owns.List(s.Context(), s.GetClient(), vault))
		},
		"ListByName": func(s *site, vault *plantv1.Vault) (client.Object, error) {
			return onlyObject(owns.ListByName(s.Context(), s.GetClient(), client.ObjectKeyFromObject(vault)))
		},
	}, func(t *testing.T, list func(*site, *plantv1.Vault) (client.Object, error)) {
		s := newSite(t, kube.Config)
		vault := create(t, &plantv1.Vault{ObjectMeta: s.meta("vault")})
		secret := &corev1.Secret{ObjectMeta: s.meta("child"), StringData: map[string]string{"password": "kept"}}
		must(t, owns.SetOwner(vault, secret))
		create(t, secret)
		byComplete(s, watches.VaultController(), noting(s, watches.Causes))
		s.run()
		s.reconciled.await(t, "vault reconciled")
		stored := func() *corev1.Secret {
			current := &corev1.Secret{}
			must(t, kube.Client.Get(t.Context(), client.ObjectKeyFromObject(secret), current))
			return current
		}

		child, err := list(s, vault)
		must(t, err)
		if _, isMetadata := child.(*metav1.PartialObjectMetadata); !isMetadata {
			t.Errorf("the child is a %T", child)
		}
		listed := child.DeepCopyObject().(client.Object)
		child.SetLabels(map[string]string{"by": "update"})
		err = s.GetClient().Update(t.Context(), child)
		if got := stored(); string(got.Data["password"]) != "kept" {
			t.Fatalf("Update returned %v, and left the data %q", err, got.Data)
		}

		child = listed.DeepCopyObject().(client.Object)
		child.SetLabels(map[string]string{"by": "patch"})
		must(t, s.GetClient().Patch(t.Context(), child, client.MergeFrom(listed)))
		if got := stored(); string(got.Data["password"]) != "kept" || got.Labels["by"] != "patch" {
			t.Errorf("Patch left the data %q and the labels %v", got.Data, got.Labels)
		}
	})
}

func TestATargetWatchedAsMetadataIsNeverOlderThanItsEvent(t *testing.T) {
	t.Parallel()
	labels := map[string]string{"app": "vault"}
	type relation struct {
		vault plantv1.Vault
		read  func(context.Context, client.Reader, *plantv1.Vault) ([]*corev1.Secret, error)
	}
	type reading struct {
		reader func(manager.Manager) client.Reader
		// cachesUnstructured is the option of the manager's client.
		cachesUnstructured bool
		// mayWatch allows an informer of whole Secrets.
		mayWatch bool
	}
	managersClient := func(mgr manager.Manager) client.Reader { return mgr.GetClient() }
	together(t, map[string]relation{
		"ref":     {plantv1.Vault{Secret: "tls"}, watches.VaultRefsSecret().Get},
		"selects": {plantv1.Vault{Selector: labels}, watches.VaultSelectsSecret().List},
	}, func(t *testing.T, relation relation) {
		together(t, map[string]reading{
			"the manager's client": {reader: managersClient},
			"the cache":            {reader: func(mgr manager.Manager) client.Reader { return mgr.GetCache() }, mayWatch: true},
			"a client that caches unstructured objects": {reader: managersClient, cachesUnstructured: true, mayWatch: true},
		}, func(t *testing.T, reading reading) {
			together(t, outermostSetups, func(t *testing.T, add setup) {
				late := &lag{resource: "secrets"}
				s := newSite(t, late.config(), func(_ *site, opts *manager.Options) {
					opts.Client.Cache = &client.CacheOptions{Unstructured: reading.cachesUnstructured}
				})
				// The Secret goes through these stages, which sort in their order. Each is in its data and in an annotation.
				const created, rotated, deleted, recreated = "1 created", "2 rotated", "3 deleted", "4 recreated"
				secretAt := func(stage string) *corev1.Secret {
					secret := &corev1.Secret{ObjectMeta: s.meta("tls"), Data: map[string][]byte{"stage": []byte(stage)}}
					secret.Labels, secret.Annotations = maps.Clone(labels), map[string]string{"stage": stage}
					return secret
				}
				vault := relation.vault.DeepCopy()
				vault.ObjectMeta = s.meta("vault")
				create(t, vault)
				key := client.ObjectKeyFromObject(create(t, secretAt(created)))

				add(s, watches.VaultController(), reconcile.Func(func(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
					metadata := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}}
					if err := s.GetCache().Get(ctx, key, metadata); client.IgnoreNotFound(err) != nil {
						return reconcile.Result{}, err
					}
					secrets, err := relation.read(ctx, reading.reader(s.Manager), vault)
					if err != nil {
						return reconcile.Result{}, err
					}
					watched, read := cmp.Or(metadata.Annotations["stage"], deleted), deleted
					for _, secret := range secrets {
						read = string(secret.Data["stage"])
					}
					if read < watched {
						s.reconciled.add(fmt.Sprintf("stale: %q after the event of %q", read, watched))
					}
					s.reconciled.add("read " + read)
					return reconcile.Result{}, nil
				}))
				s.run()
				s.reconciled.await(t, "read "+created)

				late.delayBy(400 * time.Millisecond)
				must(t, kube.Client.Update(t.Context(), secretAt(rotated)))
				s.reconciled.await(t, "read "+rotated)
				must(t, kube.Client.Delete(t.Context(), secretAt(deleted)))
				s.reconciled.await(t, "read "+deleted)
				create(t, secretAt(recreated))
				s.reconciled.await(t, "read "+recreated)

				s.reconciled.want(t, 0, "stale")
				if opened := late.watches.Load(); opened > 0 && !reading.mayWatch {
					t.Errorf("%d watches of whole Secrets were opened", opened)
				}
			})
		})
	})
}
