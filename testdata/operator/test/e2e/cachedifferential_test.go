package e2e

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/widget-operator/api/v1/watches"
	"example.com/widget-operator/test/cluster"
	unlabelled "example.com/widget-operator/test/narrowed/unlabelled/watches"
	narrowed "example.com/widget-operator/test/narrowed/watches"
)

// variant is one way to set up both managers of a differential test.
type variant struct {
	plan    func(*ctrl.Options) error
	options func(s *narrowedSite, options *cache.Options)
	// indexAt is the round before which the user adds a field index. With 0, that is before the manager starts.
	indexAt int
}

const (
	rounds, breakAt, restartAt, never = 8, 3, 6, 99
	objectNames, ownerNames           = 4, 3
)

// TestThePlanChangesNoAnswerAndLosesNoRequest gives the same random writes to a manager with the plan and to one without.
func TestThePlanChangesNoAnswerAndLosesNoRequest(t *testing.T) {
	t.Parallel()
	shown, err := labels.Parse("hidden!=yes")
	must(t, err)
	selective := func(s *narrowedSite, options *cache.Options) {
		options.DefaultLabelSelector, options.DefaultTransform = shown, cache.TransformStripManagedFields()
		options.ByObject = map[client.Object]cache.ByObject{&corev1.ConfigMap{}: {
			Transform:  redact,
			Namespaces: map[string]cache.Config{s.namespace: {}, s.other: {FieldSelector: fields.OneTermNotEqualSelector("metadata.name", "object-0")}},
		}}
	}
	for name, v := range map[string]variant{
		"defaults":                 {narrowed.ManagerCache().Apply, nil, never},
		"selectors and transforms": {narrowed.ManagerCache().StoreLimit(8 << 10).Apply, selective, never},
		"no label, and except":     {unlabelled.ManagerCache().Apply, selective, never},
		"an index":                 {narrowed.ManagerCache().Apply, selective, 0},
		"a late index":             {narrowed.ManagerCache().Apply, nil, breakAt},
		"two plans": {func(options *ctrl.Options) error {
			return errors.Join(watches.ManagerCache().Apply(options), narrowed.ManagerCache().Apply(options))
		}, selective, never},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var seed [32]byte
			copy(seed[:], name+*cacheSeed)
			newDifferential(t, v, rand.New(rand.NewChaCha8(seed))).run()
		})
	}
}

var cacheSeed = flag.String("cache-seed", "", "varies the writes of the cache plan's differential test")

// redact changes the labels of every form, and the data of one.
func redact(in any) (any, error) {
	if configMap, ok := in.(*corev1.ConfigMap); ok {
		delete(configMap.Data, "bulk")
	}
	if obj, ok := in.(client.Object); ok && strings.HasSuffix(obj.GetName(), "1") {
		obj.SetLabels(labels.Merge(obj.GetLabels(), labels.Set{"colour": "red"}))
	}
	return in, nil
}

func valueOf(obj client.Object) []string {
	return []string{obj.(*corev1.ConfigMap).Data["value"]}
}

func colourOf(obj client.Object) []string {
	return []string{obj.GetLabels()["colour"]}
}

type differential struct {
	*narrowedSite
	variant
	random *rand.Rand
	owners []*corev1.ServiceAccount
	// sides holds the manager without the plan, and the one with it.
	sides           [2]*narrowedSite
	woken           [2]*journal
	marks, compared int
}

func newDifferential(t *testing.T, v variant, random *rand.Rand) *differential {
	d := &differential{narrowedSite: newNarrowedSite(t), variant: v, random: random}
	for n, namespace := range d.namespaces() {
		for i := range ownerNames {
			d.owners = append(d.owners, create(t, &corev1.ServiceAccount{
				ObjectMeta: named(namespace, fmt.Sprintf("owner-%d-%d", n, i)), ImagePullSecrets: []corev1.LocalObjectReference{{Name: fmt.Sprint("object-", i)}},
			}))
		}
		for mark := range 2 * rounds {
			create(t, &corev1.ServiceAccount{
				ObjectMeta: named(namespace, fmt.Sprint(namespace, "-names-", mark)), ImagePullSecrets: []corev1.LocalObjectReference{{Name: fmt.Sprint("mark-", mark)}},
			})
		}
	}
	return d
}

func (d *differential) namespaces() []string {
	return []string{d.namespace, d.other}
}

