package analyze

import (
	"cmp"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// kind is an object type.
type kind struct {
	*plan.Kind
	name   *types.TypeName
	object *apitype.Type
}

// lookup resolves a type in a marker's argument. It returns nil after reporting why it cannot.
func (a *analyzer) lookup(marker *load.Marker, home, arg string, item int, text string) *types.TypeName {
	name, syntaxErr := markers.ParseTypeName(text)
	if syntaxErr != nil {
		a.errorf(marker.At(arg, item, syntaxErr.Offset), "%s", syntaxErr.Message)
		return nil
	}
	found, err := a.universe.Lookup(cmp.Or(name.ImportPath, home), name.Name)
	if err != nil {
		a.errorf(marker.At(arg, item, 0), "%v", err)
		return nil
	}
	return found
}

// kindIn resolves a marker's argument that must name an object type.
func (a *analyzer) kindIn(marker *load.Marker, arg string, item int, text string) *kind {
	return a.kindOf(a.lookup(marker, a.packageOf[marker], arg, item, text), marker.At(arg, item, 0))
}

// objectName returns the object type that name is, or is an alias of.
func (a *analyzer) objectName(name *types.TypeName, at token.Pos) *types.TypeName {
	if name == nil {
		return nil
	}
	named, isNamed := types.Unalias(name.Type()).(*types.Named)
	switch missing := a.universe.MissingImports(name.Pkg().Path()); {
	case isNamed && named.TypeParams() != nil:
		a.errorf(at, "%s is generic, so it has no one kind; mark a struct that is not", name.Name())
	case isNamed && a.model.Of(named).IsObject():
		return named.Obj()
	case len(missing) > 0:
		a.errorf(at, "cannot tell whether %s is a Kubernetes object, because its package does not load: %s", name.Name(), missing[0])
	default:
		a.errorf(at, "%s is not a Kubernetes object; name or mark the struct that embeds metav1.TypeMeta and metav1.ObjectMeta", name.Name())
	}
	return nil
}

func (a *analyzer) kindOf(written *types.TypeName, at token.Pos) *kind {
	name := a.objectName(written, at)
	if name == nil {
		return nil
	}
	if k := a.kinds[name]; k != nil {
		return k
	}
	pkg, object := name.Pkg(), a.model.Of(written.Type())
	spelled := a.speller.Spell(object)
	switch {
	case pkg.Path() == a.out.ImportPath:
		a.errorf(at, "the output would go into the package of %s, and an API package must not import controller-runtime; choose another --output-dir", name.Name())
	case a.universe.Imports(pkg, a.out.ImportPath):
		a.errorf(at, "%s imports the output package %s, which would import it in turn; move the type or that import to another package", pkg.Path(), a.out.ImportPath)
	case spelled == nil:
		a.errorf(at, "the output package %s cannot import %s.%s, which is unexported, internal or in a main package; export it, or choose another --output-dir", a.out.ImportPath, pkg.Path(), name.Name())
	default:
		k := &kind{&plan.Kind{Type: spelled, Name: name.Name()}, name, object}
		a.describe(k)
		a.kinds[name] = k
		a.plan.Kinds = append(a.plan.Kinds, k.Kind)
		return k
	}
	return nil
}

// describe reads a kind's group, version, plural and scope by controller-gen's
// and client-gen's rules, and lets +kube:resource overrule them.
func (a *analyzer) describe(k *kind) {
	pkg, tags := k.name.Pkg(), k.object.Tags
	var stated markers.Resource
	marker := a.resources[k.name]
	for _, own := range a.universe.NotesOn(k.name).Markers {
		if _, ok := own.Args.(markers.Resource); ok && marker == nil {
			marker = own
		}
	}
	if marker != nil {
		a.used[marker], stated = true, marker.Args.(markers.Resource)
	}

	group, hasGroup := apitype.Tag(a.universe.PackageTags(pkg), "groupName")
	if stated.Group != nil {
		group, hasGroup = *stated.Group, true
	} else if !hasGroup {
		group, hasGroup = load.GroupNameOf(pkg)
	}
	if hasGroup {
		version, _ := apitype.Tag(a.universe.PackageTags(pkg), "versionName")
		k.Group, k.Version = group, cmp.Or(stated.Version, version, pkg.Name())
	}
	resourceName, _ := apitype.Tag(tags, "resourceName")
	k.Plural = cmp.Or(stated.Plural, apitype.ResourceArgument(tags, "path"), resourceName, apitype.Plural(pkg.Path(), k.Name))
	_, nonNamespaced := apitype.Tag(tags, "genclient:nonNamespaced")
	scope := apitype.ResourceArgument(tags, "scope")
	if scope == "" && nonNamespaced {
		scope = "Cluster"
	}
	if scope != "" && stated.Scope != "" && !strings.EqualFold(scope, stated.Scope) {
		a.warnf(marker.At("scope", 0, 0), "this overrules the scope %s that the tags of %s state, at %s; with the wrong scope no owner or referrer is woken, so correct one of them", scope, k.Name, a.place(k.name.Pos()))
	}
	k.Namespaced = !strings.EqualFold(cmp.Or(stated.Scope, scope), "Cluster")
}

var dnsName = regexp.MustCompile(`^([a-z0-9]([-a-z0-9.]*[a-z0-9])?)?$`)

func (a *analyzer) addResource(marker *load.Marker) {
	args := marker.Args.(markers.Resource)
	var group string
	if args.Group != nil {
		group = *args.Group
	}
	for arg, value := range map[string]string{"group": group, "version": args.Version, "plural": args.Plural} {
		if !dnsName.MatchString(value) {
			a.errorf(marker.At(arg, 0, 0), "%q is not a valid %s; it holds lower-case letters, digits, dashes and dots", value, arg)
		}
	}
	if scopes := []string{"Namespaced", "Cluster"}; args.Scope != "" && !slices.Contains(scopes, args.Scope) {
		a.errorf(marker.At("scope", 0, 0), "unknown scope %q; %s", args.Scope, markers.Suggest(args.Scope, scopes))
	}
	if args == (markers.Resource{For: args.For}) {
		a.errorf(marker.Pos, "+kube:resource states nothing; add group=, version=, plural= or scope=")
	}
	name := a.objectName(a.subjectOf(marker), marker.At("for", 0, 0))
	if other := a.resources[name]; other != nil {
		a.errorf(marker.Pos, "%s has another +kube:resource at %s; merge the two", name.Name(), a.place(other.Pos))
	} else if name != nil {
		a.resources[name] = marker
	}
}

// needGroup reports a kind whose source states no API group.
func (a *analyzer) needGroup(k *plan.Kind, at token.Pos) {
	if k.Version == "" {
		a.errorf(at, "the API group of %s is needed here, and its package has no +groupName or const GroupName; add this package-level marker: // +kube:resource:for=%s.%s,group=GROUP,version=%s",
			k.Name, k.Type.ImportPath, k.Type.Name, a.plan.Imports[k.Type.ImportPath])
	}
}

// needList finds the type that lists a kind.
func (a *analyzer) needList(k *kind, at token.Pos) {
	k.List = &plan.Type{ImportPath: k.Type.ImportPath, Name: k.Type.Name + "List"}
	if !a.universe.HasListType(k.List.ImportPath, k.List.Name) {
		a.errorf(at, "listing %s needs a struct %s beside it in %s; declare it, with TypeMeta, ListMeta and Items []%[1]s", k.Name, k.List.Name, k.List.ImportPath)
	}
}
