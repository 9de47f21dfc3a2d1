package emit

import (
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

func init() { register((*file).cache) }

// cacheLabelName names the variable that ManagerCache and each Ownership share.
func (f *file) cacheLabelName() string {
	return f.freeName("managerCacheLabel")
}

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
		chains = append(chains, f.runtime("owns.ChainOf").Call(jen.Id(ownership.Name).Call()))
	}
	args := []jen.Code{jen.Id(f.cacheLabelName()), jen.Nil()}
	if asMetadata != nil {
		args[1] = jen.Index().Op("*").Add(f.runtime("object.Kind")).Values(asMetadata...)
	}
	newPlan := f.runtime("cacheplan.New").Custom(jen.Options{Open: "(", Close: ")", Separator: ",", Multi: true}, append(args, chains...)...)
	f.declare(cacheDoc(cache), jen.Func().Id(cache.Name).Params().Add(f.api("CachePlan")).Block(jen.Return(newPlan)))

	fields := f.withKinds([]jen.Code{keyed("Key", jen.Lit(cache.Key)), keyed("Value", jen.Lit(cache.Value)), keyed("Package", jen.Lit(f.out.ImportPath))}, "Kinds", byLabel)
	var templates []jen.Code
	for _, template := range cache.Templates {
		labels := jen.Id("obj")
		for _, field := range template.Fields {
			labels = labels.Dot(field)
		}
		labelsOf := f.literal(jen.Id("obj").Add(f.pointerTo(template.Child.Type)), jen.Map(jen.String()).String(), []jen.Code{jen.Return(labels.Dot("Labels"))})
		templates = append(templates, f.runtime("cacheplan.NewTemplate").Call(f.kind(template.Owner), f.kind(template.Made), jen.Lit(template.Path), labelsOf))
	}
	if templates != nil {
		fields = append(fields, keyed("Templates", jen.Index().Add(f.runtime("cacheplan.Template")).Add(onLines(templates...))))
	}
	f.declare(wrap(f.cacheLabelName()+" is the label that SetOwner gives each child, the kinds that are cached by it, and the templates that must have it."),
		jen.Var().Id(f.cacheLabelName()).Op("=").Op("&").Add(f.runtime("cacheplan.Label")).Add(onLines(fields...)))
}

func (f *file) withKinds(fields []jen.Code, name string, kinds []jen.Code) []jen.Code {
	if kinds == nil {
		return fields
	}
	return append(fields, keyed(name, jen.Index().Op("*").Add(f.runtime("object.Kind")).Values(kinds...)))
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
