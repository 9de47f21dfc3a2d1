package e2e

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"example.com/widget-operator/test/cluster"
	relationsv1 "example.com/widget-operator/test/e2e/api/relations/v1"
	relations "example.com/widget-operator/test/e2e/api/relations/v1/watches"
)

// readApp reads all that an App depends on, and returns it as lines.
func readApp(ctx context.Context, reader client.Reader, key client.ObjectKey) (lines []string, _ error) {
	var app relationsv1.App
	if err := reader.Get(ctx, key, &app); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	if app.BackendNamespace != "" {
		var grants relationsv1.GrantList
		if err := reader.List(ctx, &grants, client.InNamespace(app.BackendNamespace), client.MatchingLabels(app.Labels)); err != nil {
			return nil, err
		}
		for _, grant := range grants.Items {
			lines = append(lines, "grant "+grant.Name+" from "+grant.From)
		}
		slices.Sort(lines)
		lines = append(lines, fmt.Sprint("grants: ", len(grants.Items)))
	}
	if app.Profile == "" {
		return lines, nil
	}
	var profile relationsv1.Profile
	if err := reader.Get(ctx, client.ObjectKey{Namespace: app.Namespace, Name: app.Profile}, &profile); err != nil {
		return lines, client.IgnoreNotFound(err)
	}
	var secret corev1.Secret
	if err := reader.Get(ctx, client.ObjectKey{Namespace: app.Namespace, Name: profile.Secret}, &secret); err != nil {
		return lines, client.IgnoreNotFound(err)
	}
	return append(lines, "password: "+string(secret.Data["password"])), nil
}

// startApps runs a controller that notes its causes, and what it read.
func startApps(t *testing.T, namespaces ...string) (_ *journal, stop func()) {
	return startAppsWith(t, relations.AppController(), namespaces...)
}

func startAppsWith(t *testing.T, apps *relations.Controller[*relationsv1.App], namespaces ...string) (_ *journal, stop func()) {
	mgr, seen := kube.NewManager(t, kube.Config, ctrl.Options{Cache: within(namespaces...)}), &journal{}
	reader := apps.Client(mgr.GetClient())
	must(t, apps.Complete(t.Context(), mgr, reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		lines, err := readApp(ctx, reader, request.NamespacedName)
		seen.add(request.Name, append(asLines(relations.Causes(ctx)), lines...)...)
		return reconcile.Result{}, err
	})))
	return seen, cluster.Run(t, mgr)
}

func passwordSecret(namespace, name, password string) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: named(namespace, name), Data: map[string][]byte{"password": []byte(password)}}
}

func setPassword(t testing.TB, secret *corev1.Secret, password string) {
	t.Helper()
	patch(t, secret, `{"stringData":{"password":"`+password+`"}}`)
}

// wantNoLine takes an object's lines, and fails if one holds a text.
func wantNoLine(t testing.TB, j *journal, name, text string) {
	t.Helper()
	for _, line := range j.take(name) {
		if strings.Contains(line, text) {
			t.Errorf("%s has the line %q", name, line)
		}
	}
}

func TestReadsFollowsASecondHop(t *testing.T) {
	t.Parallel()
	namespace := kube.Namespace(t)
	first, second := create(t, passwordSecret(namespace, "first", "a1")), create(t, passwordSecret(namespace, "second", "b1"))
	profile := create(t, &relationsv1.Profile{ObjectMeta: named(namespace, "profile"), Secret: "first"})
	create(t, &relationsv1.App{ObjectMeta: named(namespace, "app"), Profile: "profile"})
	seen, stop := startApps(t, namespace)
	seen.await(t, "app", "password: a1")

	setPassword(t, first, "a2")
	seen.await(t, "app", "password: a2")
	seen.await(t, "app", "update Secret "+namespace+"/first (data)")

	patch(t, profile, `{"secret":"second"}`)
	seen.await(t, "app", "password: b1")
	// The reconcile that this causes starts after the last one has replaced the subscriptions.
	setPassword(t, second, "b2")
	seen.await(t, "app", "password: b2")
	seen.await(t, "app", "update Secret "+namespace+"/second (data)")
	seen.take("app")

	setPassword(t, first, "a3")
	patch(t, second, `{"metadata":{"labels":{"not":"watched"}}}`)
	remove(t, second)
	seen.await(t, "app", "delete Secret "+namespace+"/second")
	wantNoLine(t, seen, "app", "update Secret")

	// A new process learns what was read from the start-up list.
	stop()
	second = create(t, passwordSecret(namespace, "second", "b3"))
	seen, _ = startApps(t, namespace)
	seen.await(t, "app", "password: b3")
	setPassword(t, second, "b4")
	seen.await(t, "app", "password: b4")
}

