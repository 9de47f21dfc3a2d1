package emit

import (
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register((*file).cache) }

// cacheLabelName is the variable that ManagerCache and each Ownership share.
const cacheLabelName = "managerCacheLabel"

func (f *file) cache(_ *plan.Subject, cache *plan.Cache) {
	var byLabel, asMetadata, chains []jen.Code
	for _, kind := range cache.Kinds {
		if kind.Whole == nil {
			byLabel = append(byLabel, f.kind(kind.Kind))
		}
		if kind.MetadataOnly {
			asMetadata = append(asMetadata, f.kind(kind.Kind))
		}
	}
	for _, ownership := range cache.Ownerships {
		chains = append(chains, jen.Id(ownership.Name).Call().Dot("chain"))
	}
	fields := f.withKinds([]jen.Code{keyed("label", jen.Id(cacheLabelName))}, "metadataOnly", asMetadata)
	if chains != nil {
		fields = append(fields, keyed("chains", jen.Index().Add(f.support("ownerChain")).Add(onLines(chains...))))
	}
	f.declare(cacheDoc(cache), jen.Func().Id(cache.Name).Params().Add(f.support("CachePlan")).Block(jen.Return(f.support("CachePlan").Add(onLines(fields...)))))

	fields = f.withKinds([]jen.Code{keyed("key", jen.Lit(cache.Key)), keyed("value", jen.Lit(cache.Value))}, "kinds", byLabel)
	var templates []jen.Code
	for _, template := range cache.Templates {
		labels := jen.Id("obj")
		for _, field := range template.Fields {
			labels = labels.Dot(field)
		}
		labelsOf := f.literal(jen.Id("obj").Add(f.pointerTo(template.Child.Type)), jen.Map(jen.String()).String(), []jen.Code{jen.Return(labels.Dot("Labels"))})
		templates = append(templates, f.support("newLabelledTemplate").Call(f.kind(template.Owner), f.kind(template.Made), jen.Lit(template.Path), labelsOf))
	}
	if templates != nil {
		fields = append(fields, keyed("templates", jen.Index().Add(f.support("labelledTemplate")).Add(onLines(templates...))))
	}
	f.declare(wrap(cacheLabelName+" is the label that SetOwner gives each child, the kinds that are cached by it, and the templates that must have it."),
		jen.Var().Id(cacheLabelName).Op("=").Op("&").Add(f.support("childLabel")).Add(onLines(fields...)))
}

func (f *file) withKinds(fields []jen.Code, name string, kinds []jen.Code) []jen.Code {
	if kinds == nil {
		return fields
	}
	return append(fields, keyed(name, jen.Index().Op("*").Add(f.support("objectKind")).Values(kinds...)))
}

func cacheDoc(cache *plan.Cache) []string {
	// The marker stands first, because gofmt would make it a part of the list.
	doc := wrap(cache.Name + " narrows a manager's cache to what this package's markers need. Call its Apply before ctrl.NewManager.")
	doc = append(append(doc, quoteLines(cache.Quotes)...), "//")
	doc = append(doc, wrap("A read of what the cache leaves out goes to the API server. A kind that is not listed here is cached whole.")...)
	for _, kind := range cache.Kinds {
		for i, line := range wrap(kind.Name + ": " + cachingOf(kind)) {
			indent := "//     "
			if i == 0 {
				indent = "//   - "
			}
			doc = append(doc, indent+strings.TrimPrefix(line, "// "))
		}
	}
	return doc
}

func cachingOf(kind *plan.CachedKind) string {
	text := "all"
	if kind.Whole == nil {
		text = "those with the label"
	}
	if kind.MetadataOnly {
		text += ", as metadata only"
	}
	if reason := kind.Whole; reason != nil {
		if text += ", for the " + reason.Marker + " of " + reason.Func.Name; reason.Note != "" {
			text += ": " + reason.Note
		}
	}
	return text + "."
}
