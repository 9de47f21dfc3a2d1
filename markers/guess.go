package markers

import (
	"slices"
	"strings"
)

// otherKinds is the advice for whoever wants to watch another kind.
const otherKinds = "to watch another kind, write +kube:owns for a child, +kube:ref for an object that a field names, " +
	"+kube:namedBy for one that names the subject, +kube:selects for those that a label selector matches, or +kube:reads for whatever Reconcile reads"

// guesses holds names that a newcomer may try, and that are no misspelling of the marker that they need.
var guesses = []struct{ names, advice string }{
	{"watches enqueue handler map mapping source related", otherKinds},
	{"delete deleted deletes deletion deletiontimestamp tombstone", "+kube:normalize gives deleted objects a deletion timestamp, and every +kube:predicate passes deletions"},
	{"change changed changes filter update generation diff trigger", "did you mean +kube:predicate, which passes the updates that change some fields?"},
	{"owner owners ownedby ownerref ownerindex child children", "did you mean +kube:owns, on the owner's type?"},
	{"reference references refers secret configmap", "did you mean +kube:ref:type=core/v1.Secret, or another type, on the field that holds the name?"},
	{"parent referrers referencedby refby", "did you mean +kube:namedBy, on the type that is named?"},
	{"skip exclude omit nowatch", "did you mean +kube:ignore, on the field?"},
	{"pause paused", "did you mean +kube:predicate:when=!spec.paused?"},
	{"indexer fieldindex lookup", "did you mean +kube:index?"},
	{"checksum digest", "did you mean +kube:hash?"},
	{"reconcile reconciler setup", "did you mean +kube:controller?"},
	{"audit", "did you mean +kube:controller:audit=true?"},
	{"finalizer finalize cleanup", "a finalizer is Go code; it can call Cleanup of a +kube:owns"},
}

// adviceForUnknown says what to write in place of an unknown marker.
func adviceForUnknown(name string) string {
	for _, guess := range guesses {
		if slices.Contains(strings.Fields(guess.names), strings.ToLower(name)) {
			return guess.advice
		}
	}
	if closest, ok := Closest(name, Names()); ok {
		return "did you mean " + Prefix + closest + "?"
	}
	return "choose from " + strings.Join(Names(), ", ")
}

// adviceForBareValue shows a marker with the argument that the value after its = is most likely for.
func adviceForBareValue(def definition, value string) string {
	marker, name := Prefix+def.name, ""
	if def.isRelation {
		name = "type"
	}
	for _, candidate := range []string{"fields", "path", "label"} {
		if name == "" && slices.Contains(def.argNames(), candidate) {
			name = candidate
		}
	}
	if name == "" || value == "" || value == "true" || value == "false" {
		return "as in " + marker + def.example
	}
	return "as in " + marker + ":" + name + "=" + value
}
