package emit

import (
	"crypto/sha256"
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/templates"
)

// The packages that generated code uses of its own accord.
const (
	clientPackage   = "sigs.k8s.io/controller-runtime/pkg/client"
	protoPackage    = "google.golang.org/protobuf/proto"
	resourcePackage = "k8s.io/apimachinery/pkg/api/resource"
	schemaPackage   = "k8s.io/apimachinery/pkg/runtime/schema"
	typesPackage    = "k8s.io/apimachinery/pkg/types"
)

// fixedImports and runtimeImports keep their own names, unless a file of the user's declares one.
var (
	fixedImports = []string{
		"bytes", "cmp", "context", "maps", "reflect", "slices", "strconv", "strings", "time", "k8s.io/utils/ptr",
		clientPackage, protoPackage, resourcePackage, schemaPackage, typesPackage,
	}
	runtimeImports = []string{
		"audit", "cacheplan", "controller", "deep", "equal", "filter", "hash", "index", "match", "namedby", "normalize", "object", "owns", "quantity", "rawjson",
		"reads", "recorded", "ref", "refname", "relation", "selects", "split", "via", "whole",
	}
)

// localNames are the variables of generated functions, which must hide nothing.
var localNames = []string{"a", "b", "changes", "hasA", "hasB", "i", "item", "key", "keys", "names", "obj", "selectors"}

// names holds the unexported names of one package. Each depends only on what it
// names and on what it would collide with, so a new marker renames little.
type names struct {
	packages map[string]string
	kinds    map[*plan.Kind]string
	helpers  map[*plan.Helper]string
	guards   map[*plan.Rules]string
	// shared lists the comparisons that get a function of their own, and comparisons holds its name for each of their rules.
	shared      []*comparisonUse
	comparisons map[*plan.Rules]string
	taken       func(string) bool
}

func chooseNames(p *plan.Package, runtimeRoot string, reserved func(string) bool) *names {
	chosen := map[string]bool{}
	for _, name := range localNames {
		chosen[name] = true
	}
	n := &names{taken: func(name string) bool {
		return chosen[name] || reserved(name) || !token.IsIdentifier(name) || types.Universe.Lookup(name) != nil || name == "init"
	}}
	own := append(slices.Clone(fixedImports), templates.RuntimePath)
	for _, name := range runtimeImports {
		own = append(own, runtimeRoot+"/"+name)
	}
	ownNames := assign(own, chosen, n.taken, func(importPath string) []string {
		if importPath == templates.RuntimePath {
			return []string{"predicategen"}
		}
		return []string{path.Base(importPath), path.Base(importPath) + "pkg"}
	})
	imports := slices.DeleteFunc(slices.Sorted(maps.Keys(p.Imports)), func(path string) bool { return ownNames[path] != "" })
	n.packages = assign(imports, chosen, n.taken, func(path string) []string {
		candidates := importNames(path, p.Imports[path])
		// An operator's own API needs no more of a name than this.
		if name := p.Imports[path]; slices.Contains(p.Sources, path) && strings.HasSuffix(path, "/api/"+name) && versionName.MatchString(name) {
			return append([]string{"api" + name}, candidates...)
		}
		return candidates
	})
	maps.Copy(n.packages, ownNames)

	n.kinds = assign(p.Kinds, chosen, n.taken, func(k *plan.Kind) []string {
		return []string{unexported(k.Name) + "Kind", n.packages[k.Type.ImportPath] + k.Name + "Kind"}
	})
	n.helpers = assign(p.Helpers, chosen, n.taken, func(h *plan.Helper) []string {
		const maxVariant = 60
		variant := h.Variant[:min(len(h.Variant), maxVariant)]
		plain := "equal" + typeWords(h.Type, nil) + variant
		candidates := []string{plain, "equal" + typeWords(h.Type, n.packages) + variant}
		if h.Path != "" && h.Parts == nil && len(h.Ignored)+len(h.Unordered) > 0 {
			candidates = []string{plain + "InPart"}
		}
		return append(candidates, plain+digest(fmt.Sprint(typeWords(h.Type, n.packages), h.Path, slices.Concat(h.Parts, h.Ignored), h.Unordered)))
	})

	n.nameComparisons(comparisonUses(p), chosen)
	return n
}