func TestReadsWakesAnAppWhenAGrantAppearsWhereItListed(t *testing.T) {
	t.Parallel()
	namespace, backend := kube.Namespace(t), kube.Namespace(t)
	seen, _ := startApps(t, namespace, backend)
	create(t, &relationsv1.App{ObjectMeta: named(namespace, "route"), BackendNamespace: backend})
	create(t, &relationsv1.App{ObjectMeta: named(namespace, "local"), BackendNamespace: namespace})
	seen.await(t, "route", "grants: 0")
	seen.await(t, "local", "grants: 0")

	create(t, &relationsv1.Grant{ObjectMeta: named(namespace, "elsewhere")})
	seen.await(t, "local", "grants: 1")
	grant := create(t, &relationsv1.Grant{ObjectMeta: named(backend, "grant"), From: namespace})
	seen.await(t, "route", "grants: 1")
	seen.await(t, "route", "create Grant "+backend+"/grant")
	wantNoLine(t, seen, "route", "elsewhere")

	remove(t, grant)
	seen.await(t, "route", "grants: 0")
}

func TestReadsWakesAClusterIssuerWhenItsSecretAppears(t *testing.T) {
	t.Parallel()
	namespace := kube.Namespace(t)
	mgr, issuers := kube.NewManager(t, kube.Config, ctrl.Options{Cache: within(namespace)}), relations.ClusterIssuerController()
	live := issuers.Reader(mgr.GetAPIReader())
	var seen journal
	must(t, issuers.Complete(t.Context(), mgr, reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		// This read comes first, so it happens for a deleted issuer too.
		var secret corev1.Secret
		err := live.Get(ctx, client.ObjectKey{Namespace: namespace, Name: "ca"}, &secret)
		seen.add(request.Name, append(asLines(relations.Causes(ctx)), "password: "+string(secret.Data["password"])+".")...)
		return reconcile.Result{}, client.IgnoreNotFound(err)
	})))
	cluster.Run(t, mgr)

	issuer := create(t, &relationsv1.ClusterIssuer{ObjectMeta: named("", namespace)})
	seen.await(t, issuer.Name, "password: .")
	secret := create(t, passwordSecret(namespace, "ca", "1"))
	seen.await(t, issuer.Name, "password: 1.")
	seen.await(t, issuer.Name, "create Secret")

	// The predicate drops this deletion, so no reconcile ends the subscription.
	remove(t, issuer)
	later := create(t, &relationsv1.ClusterIssuer{ObjectMeta: named("", namespace+"-later")})
	seen.await(t, later.Name, "password: 1.")
	for _, password := range []string{"2", "3"} {
		setPassword(t, secret, password)
		seen.await(t, later.Name, "password: "+password)
	}
	wantNoLine(t, &seen, issuer.Name, "update Secret")
}

func TestReadsRefusesToStartIfItWouldLoseEvents(t *testing.T) {
	t.Parallel()
	for want, setup := range map[string]func(context.Context, ctrl.Manager) error{
		"give Reconcile a client from the controller's Client or Reader": func(ctx context.Context, mgr ctrl.Manager) error {
			return relations.AppController().Complete(ctx, mgr, &journal{})
		},
		"wrap the reconciler in the controller's WithCauses": func(_ context.Context, mgr ctrl.Manager) error {
			apps := relations.AppController()
			apps.Client(mgr.GetClient())
			builder := ctrl.NewControllerManagedBy(mgr).For(&relationsv1.App{})
			for _, source := range apps.Sources(mgr.GetCache()) {
				builder.WatchesRawSource(source)
			}
			return builder.Complete(&journal{})
		},
		"call only one of Complete, Builder and Sources": func(ctx context.Context, mgr ctrl.Manager) error {
			apps := relations.AppController()
			apps.Client(mgr.GetClient())
			defer apps.Sources(mgr.GetCache())
			return apps.Complete(ctx, mgr, &journal{})
		},
		"use the controller's Complete, Builder or Sources": func(_ context.Context, mgr ctrl.Manager) error {
			return ctrl.NewControllerManagedBy(mgr).For(&relationsv1.App{}).WatchesRawSource(relations.AppReadsSecret().Source(mgr.GetCache())).Complete(&journal{})
		},
	} {
		mgr := kube.NewManager(t, kube.Config, ctrl.Options{Cache: within(kube.Namespace(t))})
		must(t, setup(t.Context(), mgr))
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		if err := mgr.Start(ctx); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one that says %q", err, want)
		}
		cancel()
	}
}
