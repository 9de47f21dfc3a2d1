package audit

import (
	"hash/maphash"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/predicategen/predicate-gen/runtime/shape"
)

// snapshot is enough of an object to tell which of its paths change. It holds no value. It is nil if the object is missing.
type snapshot []digest

// digest stands for the value at one path.
type digest struct {
	path string
	// timeless is the hash that the value would have if all timestamps were the same.
	hash, timeless uint64
	isTime         bool
}

// difference is what a change did to an object.
type difference struct {
	created, deleted bool
	// paths is sorted. Of those, stamps changed in nothing but timestamps, and times hold nothing else.
	paths, stamps, times []string
}

func (d difference) isEmpty() bool {
	return !d.changesExistence() && len(d.paths) == 0
}

func (d difference) changesExistence() bool {
	return d.created || d.deleted
}

// isStamp reports whether only timestamps changed.
func (d difference) isStamp() bool {
	return len(d.paths) > 0 && len(d.paths) == len(d.stamps)
}

func (d difference) merged(other difference) difference {
	paths := union(d.paths, other.paths)
	return difference{
		created: d.created || other.created, deleted: d.deleted || other.deleted, paths: paths, times: union(d.times, other.times),
		stamps: without(paths, union(without(d.paths, d.stamps), without(other.paths, other.stamps))),
	}
}

func union(a, b []string) []string {
	all := slices.Concat(a, b)
	slices.Sort(all)
	return slices.Compact(all)
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(item string) bool { return slices.Contains(some, item) })
}

// diff compares two states of an object that exists.
func diff(before, after snapshot) (d difference) {
	for _, pair := range [][2]snapshot{{before, after}, {after, before}} {
		for _, one := range pair[0] {
			at := slices.IndexFunc(pair[1], func(other digest) bool { return other.path == one.path })
			if at >= 0 && pair[1][at].hash == one.hash {
				continue
			}
			d.paths = union(d.paths, []string{one.path})
			if at >= 0 && pair[1][at].timeless == one.timeless {
				d.stamps = union(d.stamps, []string{one.path})
			}
			if one.isTime {
				d.times = union(d.times, []string{one.path})
			}
		}
	}
	return d
}

func isMetadata(obj client.Object) bool {
	_, is := obj.(*metav1.PartialObjectMetadata)
	return is
}

// contentOf returns an object as JSON would have it, which the caller must not change.
func contentOf(obj client.Object) map[string]any {
	content, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(obj) // The client has sent or decoded it.
	return content
}

// snapshotOf digests an object, whose Go type may be nil. Its paths enter no list or map, whose keys may be users' data.
func snapshotOf(obj client.Object, goType reflect.Type) snapshot {
	s := snapshot{}
	eachField("", contentOf(obj), goType, func(path string, value any, _ reflect.Type) {
		switch path {
		case "apiVersion", "kind", "metadata.name", "metadata.namespace", "metadata.resourceVersion", "metadata.generation", "metadata.managedFields":
			return
		}
		// A Go type may spell out a zero that the API server leaves out.
		if hash, timeless := hashOf(value); hash != 0 && !reflect.ValueOf(value).IsZero() {
			text, _ := value.(string)
			s = append(s, digest{path, hash, timeless, timestamp.MatchString(text)})
		}
	})
	return slices.Clip(s)
}

// eachField visits the values that lie behind nothing but structs. Without a Go type, only metadata, spec and status count as such.
func eachField(path string, value any, goType reflect.Type, visit func(path string, value any, goType reflect.Type)) {
	fields, isObject := value.(map[string]any)
	if goType != nil {
		goType = shape.Deref(goType)
	}
	if !isObject || goType != nil && !shape.HasPlainFields(goType) || goType == nil && !slices.Contains([]string{"", "metadata", "spec", "status"}, path) {
		visit(path, value, goType)
		return
	}
	known := fieldTypes(goType)
	for name, inner := range fields {
		innerPath := strings.TrimPrefix(path+"."+name, ".")
		if strings.ContainsAny(name, "./: ") {
			innerPath = path + "[" + strconv.Quote(name) + "]"
		}
		eachField(innerPath, inner, known[name], visit)
	}
}

// fieldTypes returns the types of a struct's fields by their JSON names, with those of inline structs.
func fieldTypes(goType reflect.Type) map[string]reflect.Type {
	known := map[string]reflect.Type{}
	structs := []reflect.Type{goType}
	for i := 0; goType != nil && i < len(structs); i++ {
		for _, field := range shape.APIFields(structs[i]) {
			if name, _ := shape.JSONName(field); name != "" {
				known[name] = field.Type
			} else if inline := shape.Deref(field.Type); !slices.Contains(structs, inline) {
				structs = append(structs, inline)
			}
		}
	}
	return known
}

var (
	// timestamp matches RFC 3339, and what time.Time's String returns.
	timestamp = regexp.MustCompile(`^\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d`)
	seed      = maphash.MakeSeed()
)

// hashOf returns zero for null, and for a list or map that holds nothing. Probe's annotation counts as nothing.
func hashOf(value any) (hash, timeless uint64) {
	add := func(key string, item any) {
		if h, t := hashOf(item); h != 0 {
			hash += maphash.String(seed, key+":"+strconv.FormatUint(h, 36))
			timeless += maphash.String(seed, key+":"+strconv.FormatUint(t, 36))
		}
	}
	var text string
	switch typed := value.(type) {
	case map[string]any:
		for key, item := range typed {
			if key != probeAnnotation {
				add(key, item)
			}
		}
		return hash, timeless
	case []any:
		for i, item := range typed {
			add(strconv.Itoa(i), item)
		}
		return hash, timeless
	case string:
		if text = `"` + typed; timestamp.MatchString(typed) {
			return maphash.String(seed, text), 1
		}
	case bool:
		text = strconv.FormatBool(typed)
	case int64:
		text = strconv.FormatInt(typed, 10)
	case uint64:
		text = strconv.FormatUint(typed, 10)
	case float64:
		text = strconv.FormatFloat(typed, 'f', -1, 64)
	default:
		return 0, 0
	}
	hash = maphash.String(seed, text)
	return hash, hash
}
