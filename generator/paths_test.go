package generator_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/predicategen/predicate-gen/generator"
)

// segment holds the ways to write one step of a path that all lead to the same value, and maybe to others.
type segment []string

// leaf is a string in the object: where it is, and the object's JSON with only that string changed.
type leaf struct {
	path    []segment
	changed json.RawMessage
}

// isUnder reports whether a path, as written, leads to the leaf or to something around it.
func (l leaf) isUnder(path []string) bool {
	return len(path) <= len(l.path) && slices.EqualFunc(l.path[:len(path)], path, slices.Contains[segment])
}

// TestRandomPaths generates predicates from random fields, ignore and unordered
// paths, runs them on a change to each leaf, and holds the results against a
// plain reading of the paths.
func TestRandomPaths(t *testing.T) {
	t.Parallel()
	const predicates = 300
	original, leaves := mazeLeaves(t)
	random := rand.New(rand.NewPCG(7, 11))
	randomPath := func(l leaf, minLength int) (path []string) {
		for _, ways := range l.path[:minLength+random.IntN(len(l.path)-minLength+1)] {
			path = append(path, ways[random.IntN(len(ways))])
		}
		return path
	}

	var texts, predicateCalls, indexCalls []string
	var watched [][]string
	var ignored [][][]string
	source := "package v1\n\n"
	for i := range predicates {
		fields := randomPath(leaves[random.IntN(len(leaves))], 1)
		inside := slices.DeleteFunc(slices.Clone(leaves), func(l leaf) bool { return !l.isUnder(fields) || len(l.path) == len(fields) })
		text := fmt.Sprintf("+kube:predicate:for=Maze,name=P%d,fields=%s", i, strings.Join(fields, ""))
		var ignore [][]string
		var ignoreTexts []string
		for range min(random.IntN(4), len(inside)) {
			l := inside[random.IntN(len(inside))]
			// Ignoring all items is ignoring their container, which may be all that is watched.
			if path := randomPath(l, len(fields)+1); slices.ContainsFunc(path[len(fields):], func(s string) bool { return s != "[*]" }) {
				ignore, ignoreTexts = append(ignore, path), append(ignoreTexts, strings.Join(path, ""))
			}
		}
		if ignore != nil {
			text += ",ignore={" + strings.Join(ignoreTexts, ",") + "}"
		}
		if random.IntN(3) == 0 {
			text += ",unordered={spec.items,spec.pointers,spec.array,spec.lists[*],spec.nested,spec.item.words}"
		}
		tested := leaves[random.IntN(len(leaves))]
		whole := strings.Join(randomPath(tested, len(tested.path)), "")
		test := []string{whole + "==a|b", whole + `!=""`, "!" + strings.Join(randomPath(tested, 1), ""), strings.Join(randomPath(tested, 1), "") + "?"}[random.IntN(4)]
		source += fmt.Sprintf("// %s,when=%s\n// +kube:index:for=Maze,name=I%d,path=%s,keepEmpty=%t\n// +kube:ref:for=Maze,type=Maze,fields=metadata.labels,path=%[4]s\n", text, test, i, whole, i%2 == 0)
		texts, watched, ignored = append(texts, text), append(watched, fields), append(ignored, ignore)
		predicateCalls, indexCalls = append(predicateCalls, fmt.Sprintf("w.MazeP%dPredicate()", i)), append(indexCalls, fmt.Sprintf("w.MazeByI%d()", i))
	}

	objects := []json.RawMessage{original}
	for _, l := range leaves {
		objects = append(objects, l.changed)
	}
	results := runMaze(t, source, fmt.Sprintf(`package main
import (v1 "example.com/op/api/v1"; w "example.com/op/api/v1/watches")
var predicates, indexes = []w.Predicate[*v1.Maze]{%s}, []w.Index[*v1.Maze]{%s}`, strings.Join(predicateCalls, ","), strings.Join(indexCalls, ",")), objects)
	for i, l := range leaves {
		for p := range predicates {
			want := l.isUnder(watched[p]) && !slices.ContainsFunc(ignored[p], l.isUnder)
			if got := results[i][p] == '1'; got != want {
				t.Fatalf("%s: a change at %v gave changed=%t", texts[p], l.path, got)
			}
		}
	}
}

