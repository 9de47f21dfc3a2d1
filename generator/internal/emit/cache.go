package emit

import (
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/predicategen/predicate-gen/generator/internal/describe"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register((*file).cache) }

// cacheLabelsName names the variable that ManagerCache and each Ownership share.
func (f *file) cacheLabelsName() string {
	return f.freeName("managerCacheLabels")
}

func (f *file) cache(_ *plan.Subject, cache *plan.Cache) {
	var fields, kinds, chains []jen.Code
	if cache.Key != "" {
		fields = append(fields, keyed("Labels", jen.Id(f.cacheLabelsName())))
	}
	for _, kind := range cache.Kinds {
		entry := withFlag([]jen.Code{keyed("Kind", f.kind(kind.Kind))}, "Whole", kind.WholeFor != nil || kind.Strict && kind.AsObjects)
		entry = withFlag(withFlag(withFlag(entry, "Strict", kind.Strict), "AsMetadata", kind.AsMetadata), "AllMetadata", kind.AllMetadata)
		kinds = append(kinds, jen.Values(entry...))
	}
	if kinds != nil {
		fields = append(fields, keyed("Kinds", jen.Index().Add(f.runtime("cacheplan.Kind")).Add(onLines(kinds...))))
	}
	for _, ownership := range cache.Adopted {
		chains = append(chains, f.runtime("owns.ChainOf").Call(jen.Id(ownership.Name).Call()))
	}
	if chains != nil {
		fields = append(fields, keyed("Children", jen.Index().Add(f.runtime("owns.Chain")).Add(onLines(chains...))))
	}
	newPlan := f.runtime("cacheplan.New").Call(f.runtime("cacheplan.Rules").Add(onLines(fields...)))
	f.declare(cacheDoc(cache), jen.Func().Id(cache.Name).Params().Add(f.api("CachePlan")).Block(jen.Return(newPlan)))
	if cache.Key != "" {
		f.declare(wrap(f.cacheLabelsName()+" holds the label that SetOwner gives each child."),
			jen.Var().Id(f.cacheLabelsName()).Op("=").Map(jen.String()).String().Values(jen.Lit(cache.Key).Op(":").Lit(cache.Value)))
	}
}

func cacheDoc(cache *plan.Cache) []string {
	// The marker stands first, because gofmt would make it a part of the list.
	doc := wrap(cache.Name + " narrows a manager's cache to what this package's markers need. Call its Apply before ctrl.NewManager.")
	doc = append(append(doc, quoteLines(cache.Quotes)...), "//")
	doc = append(doc, wrap(describe.CacheReads+" The cache holds:")...)
	for _, kind := range cache.Kinds {
		for i, line := range wrap(kind.Name + ": " + describe.CachedKind(cache, kind)) {
			indent := "//     "
			if i == 0 {
				indent = "//   - "
			}
			doc = append(doc, indent+strings.TrimPrefix(line, "// "))
		}
	}
	return doc
}
