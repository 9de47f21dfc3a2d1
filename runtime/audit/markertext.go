package audit

import (
	"slices"
	"strconv"
	"strings"

	"github.com/predicategen/predicate-gen/runtime/object"
)

// versionPath stands for an update in which Audit can see no change.
const versionPath = "metadata.resourceVersion"

func overlap(a, b string) bool {
	return isWithin(a, b) || isWithin(b, a)
}

// widenMarker takes paths out of a marker's ignore=, or else adds them to what it watches.
func widenMarker(text string, paths []string) string {
	marker := parseMarkerText(text)
	if slices.Contains(paths, versionPath) {
		for _, name := range []string{"fields", "ignore", "also", "becomes", "unordered"} {
			marker.set(name, nil)
		}
		marker.set("everyUpdate", []string{"true"})
		return marker.String()
	}

	ignored := marker.list("ignore")
	marker.set("ignore", slices.DeleteFunc(slices.Clone(ignored), func(entry string) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return overlap(entry, path) })
	}))
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		return slices.ContainsFunc(ignored, func(entry string) bool { return overlap(entry, path) })
	})
	switch {
	case len(paths) == 0:
	case marker.list("fields") != nil || marker.list("becomes") != nil:
		marker.set("fields", object.Distinct(append(marker.list("fields"), paths...)))
	case marker.name == "+kube:predicate":
		marker.set("also", object.Distinct(append(marker.list("also"), paths...)))
	default: // A field's own +kube:ignore dropped the update, which a path overrules.
		marker.set("fields", append([]string{"*"}, paths...))
	}
	return marker.String()
}

// markerArguments is a marker that the generator has accepted, cut into its arguments.
type markerArguments struct {
	name      string
	arguments []string
}

func parseMarkerText(text string) *markerArguments {
	name, arguments, _ := strings.Cut(strings.TrimPrefix(text, "+kube:"), ":")
	return &markerArguments{"+kube:" + name, splitMarkerList(arguments, ",")}
}

func (m *markerArguments) String() string {
	return strings.TrimSuffix(m.name+":"+strings.Join(m.arguments, ","), ":")
}

func (m *markerArguments) indexOf(name string) int {
	return slices.IndexFunc(m.arguments, func(argument string) bool { return strings.HasPrefix(argument, name+"=") })
}

func (m *markerArguments) list(name string) []string {
	at := m.indexOf(name)
	if at < 0 {
		return nil
	}
	value := strings.TrimSpace(m.arguments[at][len(name)+1:])
	if strings.HasPrefix(value, "{") {
		value = value[1 : len(value)-1]
	}
	return splitMarkerList(value, ",;")
}

// set replaces a list, or removes it if there are no items.
func (m *markerArguments) set(name string, items []string) {
	argument := name + "=" + strings.Join(items, ",")
	if len(items) > 1 {
		argument = name + "={" + strings.Join(items, ",") + "}"
	}
	switch at := m.indexOf(name); {
	case at >= 0 && len(items) == 0:
		m.arguments = slices.Delete(m.arguments, at, at+1)
	case at >= 0:
		m.arguments[at] = argument
	case len(items) > 0:
		m.arguments = append(m.arguments, argument)
	}
}

// splitMarkerList cuts text at each separator that is outside strings and braces.
func splitMarkerList(text, separators string) (items []string) {
	start, depth := 0, 0
	for i := 0; i < len(text); i++ {
		quoted, err := strconv.QuotedPrefix(text[i:])
		switch {
		case err == nil:
			i += len(quoted) - 1
		case text[i] == '{':
			depth++
		case text[i] == '}':
			depth--
		case depth == 0 && strings.IndexByte(separators, text[i]) >= 0:
			items, start = append(items, strings.TrimSpace(text[start:i])), i+1
		}
	}
	if start < len(text) {
		items = append(items, strings.TrimSpace(text[start:]))
	}
	return items
}
