package cacheplan

import (
	"reflect"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// store keeps bodies within a limit in bytes, and forgets the least recently used first. They are shared, and never changed.
type store struct {
	limit int64

	mu      sync.Mutex
	entries *lru.Cache
	size    int64
}

type storeKey struct {
	uid  types.UID
	form form
	// replaced is the version of a labelled body that has just been replaced. It is empty for a body from the API server.
	replaced string
}

// entry is a body, with the resourceVersion that it had before the user's transform.
type entry struct {
	version string
	body    client.Object
	// next is what replaced the body, if anything did.
	next client.Object
	size int64
}

func newStore(limit int64) *store {
	s := &store{limit: limit}
	s.entries = lru.NewWithEvictionFunc(0, func(_ lru.Key, value any) { s.size -= value.(entry).size })
	return s
}

func (s *store) put(key storeKey, e entry) {
	const bookkeeping = 256
	e.size = bookkeeping + heapBelow(reflect.ValueOf(e.body))
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.entries.Remove(key); e.size > s.limit {
		return
	}
	s.entries.Add(key, e)
	for s.size += e.size; s.size > s.limit; {
		s.entries.RemoveOldest()
	}
}

func (s *store) get(key storeKey) entry {
	value, _ := s.entries.Get(key)
	e, _ := value.(entry)
	return e
}

func (s *store) remove(key storeKey) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.entries.Remove(key)
}

// body returns what was read from the API server for an object of tier 1, unless it is behind that.
func (s *store) body(f form, partial client.Object) client.Object {
	if e := s.get(storeKey{uid: partial.GetUID(), form: f}); isCurrent(e.version, partial.GetResourceVersion()) {
		return e.body
	}
	return nil
}

// forgetOtherVersions frees the bodies of an object that was changed or deleted.
func (s *store) forgetOtherVersions(partial client.Object) {
	for _, f := range [...]form{typedForm, unstructuredForm} {
		key := storeKey{uid: partial.GetUID(), form: f}
		if e := s.get(key); e.body != nil && e.version != partial.GetResourceVersion() {
			s.remove(key)
		}
	}
}

// heapBelow estimates the bytes that a value keeps alive outside itself. It errs on the high side.
func heapBelow(v reflect.Value) (size int64) {
	switch v.Kind() {
	case reflect.String:
		return allocated(v.Len())
	case reflect.Pointer, reflect.Interface:
		if !v.IsNil() {
			size = allocated(int(v.Elem().Type().Size())) + heapBelow(v.Elem())
		}
	case reflect.Slice:
		size = allocated(v.Cap() * int(v.Type().Elem().Size()))
		for i := 0; i < v.Len() && v.Type().Elem().Kind() != reflect.Uint8; i++ {
			size += heapBelow(v.Index(i))
		}
	case reflect.Map:
		if !v.IsNil() {
			// A map has room for at least 8 entries, and is less than half full after it grows.
			size = 64 + allocated(max(8, v.Len()*5/2)*int(v.Type().Key().Size()+v.Type().Elem().Size()+1))
		}
		for entries := v.MapRange(); entries.Next(); {
			size += heapBelow(entries.Key()) + heapBelow(entries.Value())
		}
	case reflect.Struct:
		for i := range v.NumField() {
			// A private pointer leads to what objects share, such as a time zone.
			if field := v.Field(i); field.CanInterface() || field.Kind() != reflect.Pointer {
				size += heapBelow(field)
			}
		}
	default:
	}
	return size
}

// allocated returns at least what Go's allocator takes for so many bytes.
func allocated(bytes int) int64 {
	const page, largestClass = 8 << 10, 32 << 10
	if bytes > largestClass {
		return int64(bytes+page-1) / page * page
	}
	return int64(bytes+bytes/5+15) / 16 * 16
}
