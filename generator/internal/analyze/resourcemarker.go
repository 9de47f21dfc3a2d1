package analyze

import (
	"cmp"
	"go/token"
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/apitype"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/markers"
)

func init() {
	planners["resource"] = planner{describe: (*analyzer).addResource, unused: "no other marker of this output uses the type"}
}

// nameOfKind returns what the names of functions call a kind, and whether as= chose that.
func (a *analyzer) nameOfKind(k *kind) (name string, chosen bool) {
	for _, marker := range slices.Concat([]*load.Marker{a.resources[k.name]}, a.universe.NotesOn(k.name).Markers) {
		if marker == nil || marker.Name != "resource" || !marker.Has("as") {
			continue
		}
		if name = marker.Args.(markers.Resource).As; !token.IsIdentifier(name) || !token.IsExported(name) {
			advice := apitype.ExportedName(name)
			if !token.IsExported(advice) {
				advice = "My" + cmp.Or(advice, k.Name)
			}
			a.errorf(marker.At("as", 0, 0), "as= starts the names of Go functions, so it is a capital letter followed by letters and digits; write as=%s", advice)
		}
		return name, true
	}
	return k.Name, false
}
