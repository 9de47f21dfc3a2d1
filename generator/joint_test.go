package generator_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

// TestUnorderedItemsThatTradeValues watches two parts of the items of each kind
// of list. No multiset of one part changes when two items trade it.
func TestUnorderedItemsThatTradeValues(t *testing.T) {
	t.Parallel()
	maze := func(first, second string) json.RawMessage {
		item := func(from string) string {
			return fmt.Sprintf(`{"id": "%c", "text": "%c", "words": ["%c"], "labels": {"k/1": "%c"}}`, from[0], from[1], from[2], from[3])
		}
		return []byte(strings.ReplaceAll(`{"spec": {"items": L, "pointers": L, "array": L, "lists": {"k/1": L}, "box": {"value": L}, "set": L}}`,
			"L", "["+item(first)+","+item(second)+"]"))
	}
	traded := []string{"nothing", ".text", ".words", ".labels"}
	objects := []json.RawMessage{maze("aaaa", "bbbb"), maze("bbbb", "aaaa"), maze("abaa", "babb"), maze("aaba", "bbab"), maze("aaab", "bbba")}

	var fields, calls []string
	source := "package v1\n\n// +kube:index:for=Maze,path=spec.shared\n"
	for _, list := range []string{"spec.items", "spec.pointers", "spec.array", "spec.lists[*]", `spec.lists["k/1"]`, "spec.box.value", "spec.set"} {
		for _, pair := range []string{
			"L[*].text,L[*].words", "L[*].words[*],L[*].labels", `L[*].labels["k/1"],L[*].text`, `L[*].id,L[*].labels["k/*"]`,
			"L[id=a].text,L[*].words", `L[*].labels["k/1"],L[*].labels["l/*"],L[*].text`, "L[id=a].text,L[id=a].labels,L[id=b].words",
		} {
			paths, name := strings.ReplaceAll(pair, "L", list), fmt.Sprint("P", len(fields))
			source += fmt.Sprintf("// +kube:predicate:for=Maze,name=%s,fields={%s}", name, paths)
			if list != "spec.set" {
				source += ",unordered=" + list
			}
			source += "\n"
			fields, calls = append(fields, paths), append(calls, "w.Maze"+name+"Predicate()")
		}
	}
	results := runMaze(t, source, fmt.Sprintf(`package main
import (v1 "example.com/op/api/v1"; w "example.com/op/api/v1/watches"; "slices")
var predicates = []w.Predicate[*v1.Maze]{%s}
var indexes = slices.Repeat([]w.Index[*v1.Maze]{w.MazeByShared()}, len(predicates))`, strings.Join(calls, ",")), objects)
	for i, part := range traded {
		for p, paths := range fields {
			if got, want := results[i][p] == '1', strings.Contains(paths, part); got != want {
				t.Errorf("fields={%s}: reordered or traded %s: changed=%t", paths, part, got)
			}
		}
	}
}
