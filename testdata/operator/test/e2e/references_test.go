package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"

	"example.com/widget-operator/test/cluster"
	sitev1 "example.com/widget-operator/test/e2e/api/references/v1"
	sitewatches "example.com/widget-operator/test/e2e/api/references/v1/watches"
)

// siteOperator is a controller of Sites that only notes its causes.
type siteOperator struct {
	*testing.T
	here, there string
	seen        journal
	flush       *corev1.Secret
	flushes     int
}

func startSiteOperator(t *testing.T) *siteOperator {
	o := &siteOperator{T: t, here: kube.Namespace(t), there: kube.Namespace(t)}
	mgr := kube.NewManager(t, kube.Config, ctrl.Options{Cache: within(o.here, o.there)})
	must(t, sitewatches.SiteController().Complete(t.Context(), mgr, noteCauses(&o.seen, sitewatches.Causes)))
	cluster.Run(t, mgr)
	o.flush = create(t, &corev1.Secret{ObjectMeta: named(o.here, "flush")})
	o.add(&sitev1.Site{ObjectMeta: named(o.here, "flush"), Spec: sitev1.SiteSpec{TLS: &sitev1.TLS{SecretName: "flush"}}})
	return o
}

// add creates a Site, and waits until the controller has dealt with it.
func (o *siteOperator) add(site *sitev1.Site) *sitev1.Site {
	o.Helper()
	o.seen.await(o, create(o, site).Name, "create Site")
	o.seen.take(site.Name)
	return site
}

// change patches a Site's spec or status, and waits for the reconcile.
func (o *siteOperator) change(site *sitev1.Site, apply func()) {
	o.Helper()
	apply()
	o.seen.await(o, site.Name, "update Site")
	o.seen.take(site.Name)
}

// wokenBy creates Secrets in the Sites' namespace and deletes them again, and returns the names of those that woke a Site.
func (o *siteOperator) wokenBy(site *sitev1.Site, secrets ...string) (names []string) {
	o.Helper()
	for _, name := range secrets {
		remove(o, create(o, &corev1.Secret{ObjectMeta: named(o.here, name)}))
	}
	o.flushes++
	o.seen.take("flush")
	patch(o, o.flush, fmt.Sprintf(`{"stringData":{"step":"%d"}}`, o.flushes))
	o.seen.await(o, "flush", "update Secret")
	for _, cause := range o.seen.take(site.Name) {
		if name, ok := strings.CutPrefix(cause, "create Secret "+o.here+"/"); ok {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func TestAVolumeNamesItsSecret(t *testing.T) {
	t.Parallel()
	o := startSiteOperator(t)
	site := o.add(&sitev1.Site{ObjectMeta: named(o.here, "web"), Spec: sitev1.SiteSpec{Volumes: []corev1.Volume{
		{Name: "mount", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: "db"}}},
	}}})
	wantEqual(t, "Secrets that woke it", o.wokenBy(site, "mount", "db"), []string{"db"})
}

func TestAnAnnotationNamesASecretInAnotherNamespace(t *testing.T) {
	t.Parallel()
	o := startSiteOperator(t)
	site := &sitev1.Site{ObjectMeta: named(o.here, "web")}
	site.Annotations = map[string]string{sitev1.CAAnnotation: o.there + "/ca"}
	wantEqual(t, "Secrets of its own namespace that woke it", o.wokenBy(o.add(site), "ca"), nil)
	create(t, &corev1.Secret{ObjectMeta: named(o.there, "ca")})
	o.seen.await(t, "web", "create Secret "+o.there+"/ca")
}

func TestAnyGroupGoesByTheKind(t *testing.T) {
	t.Parallel()
	o := startSiteOperator(t)
	for name, kind := range map[string]string{"git": "GitRepository", "bucket": "Bucket"} {
		o.add(&sitev1.Site{ObjectMeta: named(o.here, name), Spec: sitev1.SiteSpec{Source: &sitev1.SourceReference{APIVersion: "v1", Kind: kind, Name: "pages"}}})
	}
	repository := create(t, &sitev1.GitRepository{ObjectMeta: named(o.here, "pages")})
	o.seen.await(t, "git", "create GitRepository "+o.here+"/pages")
	remove(t, repository)
	o.seen.await(t, "git", "delete GitRepository")
	wantEqual(t, "causes of a Site with another kind of source", o.seen.take("bucket"), nil)
}

func TestAnEmptyNameMeansTheSitesOwn(t *testing.T) {
	t.Parallel()
	o := startSiteOperator(t)
	site := o.add(&sitev1.Site{ObjectMeta: named(o.here, "web")})
	wantEqual(t, "without TLS", o.wokenBy(site, "web", "cert"), nil)
	o.change(site, func() { patch(t, site, `{"spec":{"tls":{}}}`) })
	wantEqual(t, "with an empty name", o.wokenBy(site, "web", "cert"), []string{"web"})
	o.change(site, func() { patch(t, site, `{"spec":{"tls":{"secretName":"cert"}}}`) })
	wantEqual(t, "with a name", o.wokenBy(site, "web", "cert"), []string{"cert"})
}

func TestAStatusWriteThatFlipsWhenIsReconciled(t *testing.T) {
	t.Parallel()
	o := startSiteOperator(t)
	site := o.add(&sitev1.Site{ObjectMeta: named(o.here, "web"), Spec: sitev1.SiteSpec{Token: "token"}})
	wantEqual(t, "before it is published", o.wokenBy(site, "token"), nil)
	o.change(site, func() { patchStatus(t, site, `{"published":true}`) })
	wantEqual(t, "once it is published", o.wokenBy(site, "token"), []string{"token"})
}
