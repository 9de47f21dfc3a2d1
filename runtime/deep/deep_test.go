package deep_test

import (
	"fmt"
	"math/rand"
	"reflect"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/predicategen/predicate-gen/runtime/deep"
	"github.com/predicategen/predicate-gen/runtime/shape"
)

func ExampleEqual() {
	a := corev1.PodSpec{Overhead: corev1.ResourceList{"memory": resource.MustParse("1Gi")}}
	b := corev1.PodSpec{Overhead: corev1.ResourceList{"memory": resource.MustParse("1024Mi")}, Volumes: []corev1.Volume{}}
	fmt.Println(deep.Equal(&a, &b))
	b.NodeName = "node-1"
	fmt.Println(deep.Equal(&a, &b))
	// Output:
	// true
	// false
}

// fill gives a value random content. Of the pointers, lists and maps in it, about the given share is set.
func fill(value reflect.Value, random *rand.Rand, share float64) {
	switch leaf := value.Addr().Interface().(type) {
	case *resource.Quantity:
		*leaf = resource.MustParse(fmt.Sprint(random.Intn(9), "Mi"))
		return
	case *time.Time:
		*leaf = time.Unix(random.Int63n(1e9), 0)
		return
	}
	switch kind := value.Kind(); {
	case kind == reflect.String:
		value.SetString("abc"[random.Intn(4):])
	case kind == reflect.Bool:
		value.SetBool(random.Intn(2) == 0)
	case value.CanInt():
		value.SetInt(random.Int63n(3))
	case value.CanUint():
		value.SetUint(uint64(random.Intn(3)))
	case kind == reflect.Struct:
		for _, field := range shape.APIFields(value.Type()) {
			fill(value.FieldByIndex(field.Index), random, share)
		}
	case random.Float64() > share:
	case kind == reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fill(value.Elem(), random, share)
	case kind == reflect.Slice:
		length := 1
		if share < 0.5 { // The test takes time in the square of a value's size.
			length += random.Intn(3)
		}
		value.Set(reflect.MakeSlice(value.Type(), length, length))
		for i := range length {
			fill(value.Index(i), random, share)
		}
	case kind == reflect.Map:
		key, item := reflect.New(value.Type().Key()).Elem(), reflect.New(value.Type().Elem()).Elem()
		fill(key, random, share)
		fill(item, random, share)
		value.Set(reflect.MakeMap(value.Type()))
		value.SetMapIndex(key, item)
	}
}

// eachEdit makes one small edit after another, calls check while it is in place, and undoes it. Some edits change only the spelling.
func eachEdit(value reflect.Value, path string, check func(path string)) {
	try := func(edited any) {
		was := reflect.New(value.Type()).Elem()
		was.Set(value)
		value.Set(reflect.ValueOf(edited).Convert(value.Type()))
		check(fmt.Sprintf("%s = %.40v", path, edited))
		value.Set(was)
	}
	switch leaf := value.Interface().(type) {
	case resource.Quantity:
		try(*resource.NewQuantity(leaf.Value(), resource.DecimalSI))
		try(*resource.NewQuantity(leaf.Value()+1, resource.BinarySI))
		return
	case time.Time:
		try(leaf.In(time.FixedZone("east", 3600)))
		try(leaf.Add(time.Second))
		return
	}
	switch kind := value.Kind(); {
	case kind == reflect.String:
		try(value.String() + "x")
	case kind == reflect.Bool:
		try(!value.Bool())
	case value.CanInt():
		try(value.Int() + 1)
		try(value.Int() + 1<<(value.Type().Bits()-2))
	case value.CanUint():
		try(value.Uint() + 1)
	case kind == reflect.Struct:
		for _, field := range shape.APIFields(value.Type()) {
			eachEdit(value.FieldByIndex(field.Index), path+"."+field.Name, check)
		}
	case kind == reflect.Pointer && value.IsNil():
		try(reflect.New(value.Type().Elem()).Interface())
	case kind == reflect.Pointer:
		try(reflect.Zero(value.Type()).Interface())
		eachEdit(value.Elem(), path, check)
	case kind == reflect.Slice:
		try(reflect.MakeSlice(value.Type(), 0, 0).Interface())
		try(reflect.Append(value, reflect.Zero(value.Type().Elem())).Interface())
		for i := range value.Len() {
			eachEdit(value.Index(i), fmt.Sprintf("%s[%d]", path, i), check)
		}
	case kind == reflect.Map:
		try(reflect.MakeMap(value.Type()).Interface())
		for _, key := range value.MapKeys() {
			was, item := value.MapIndex(key), reflect.New(value.Type().Elem()).Elem()
			item.Set(was)
			eachEdit(item, path+"[]", func(path string) {
				value.SetMapIndex(key, item)
				check(path)
			})
			value.SetMapIndex(key, was)
		}
	}
}

