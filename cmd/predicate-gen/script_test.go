package main

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"text/template"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/predicategen/predicate-gen/internal/scratch"
)

var update = flag.Bool("update", false, "rewrite the files in scripts that cmp finds different")

// repository is the root of this checkout, and binDir holds the real binary.
var repository, binDir string

func TestMain(m *testing.M) {
	var err error
	if repository, err = filepath.Abs("../.."); err != nil {
		log.Fatal(err)
	}
	if binDir, err = os.MkdirTemp("", "predicate-gen-test"); err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(binDir) }()
	// The scripts run offline. Their modules require what testdata/cases does, and in
	// a workspace the go command looks into more modules than it does outside one.
	workspace := filepath.Join(binDir, "workspace")
	if err := scratch.Module(workspace, "example.com/op", scratch.Copied); err != nil {
		log.Panic(err)
	}
	if err := writeFile(filepath.Join(workspace, "go.work"), []byte("go 1.26.0\n\nuse .\n")); err != nil {
		log.Panic(err)
	}
	for _, args := range [][]string{{"mod", "download"}, {"-C", workspace, "mod", "download"}, {"-C", workspace, "list", "-deps", "sigs.k8s.io/controller-runtime"}, {"build", "-o", binDir, "."}} {
		command := exec.Command("go", args...)
		if slices.Contains(args, workspace) {
			command.Env = append(os.Environ(), "GOWORK="+filepath.Join(workspace, "go.work"))
		}
		if output, err := command.CombinedOutput(); err != nil {
			log.Panicf("go %s: %v\n%s", args[0], err, output)
		}
	}
	m.Run()
}

// TestScripts runs the real binary on the repositories in testdata/script.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:   filepath.Join(repository, "testdata", "script"),
		Setup: setUp,
		Condition: func(name string) (bool, error) {
			switch name {
			case "root":
				return os.Geteuid() == 0, nil
			case "controller-gen": // CI must not skip what needs it.
				return os.Getenv("CONTROLLER_GEN") != "" || os.Getenv("CI") != "", nil
			default:
				return false, fmt.Errorf("unknown condition %q", name)
			}
		},
		UpdateScripts: *update,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"module":   command(2, module),
			"api":      command(2, func(ts *testscript.TestScript, args []string) error { return writeAPI(ts.MkAbs(args[0]), args[1]) }),
			"replace":  command(3, replace),
			"gen":      command(1, gen),
			"tree":     command(1, tree),
			"shuffled": command(2, shuffled),
		},
	})
}

func setUp(env *testscript.Env) error {
	for _, name := range []string{"CGO_ENABLED", "GOCACHE", "GOFLAGS", "GOMODCACHE", "GOPATH"} {
		value, err := exec.Command("go", "env", name).Output()
		if err != nil {
			return err
		}
		env.Setenv(name, strings.TrimSpace(string(value)))
	}
	for name, value := range map[string]string{
		"PATH": binDir + string(os.PathListSeparator) + os.Getenv("PATH"), "REPOSITORY": repository, "CONTROLLER_GEN": os.Getenv("CONTROLLER_GEN"),
		"HOME": os.Getenv("HOME"), "GOGC": os.Getenv("GOGC"), "XDG_CACHE_HOME": filepath.Join(env.WorkDir, ".tmp"),
		"GOENV": "off", "GOPROXY": "off", "GOTOOLCHAIN": "local", "GOOS": runtime.GOOS, "GOARCH": runtime.GOARCH,
	} {
		env.Setenv(name, value)
	}
	return nil
}

func command(minArgs int, do func(*testscript.TestScript, []string) error) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated || len(args) < minArgs {
			ts.Fatalf("this command takes no ! and at least %d arguments", minArgs)
		}
		ts.Check(do(ts, args))
	}
}

// gen STATUS ARG... runs predicate-gen, and requires that exit status.
func gen(ts *testscript.TestScript, args []string) error {
	got := "exit status 0"
	if err := ts.Exec("predicate-gen", args[1:]...); err != nil {
		got = err.Error()
	}
	if want := "exit status " + args[0]; got != want {
		return fmt.Errorf("got %s, want %s", got, want)
	}
	return nil
}

// replace FILE OLD NEW edits a file. OLD and NEW may hold Go's escapes.
func replace(ts *testscript.TestScript, args []string) error {
	unescape := func(text string) string {
		text, err := strconv.Unquote(`"` + strings.ReplaceAll(text, `"`, `\"`) + `"`)
		ts.Check(err)
		return text
	}
	content, old := ts.ReadFile(args[0]), unescape(args[1])
	if !strings.Contains(content, old) {
		return fmt.Errorf("%s lacks %q", args[0], old)
	}
	return os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(content, old, unescape(args[2]))), 0o666)
}

// tree DIR prints every name below a directory, and each file's hash.
func tree(ts *testscript.TestScript, args []string) error {
	listing, err := listTree(ts.MkAbs(args[0]))
	if err == nil {
		_, err = ts.Stdout().Write(listing)
	}
	return err
}

func listTree(dir string) (listing []byte, err error) {
	root := os.DirFS(dir)
	err = fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		var content []byte
		if err == nil && !entry.IsDir() {
			content, err = fs.ReadFile(root, path)
		}
		listing = fmt.Appendf(listing, "%s %.8x\n", path, sha256.Sum256(content))
		return err
	})
	return listing, err
}

// shuffled RUNS DIR ARG... runs predicate-gen with its arguments in random orders, and requires the same DIR each time.
func shuffled(ts *testscript.TestScript, args []string) error {
	runs, err := strconv.Atoi(args[0])
	ts.Check(err)
	dir, rest := ts.MkAbs(args[1]), slices.Clone(args[2:])
	want, err := listTree(dir)
	ts.Check(err)
	random := rand.New(rand.NewPCG(1, 2))
	for range runs {
		random.Shuffle(len(rest), func(i, j int) { rest[i], rest[j] = rest[j], rest[i] })
		ts.Check(ts.Exec("predicate-gen", rest...))
		if got, err := listTree(dir); err != nil || !bytes.Equal(got, want) {
			return fmt.Errorf("the arguments %q gave\n%swant\n%s(error: %w)", rest, got, want, err)
		}
	}
	return nil
}

// module DIR PATH [imported] starts a module. Its output has a copy of the runtime, unless that is imported.
func module(ts *testscript.TestScript, args []string) error {
	form := scratch.Copied
	if slices.Contains(args[2:], "imported") {
		form = scratch.Imported
	}
	return scratch.Module(ts.MkAbs(args[0]), args[1], form)
}

// writeAPI, which scripts call as api DIR KIND, writes types.go with one marked kind, and its deepcopy file.
func writeAPI(dir, kind string) error {
	for name, source := range map[string]string{"types.go": "types.go.tmpl", "zz_generated.deepcopy.go": "deepcopy.go.tmpl"} {
		parsed, err := template.ParseFiles(filepath.Join(repository, "testdata", "script", source))
		if err != nil {
			return err
		}
		var content bytes.Buffer
		if err := parsed.Execute(&content, kind); err != nil {
			return err
		}
		if err := writeFile(filepath.Join(dir, name), content.Bytes()); err != nil {
			return err
		}
	}
	return nil
}

func writeFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o666)
}