func runMaze(t *testing.T, markers, functions string, objects []json.RawMessage) []string {
	t.Helper()
	archive, err := txtar.ParseFile("../testdata/paths/module.txtar")
	if err != nil {
		t.Fatal(err)
	}
	archive.Files = append(archive.Files, txtar.File{Name: "api/v1/markers.go", Data: []byte(markers)}, txtar.File{Name: "functions.go", Data: []byte(functions)})
	dir := extractModule(t, archive)
	result := generator.Generate(t.Context(), generator.Config{Dir: dir, Patterns: []string{"./api/v1"}})
	if result.Failed() {
		t.Fatal(slices.DeleteFunc(result.Diagnostics, func(d generator.Diagnostic) bool { return d.Warning }))
	}
	if at := slices.IndexFunc(result.Diagnostics, func(d generator.Diagnostic) bool { return strings.HasSuffix(d.Position.Filename, "types.go") }); at >= 0 {
		t.Error(result.Diagnostics[at])
	}
	if err := generator.Write(t.Context(), result); err != nil {
		t.Fatal(err)
	}
	input, err := json.Marshal(objects)
	if err != nil {
		t.Fatal(err)
	}
	if output, err := exec.CommandContext(t.Context(), "go", "vet", "-C", dir, "./...").CombinedOutput(); err != nil {
		t.Errorf("go vet: %v\n%s", err, output)
	}
	var stderr bytes.Buffer
	run := exec.CommandContext(t.Context(), "go", "run", "-gcflags=-N -l", ".")
	run.Dir, run.Stdin, run.Stderr = dir, bytes.NewReader(input), &stderr
	output, err := run.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	return strings.Fields(string(output))
}

// mazeLeaves returns a full Maze as JSON, and each string in it but the IDs that paths select by.
func mazeLeaves(t *testing.T) (original json.RawMessage, leaves []leaf) {
	t.Helper()
	const text = `{"spec": {"shared": "s", "promoted": "s", "wrapper": {"shared": "s"}, "item": A, "twice": A, "items": [A, B], "pointers": [A, B], "array": [A, B],
		"byName": {"k/1": A, "k/2": A, "l/1": A}, "lists": {"k/1": [A, B]}, "arrays": {"k/1": [A, B]}, "nested": [{"k/1": A, "l/1": B}],
		"box": {"value": [A, B]}, "hidden": {"k/1": {"text": "s", "fixed": ["s", "s"]}, "l/1": {"text": "s", "fixed": ["s", "s"]}},
		"anonymous": {"text": "s", "rows": [{"item": A}]}}}`
	const item = `{"id": %q, "text": "s", "words": ["s"], "labels": {"k/1": "s", "k/2": "s", "l/1": "s"}}`
	original = []byte(strings.NewReplacer("A", fmt.Sprintf(item, "a"), "B", fmt.Sprintf(item, "b")).Replace(text))
	var root any
	if err := json.Unmarshal(original, &root); err != nil {
		t.Fatal(err)
	}
	var visit func(value any, set func(any), path []segment)
	visit = func(value any, set func(any), path []segment) {
		then := func(ways ...string) []segment { return append(slices.Clip(path), ways) }
		switch value := value.(type) {
		case string:
			set("changed")
			changed, err := json.Marshal(root)
			if err != nil {
				t.Fatal(err)
			}
			set(value)
			leaves = append(leaves, leaf{path, changed})
		case []any:
			for i, item := range value {
				ways := []string{"[*]"}
				if fields, _ := item.(map[string]any); fields["id"] != nil {
					ways = append(ways, fmt.Sprintf("[id=%s]", fields["id"]))
				}
				visit(item, func(v any) { value[i] = v }, then(ways...))
			}
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(value)) {
				next := then("." + key)
				if strings.Contains(key, "/") {
					next = then("[*]", fmt.Sprintf("[%q]", key), fmt.Sprintf("[%q]", key[:1]+"*"), fmt.Sprintf("[%q]", key[:2]+"*"))
				}
				if key != "id" {
					visit(value[key], func(v any) { value[key] = v }, next)
				}
			}
		}
	}
	visit(root, nil, nil)
	return original, leaves
}
