package conformance_test

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/conformance/jsonhash"
)

// mazeStep is a step of a path through testdata/hashpaths, and the name of the type that it leads to.
type mazeStep struct{ text, to string }

var mazeSteps = map[string][]mazeStep{
	"Spec": {
		{".items", "[]Item"}, {".pointers", "[]Item"}, {".set", "[]Item"}, {".old", "[]Item"},
		{".byName", "map Item"}, {".lists", "map []Item"}, {".row", "[]Part"},
	},
	"Item":       {{".id", ""}, {".rank", ""}, {".words", "[]string"}, {".parts", "map Part"}, {".extras", "map bool"}, {".part", "Part"}},
	"Part":       {{".text", ""}, {".size", ""}, {".note", ""}},
	"[]Item":     {{"[*]", "Item"}, {"[*]", "Item"}, {"[*]", "Item"}, {"[id=1]", "Item"}, {"[id=2]", "Item"}, {"[rank=1]", "Item"}},
	"[]Part":     {{"[*]", "Part"}},
	"[]string":   {{"[*]", ""}},
	"map Item":   keySteps("Item"),
	"map []Item": keySteps("[]Item"),
	"map Part":   keySteps("Part"),
	"map bool":   keySteps(""),
}

func keySteps(to string) []mazeStep {
	return []mazeStep{{"[*]", to}, {`["1"]`, to}, {`["2"]`, to}, {`["1*"]`, to}}
}

// randomArguments returns paths that often share a start, since that is where they interact.
func randomArguments(random *rand.Rand) (args jsonhash.Arguments) {
	known := [][]mazeStep{{{"spec", "Spec"}}}
	next := func(goOn float64) (text, to string) {
		path := known[len(known)-1-random.IntN(min(len(known), 2))]
		path = slices.Clone(path[:len(path)-random.IntN(min(len(path), 3))])
		for steps := mazeSteps[path[len(path)-1].to]; steps != nil && random.Float64() < goOn; steps = mazeSteps[path[len(path)-1].to] {
			path = append(path, steps[random.IntN(len(steps))])
		}
		known = append(known, path)
		for _, step := range path {
			text += step.text
		}
		return text, path[len(path)-1].to
	}
	for range random.IntN(4) {
		text, _ := next(0.75)
		args.Fields = append(args.Fields, text)
	}
	for range random.IntN(3) {
		text, _ := next(0.9)
		args.Ignore = append(args.Ignore, text)
	}
	for range 3 {
		if text, to := next(0.5); strings.HasPrefix(to, "[]") {
			args.Unordered = append(args.Unordered, text)
		}
	}
	return args
}

// TestRandomHashes generates a predicate and a hash for each of many random sets
// of arguments. testdata/hashpaths checks them against each other, and against jsonhash.
func TestRandomHashes(t *testing.T) {
	t.Parallel()
	const count = 300
	random, dir := rand.New(rand.NewPCG(3, 5)), newScratch(t, "hashpaths")
	all := make([]jsonhash.Arguments, count)
	for i := range all {
		all[i] = randomArguments(random)
	}
	// The first run says which arguments contradict each other or cannot be hashed.
	writeMazeMarkers(t, dir, all)
	refused := refusedLines(t, dir)
	var accepted []jsonhash.Arguments
	for i, args := range all {
		if !refused[2*i+1] && !refused[2*i+2] {
			accepted = append(accepted, args)
		}
	}
	if len(accepted) < count/2 {
		t.Fatalf("only %d of %d sets of arguments are accepted", len(accepted), count)
	}
	writeMazeMarkers(t, dir, accepted)
	if refused = refusedLines(t, dir); len(refused) > 0 {
		t.Fatalf("a second run refused the lines %v", refused)
	}

	source := "package hashpaths\nimport (\"example.com/conformance/_scratch/hashpaths/api/watches\"; \"example.com/conformance/jsonhash\")\nvar pairs = []pair{\n"
	for i, args := range accepted {
		source += fmt.Sprintf("{watches.MazeP%dPredicate(), watches.MazeP%[1]dHash(), %#v},\n", i, args)
	}
	writeFile(t, filepath.Join(dir, "pairs_test.go"), source+"}\n")
	runTests(t, dir)
}

// writeMazeMarkers writes two lines for each set of arguments, from the file's first line on.
func writeMazeMarkers(t *testing.T, dir string, all []jsonhash.Arguments) {
	t.Helper()
	var source strings.Builder
	for i, args := range all {
		common := fmt.Sprintf("for=Maze,name=P%d", i)
		for name, paths := range map[string][]string{"ignore": args.Ignore, "unordered": args.Unordered, "fields": args.Fields} {
			if paths != nil {
				common += "," + name + "={" + strings.Join(paths, ",") + "}"
			}
		}
		fmt.Fprintf(&source, "// +kube:predicate:%s\n// +kube:hash:%[1]s\n", common)
	}
	writeFile(t, filepath.Join(dir, "api", "markers.go"), source.String()+"\npackage api\n")
}

var errorLine = regexp.MustCompile(`(?m)^api.markers\.go:(\d+):\d+: (?:cannot hash|ignoring \S+ contradicts)`)

// refusedLines runs the generator, and returns the lines of the markers that it refused.
func refusedLines(t *testing.T, dir string) map[int]bool {
	t.Helper()
	command := exec.CommandContext(t.Context(), tool(t), "./api")
	command.Dir = dir
	output, err := command.CombinedOutput()
	lines := map[int]bool{}
	for _, match := range errorLine.FindAllSubmatch(output, -1) {
		line, _ := strconv.Atoi(string(match[1]))
		lines[line] = true
	}
	if err != nil && len(lines) == 0 {
		t.Fatalf("%v\n%s", err, output)
	}
	return lines
}
