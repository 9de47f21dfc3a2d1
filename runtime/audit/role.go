package audit

import (
	"context"
	"reflect"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// kinship is how an object stands to a request's own. A closer one is greater.
type kinship int

const (
	isOther kinship = iota
	isListed
	namesSubject
	isNamed
	isDescendant
	isChild
	isSubject
)

// role says why a reconcile reads an object. One watch usually serves all objects of a kind in one role, and no others.
type role struct {
	relation kinship
	// path is where one object names the other. For a descendant it lists the types between,
	// and for a List without members it says what that selects by.
	path string
}

var sharedChild = role{isChild, ", not controlled"}

func (r role) String() string {
	return [...]string{
		isOther: "read by name", isListed: "listed" + r.path, namesSubject: "names the object at " + r.path, isNamed: "named at " + r.path,
		isDescendant: "owned through " + r.path, isChild: "owned" + r.path, isSubject: "the object itself",
	}[r.relation]
}

// findRoles tells the role of each object that is new to a reconcile, or has changed.
func (a *Auditor) findRoles(ctx context.Context, current *run) {
	a.mu.Lock()
	subject, bodies := current.subject, current.bodies
	current.subject, current.bodies = nil, nil
	a.mu.Unlock()

	lookups, roles := 8, map[*reading]role{}
	var names map[string]string
	if subject != nil && len(bodies) > 0 {
		names = a.namesIn(subject, a.types.Of(subject).GVK, "spec")
	}
	for read, body := range bodies {
		roles[read] = a.roleOf(ctx, read.object.id, body, subject, names, &lookups)
	}

	a.mu.Lock()
	defer a.mu.Unlock()
	for read, found := range roles {
		if found.relation == isOther && read.list != nil {
			found.relation = isListed
		}
		if found.relation > read.role.relation {
			read.role = found
		}
		if subject != nil && bodies[read] != nil {
			read.presentRole = found
		}
		const maxPatterns = 1024
		if found.relation == isChild && len(a.ledger.childNames) < maxPatterns {
			a.ledger.childNames[namePattern(read)] = true
		}
	}
	a.awaitCoverage(current, subject, bodies)
}

// namePattern returns an object's kind, and its name with a star for the request's.
func namePattern(read *reading) kindPath {
	id := read.object.id
	return kindPath{id.kind.Kind, strings.Replace(id.key.Name, read.request.key.Name, "*", 1)}
}

// roleOf needs no lock. body and subject may be nil, and names is what the subject's spec holds.
func (a *Auditor) roleOf(ctx context.Context, id objectID, body, subject client.Object, names map[string]string, lookups *int) role {
	if subject == nil {
		return role{}
	}
	if body != nil {
		if metav1.IsControlledBy(body, subject) {
			return role{relation: isChild}
		}
		if slices.ContainsFunc(body.GetOwnerReferences(), func(ref metav1.OwnerReference) bool { return ref.UID == subject.GetUID() }) {
			return sharedChild
		}
		const maxDepth = 3
		var via []string
		for ref := metav1.GetControllerOf(body); ref != nil && len(via) <= maxDepth; ref = a.cluster.Load().controllerOf(ctx, id.key.Namespace, ref, lookups) {
			if ref.UID == subject.GetUID() {
				return role{isDescendant, strings.Join(via, ",")}
			}
			via = slices.Insert(via, 0, a.typeName(schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind)))
		}
	}
	// A reference stays in its namespace, unless a marker says otherwise.
	isNear := id.key.Namespace == "" || id.key.Namespace == subject.GetNamespace()
	if path := names[id.key.Name]; path != "" && (isNear || a.markers != nil && a.markers.names(subject, id)) {
		return role{isNamed, path}
	}
	if body != nil && isNear {
		if path := a.namesIn(body, id.kind, "spec", "metadata.labels", "metadata.annotations")[subject.GetName()]; path != "" {
			return role{namesSubject, path}
		}
	}
	return role{}
}

// namesIn maps each string under some roots of an object to the first path that holds it.
func (a *Auditor) namesIn(obj client.Object, kind schema.GroupVersionKind, roots ...string) map[string]string {
	names := map[string]string{}
	var visit func(path string, value any, goType reflect.Type)
	visit = func(path string, value any, goType reflect.Type) {
		if !slices.ContainsFunc(roots, func(root string) bool { return isWithin(path, root) }) {
			return
		}
		switch typed := value.(type) {
		case string:
			if known := names[typed]; known == "" || path < known {
				names[typed] = path
			}
		case []any:
			for _, item := range typed {
				if goType != nil && goType.Kind() == reflect.Slice {
					eachField(path+"[*]", item, goType.Elem(), visit)
				}
			}
		case map[string]any:
			for key, item := range typed {
				if slices.Contains(roots[1:], path) {
					visit(path+"["+strconv.Quote(key)+"]", item, nil)
				}
			}
		}
	}
	eachField("", contentOf(obj), a.goTypeOf(kind), visit)
	return names
}

// isWithin reports whether a path is another, or leads through it.
func isWithin(path, outer string) bool {
	rest, found := strings.CutPrefix(strings.TrimPrefix(path, "."), strings.TrimPrefix(outer, "."))
	return found && (rest == "" || rest[0] == '.' || rest[0] == '[')
}
