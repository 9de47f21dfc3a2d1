package compare

import (
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/analyze/watchlist"
	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/markers"
)

// bucketing chooses the fields by which the items of an unordered list are sorted
// into buckets. Items that the comparison finds equal must get the same bucket,
// so only a field that is compared exactly can be used.
func bucketing(list *apitype.Type, items scope) *plan.Hash {
	path := items.rest
	if items.parts != nil {
		path = path.Then(items.parts[0]...) // Items that are equal are so in each part.
	}
	// With a path such as [*].name, that one field will do.
	if derefs, inItem := path.Cut(func(hop apitype.Hop) bool { return hop.Kind != plan.StepDeref }); len(inItem) == 1 || len(inItem) > 1 && len(derefs) == 0 {
		if field := inItem[0].Field; field != nil && !inItem[0].From.IsMessage() && !isInexact(field) &&
			len(inexactFields(field.Type, inItem[1:], items.modifiers)) == 0 {
			return &plan.Hash{Keys: []string{field.Var.Name()}}
		}
	}

	hash := &plan.Hash{}
	for _, field := range inexactFields(list.Elem, path, items.modifiers) {
		if field == nil {
			return &plan.Hash{Keys: []string{""}} // No field has this name, so all items share a bucket.
		}
		if !slices.Contains(hash.Skipped, field.Var.Name()) {
			hash.Skipped = append(hash.Skipped, field.Var.Name())
		}
	}
	if len(path) == 0 {
		hash.Keys = exactListKeys(list, items.field, hash.Skipped)
	}
	return hash
}

func isInexact(field *apitype.Field) bool {
	return apitype.HasMarker[markers.Ignore](field) || apitype.HasMarker[markers.Compare](field)
}

// inexactFields returns the fields in t that may differ between two values that are
// equal at path. It has a nil for a difference that no field inside t holds.
func inexactFields(t *apitype.Type, path apitype.Route, modifiers []watchlist.Modifier) []*apitype.Field {
	fields := t.ReachableFields(isInexact)
	for _, m := range modifiers {
		if !m.Unordered {
			fields = append(fields, m.Route.LastField())
		}
	}
	for i, hop := range path {
		switch {
		case hop.From.IsMessage():
			fields = append(fields, nil)
		case hop.Field != nil:
			siblings := slices.DeleteFunc(slices.Clone(hop.From.Fields), func(field *apitype.Field) bool { return field == hop.Field })
			fields = append(fields, siblings...)
		case hop.Kind == plan.StepDeref && path[i:].Dereferenced()[1:].CanBeAbsent():
			// A nil pointer here equals one further on.
			fields = append(fields, path[:i].LastField())
		case hop.Kind != plan.StepDeref && hop.Kind != plan.StepEach:
			// The path takes only some of a list or a map.
			fields = append(fields, path[:i].LastField())
		}
	}
	return fields
}

// exactListKeys returns the Go names of a list's +listMapKey fields, or nil if one is skipped or is no plain value.
func exactListKeys(list *apitype.Type, field *apitype.Field, skipped []string) (names []string) {
	item := apitype.Route{apitype.EachHop(list)}.Dereferenced().End()
	for _, key := range apitype.ListKeys(list, field) {
		member := item.Member(key)
		if member == nil || member.Dereferenced().End().Kind != apitype.Leaf || slices.Contains(skipped, member.LastField().Var.Name()) {
			return nil
		}
		names = append(names, member.LastField().Var.Name())
	}
	return names
}