func (d *differential) run() {
	d.write(30)
	d.start(0)
	for round := 1; round <= rounds; round++ {
		switch round {
		case breakAt:
			d.eachSide(func(s *narrowedSite) { s.breaker.Break() })
			d.write(20)
			d.eachSide(func(s *narrowedSite) { s.breaker.Restore() })
		case restartAt:
			d.eachSide(func(s *narrowedSite) { s.stop() })
			d.write(20)
			d.start(round)
		default:
			d.write(6)
		}
		if round == d.indexAt {
			d.eachSide(d.addIndex)
		}
		d.compareRequests()
		cluster.Eventually(d, func() error {
			if diff := cmp.Diff(d.answers(d.sides[0]), d.answers(d.sides[1])); diff != "" {
				return fmt.Errorf("round %d (-without +with the plan):\n%s", round, diff)
			}
			return nil
		})
	}
	if d.compared < rounds {
		d.Errorf("the writes woke only %d owners", d.compared)
	}
}

func (d *differential) eachSide(do func(*narrowedSite)) {
	do(d.sides[0])
	do(d.sides[1])
}

func (d *differential) addIndex(s *narrowedSite) {
	must(d, s.mgr.GetFieldIndexer().IndexField(d.Context(), &corev1.ConfigMap{}, "value", valueOf))
}

func (d *differential) start(round int) {
	for i, plan := range []func(*ctrl.Options) error{func(*ctrl.Options) error { return nil }, d.variant.plan} {
		s := d.again()
		if s.plan = plan; d.variant.options != nil {
			d.variant.options(s, &s.options.Cache)
		}
		if s.build(); d.indexAt <= round {
			d.addIndex(s)
		}
		must(d, s.mgr.GetFieldIndexer().IndexField(d.Context(), formsOf("ConfigMap")[1].object, "colour", colourOf))
		d.sides[i], d.woken[i] = s, s.follow(narrowed.ServiceAccountRefsSecret(), narrowed.ServiceAccountOwnsSecret(), narrowed.ServiceAccountOwnsConfigMap())
	}
}

// write creates, changes and deletes objects at random.
func (d *differential) write(count int) {
	for range count {
		n := d.random.IntN(2)
		key := named(d.namespaces()[n], fmt.Sprint("object-", d.random.IntN(objectNames)))
		obj := []client.Object{&corev1.ConfigMap{ObjectMeta: key}, &corev1.Secret{ObjectMeta: key}}[d.random.IntN(2)]
		err := kube.Client.Get(d.Context(), client.ObjectKeyFromObject(obj), obj)
		must(d, client.IgnoreNotFound(err))
		switch {
		case err != nil:
			for range 4 {
				d.change(obj, n)
			}
			create(d, obj)
		case d.random.IntN(6) == 0:
			remove(d, obj)
		default:
			d.change(obj, n)
			must(d, kube.Client.Update(d.Context(), obj))
		}
	}
}

func (d *differential) change(obj client.Object, namespace int) {
	pick := func(values ...string) string { return values[d.random.IntN(len(values))] }
	label := func(key, value string) { obj.SetLabels(labels.Merge(obj.GetLabels(), labels.Set{key: value})) }
	configMap, isConfigMap := obj.(*corev1.ConfigMap)
	switch choice := d.random.IntN(9); {
	case choice < 2 && isConfigMap:
		configMap.Data = map[string]string{"value": pick("0", "1", "2"), "bulk": pick("x", "y")}
	case choice < 2:
		obj.(*corev1.Secret).Data = map[string][]byte{"value": []byte(pick("0", "1", "2"))}
	case choice < 4:
		label(cacheLabelKey, pick("widget-operator", "widget-operator", "Helm"))
	case choice == 4:
		label("colour", pick("red", "blue"))
	case choice == 5:
		label("hidden", pick("yes", "no", "no"))
	case choice == 6:
		obj.SetAnnotations(map[string]string{"note": pick("a", "b")})
	default:
		obj.SetOwnerReferences(nil)
		must(d, ctrl.SetControllerReference(d.owners[namespace*ownerNames+d.random.IntN(ownerNames)], obj, kube.Scheme))
	}
}

// settle returns once each watch has delivered all earlier writes. It creates marks, for which each
// relation wakes a name of its own. The first marks may be a part of a new list, in any order.
func (d *differential) settle() {
	for range 2 {
		var names []string
		for _, namespace := range d.namespaces() {
			names = append(names, fmt.Sprint(namespace, "-names-", d.marks))
			for kind, mark := range map[string]client.Object{"secret": &corev1.Secret{}, "config": &corev1.ConfigMap{}} {
				owner := &corev1.ServiceAccount{ObjectMeta: named(namespace, fmt.Sprint(namespace, "-owns-", kind, d.marks))}
				owner.UID, names = "mark", append(names, owner.Name)
				mark.SetNamespace(namespace)
				mark.SetName(fmt.Sprint("mark-", d.marks))
				must(d, ctrl.SetControllerReference(owner, mark, kube.Scheme))
				defer remove(d, create(d, mark))
			}
		}
		d.marks++
		for _, name := range names {
			d.woken[0].await(d, name, "")
			d.woken[1].await(d, name, "")
		}
	}
}