// nameComparisons names the guards, and the comparisons that get a function of their own.
func (n *names) nameComparisons(uses []*comparisonUse, chosen map[string]bool) {
	nameEach := func(uses []*comparisonUse, nameOf func(stem string) string) map[*plan.Rules]string {
		named := map[*plan.Rules]string{}
		for use, name := range assign(uses, chosen, n.taken, func(use *comparisonUse) (candidates []string) {
			for _, stem := range use.stems(n.packages) {
				candidates = append(candidates, nameOf(stem))
			}
			return candidates
		}) {
			for _, rules := range use.rules {
				named[rules] = name
			}
		}
		return named
	}
	guarded := slices.DeleteFunc(slices.Clone(uses), func(use *comparisonUse) bool { return use.rules[0].Guard == nil })
	n.guards = nameEach(guarded, func(stem string) string { return unexported(stem) + "Guard" })
	n.shared = slices.DeleteFunc(uses, func(use *comparisonUse) bool { return !use.needsFunction() })
	n.comparisons = nameEach(n.shared, func(stem string) string { return unexported(stem) + "Changes" })
}

// assign gives each item the first of its candidates that is free and that no
// other item wants as much. Items that run out are told apart by a suffix.
func assign[T comparable](items []T, chosen map[string]bool, taken func(string) bool, candidatesOf func(T) []string) map[T]string {
	assigned, candidates := map[T]string{}, map[T][]string{}
	for _, item := range items {
		candidates[item] = candidatesOf(item)
	}
	for round := 0; len(items) > 0; round++ {
		wanted := map[string]int{}
		wish := func(item T) string { return candidates[item][min(round, len(candidates[item])-1)] }
		for _, item := range items {
			wanted[wish(item)]++
		}
		items = slices.DeleteFunc(slices.Clone(items), func(item T) bool {
			name := wish(item)
			if round < len(candidates[item])-1 && (wanted[name] > 1 || taken(name)) {
				return false
			}
			for taken(name) {
				name += "_"
			}
			assigned[item], chosen[name] = name, true
			return true
		})
	}
	return assigned
}

var (
	versionName  = regexp.MustCompile(`^v\d+((alpha|beta)\d+)?$`)
	isPlainPath  = regexp.MustCompile(`^(\*|[a-zA-Z0-9.]+)$`)
	notInAlias   = regexp.MustCompile(`[^a-z0-9]`)
	genericNames = []string{"api", "apis", "pkg", "internal"}
)

// importNames returns names for a package, from corev1 to ever longer ones.
func importNames(importPath, name string) (candidates []string) {
	dirs := strings.Split(importPath, "/")
	if !versionName.MatchString(name) {
		candidates = append(candidates, name)
	}
	alias := name
	for _, dir := range slices.Backward(dirs[:len(dirs)-1]) {
		if !slices.Contains(genericNames, dir) && !versionName.MatchString(dir) {
			alias = notInAlias.ReplaceAllString(strings.ToLower(dir), "") + alias
			candidates = append(candidates, alias)
		}
	}
	return append(candidates, name+strings.ToLower(digest(importPath)))
}

// typeWords spells a type as part of a name, with its packages if they are given.
func typeWords(t *plan.Type, packages map[string]string) string {
	switch t.Form {
	case plan.PointerType:
		return typeWords(t.Elem, packages) + "Pointer"
	case plan.SliceType:
		return typeWords(t.Elem, packages) + "List"
	case plan.ArrayType:
		return typeWords(t.Elem, packages) + "ArrayOf" + strconv.FormatInt(t.Len, 10)
	case plan.MapType:
		return typeWords(t.Elem, packages) + "By" + typeWords(t.Key, packages)
	}
	words, joint := exported(packages[t.ImportPath])+exported(t.Name), "Of"
	for _, arg := range t.Args {
		words, joint = words+joint+typeWords(arg, packages), "And"
	}
	return words
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%X", sum[:2])
}

func exported(name string) string {
	runes := []rune(name)
	if len(runes) > 0 {
		runes[0] = unicode.ToUpper(runes[0])
	}
	return string(runes)
}

// unexported lowers a name's first word: HTTPRoute becomes httpRoute.
func unexported(name string) string {
	runes := []rune(name)
	for i := range runes {
		if !unicode.IsUpper(runes[i]) || i > 0 && i+1 < len(runes) && unicode.IsLower(runes[i+1]) {
			break
		}
		runes[i] = unicode.ToLower(runes[i])
	}
	return string(runes)
}

// loopVariable returns a name for a loop's item that hides nothing.
func (n *names) loopVariable(wish string) string {
	if name := unexported(wish); !n.taken(name) && name != "_" {
		return name
	}
	return "item"
}