func agreesWithSemantic[T any](t *testing.T) {
	t.Parallel()
	verdicts := map[bool]int{}
	for seed, share := range []float64{0, 0.3, 0.45, 1} {
		var a, b T
		fill(reflect.ValueOf(&a).Elem(), rand.New(rand.NewSource(int64(seed))), share)
		fill(reflect.ValueOf(&b).Elem(), rand.New(rand.NewSource(int64(seed))), share)
		if !deep.Equal(&a, &b) {
			t.Fatalf("seed %d: two equal values differ", seed)
		}
		eachEdit(reflect.ValueOf(&b).Elem(), "", func(edit string) {
			want := equality.Semantic.DeepEqual(&a, &b)
			if verdicts[want]++; deep.Equal(&a, &b) != want || deep.Equal(&b, &a) != want {
				t.Fatalf("seed %d, %s: want %t", seed, edit, want)
			}
		})
	}
	if verdicts[true] == 0 || verdicts[false] < 50 {
		t.Errorf("the edits gave %v", verdicts)
	}
}

func TestEqualAgreesWithSemanticDeepEqual(t *testing.T) {
	t.Run("Pod", agreesWithSemantic[corev1.Pod])
	t.Run("Service", agreesWithSemantic[corev1.Service])
	t.Run("Node", agreesWithSemantic[corev1.Node])
	t.Run("Ingress", agreesWithSemantic[networkingv1.Ingress])
	t.Run("HorizontalPodAutoscaler", agreesWithSemantic[autoscalingv2.HorizontalPodAutoscaler])
	t.Run("StatefulSetStatus", agreesWithSemantic[appsv1.StatefulSetStatus])
	t.Run("JobStatus", agreesWithSemantic[batchv1.JobStatus])
}

func TestEqualAllocatesNothing(t *testing.T) {
	var a corev1.Pod
	fill(reflect.ValueOf(&a).Elem(), rand.New(rand.NewSource(1)), 1)
	b := a.DeepCopy()
	if allocations := testing.AllocsPerRun(10, func() {
		if !deep.Equal(&a, b) {
			t.Fatal("a copy differs")
		}
	}); allocations > 0 {
		t.Errorf("got %v allocations", allocations)
	}
}

// tree has a field of each form that has no rule of its own, and contains itself.
type tree struct {
	Small    int16
	Number   float64
	Array    [2]string
	Any      any
	Lists    map[string][]string
	Since    metav1.Duration
	Children []tree
}

func TestOtherFormsLoseNoChange(t *testing.T) {
	for _, changed := range []tree{{Small: 256}, {Number: 1}, {Array: [2]string{1: "a"}}, {Any: 0}, {Lists: map[string][]string{"a": nil}}, {Since: metav1.Duration{Duration: 1 << 40}}} {
		a, b := tree{Children: []tree{{}, {}}}, tree{Children: []tree{{}, changed}}
		if deep.Equal(&a, &b) || !deep.Equal(&b, &tree{Children: []tree{{}, changed}}) {
			t.Errorf("%+v is misjudged", changed)
		}
	}
}

func TestEveryByteOfATextCounts(t *testing.T) {
	for length := range 20 {
		text := strings.Repeat("a", length)
		if same := strings.Clone(text); !deep.Equal(&corev1.EnvVar{Name: text}, &corev1.EnvVar{Name: same}) {
			t.Errorf("%q differs from itself", text)
		}
		for at := range length {
			if other := text[:at] + "b" + text[at+1:]; deep.Equal(&corev1.EnvVar{Name: text}, &corev1.EnvVar{Name: other}) {
				t.Errorf("%q equals %q", text, other)
			}
		}
	}
}