func (d *differential) compareRequests() {
	d.settle()
	for _, owner := range d.owners {
		if d.woken[0].take(owner.Name) != nil {
			d.compared++
			d.woken[1].await(d, owner.Name, "")
		}
		d.woken[1].take(owner.Name)
	}
}

type readForm struct {
	object client.Object
	list   client.ObjectList
}

// formsOf returns a kind in its typed, metadata and unstructured form.
func formsOf(kind string) []readForm {
	gvk, listGVK := corev1.SchemeGroupVersion.WithKind(kind), corev1.SchemeGroupVersion.WithKind(kind+"List")
	typed, _ := kube.Scheme.New(gvk)
	typedList, _ := kube.Scheme.New(listGVK)
	forms := []readForm{
		{typed.(client.Object), typedList.(client.ObjectList)},
		{&metav1.PartialObjectMetadata{}, &metav1.PartialObjectMetadataList{}},
		{&unstructured.Unstructured{}, &unstructured.UnstructuredList{}},
	}
	for _, form := range forms[1:] {
		form.object.GetObjectKind().SetGroupVersionKind(gvk)
		form.list.GetObjectKind().SetGroupVersionKind(listGVK)
	}
	return forms
}

// answers returns the result of each of many reads. Nothing watches ServiceAccounts in two of their forms.
func (d *differential) answers(s *narrowedSite) map[string][]string {
	answers, reader := map[string][]string{}, s.mgr.GetCache()
	for _, kind := range []string{"ConfigMap", "Secret", "ServiceAccount"} {
		for _, form := range formsOf(kind) {
			keys := []client.ObjectKey{{Namespace: "default", Name: "outside"}, {Namespace: d.namespace, Name: "owner"}, {Name: "object-0"}}
			for i := 0; i < 2*objectNames && kind != "ServiceAccount"; i++ {
				keys = append(keys, client.ObjectKey{Namespace: d.namespaces()[i%2], Name: fmt.Sprint("object-", i/2)})
			}
			for _, key := range keys {
				obj := form.object.DeepCopyObject().(client.Object)
				answers[fmt.Sprintf("Get %s %T %s", kind, obj, key)] = describe(reader.Get(d.Context(), key, obj), obj)
			}
			for name, opts := range map[string][]client.ListOption{
				"all":           nil,
				"in":            {client.InNamespace(d.other)},
				"outside":       {client.InNamespace("default")},
				"red":           {client.MatchingLabels{"colour": "red"}},
				"labelled":      {client.MatchingLabels(narrowed.ManagerCache().Labels()), client.InNamespace(d.namespace)},
				"by value":      {client.MatchingFields{"value": "1"}},
				"by colour":     {client.MatchingFields{"colour": "red"}, client.InNamespace(d.namespace)},
				"limit":         {client.Limit(2)},
				"not by colour": {client.MatchingFieldsSelector{Selector: fields.OneTermNotEqualSelector("colour", "red")}},
			} {
				list := form.list.DeepCopyObject().(client.ObjectList)
				err := reader.List(d.Context(), list, opts...)
				items, _ := apimeta.ExtractList(list)
				lines := describe(err, items...)
				if name == "limit" {
					lines = []string{fmt.Sprint(len(lines), err)}
				}
				answers[fmt.Sprintf("List %s %T %s", kind, list, name)] = lines
			}
		}
	}
	for _, owner := range d.owners {
		children, err := narrowed.ServiceAccountOwnsConfigMap().List(d.Context(), s.client, owner)
		answers["children of "+owner.Name] = describe(err, children...)
		secrets, err := narrowed.ServiceAccountRefsSecret().Get(d.Context(), reader, owner)
		for _, secret := range secrets {
			secret.TypeMeta = metav1.TypeMeta{}
		}
		answers["Secrets of "+owner.Name] = describe(err, secrets...)
	}
	return answers
}

// describe spells a read's result. Metadata is compared without the managedFields that the plan drops.
func describe[O runtime.Object](err error, objects ...O) (lines []string) {
	if err != nil {
		text := strings.ToLower(err.Error())
		return []string{fmt.Sprint("error: ", apierrors.ReasonForError(err), strings.Contains(text, "unknown namespace"))}
	}
	for _, obj := range objects {
		if partial, ok := runtime.Object(obj).(*metav1.PartialObjectMetadata); ok {
			partial.ManagedFields = nil
		}
		text, err := json.Marshal(obj)
		lines = append(lines, fmt.Sprint(string(text), err))
	}
	slices.Sort(lines)
	return lines
}
