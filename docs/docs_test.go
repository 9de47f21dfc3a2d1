// Package docs_test keeps the manual true: its snippets are real code, and its links lead somewhere.
package docs_test

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/predicategen/predicate-gen/internal/scratch"
)

var (
	goSnippet   = regexp.MustCompile("(?ms)(?:^<!-- from: (\\S+) -->\n)?^```go\n(.*?)^```")
	makeSnippet = regexp.MustCompile("(?ms)^```make\n(.*?)^```")
	codeBlock   = regexp.MustCompile("(?ms)^```.*?^```")
	localLink   = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(content), "\r\n", "\n")
}

func eachPage(t *testing.T, check func(t *testing.T, path, text string)) {
	t.Helper()
	paths, err := filepath.Glob("*.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range append(paths, "../README.md", "../examples/README.md", "../runtime/hash/FORMAT.md") {
		t.Run(filepath.Base(path), func(t *testing.T) { check(t, path, read(t, path)) })
	}
}

// squeeze leaves a line's words, so that indentation and alignment do not count.
func squeeze(code string) string {
	text := "\n"
	for line := range strings.Lines(code) {
		if words := strings.Fields(line); len(words) > 0 {
			text += strings.Join(words, " ") + "\n"
		}
	}
	return text
}

func TestGoSnippetsAreExcerpts(t *testing.T) {
	eachPage(t, func(t *testing.T, _, text string) {
		for _, snippet := range goSnippet.FindAllStringSubmatch(text, -1) {
			if snippet[1] == "" {
				t.Errorf("this snippet needs a line <!-- from: FILE --> above it:\n%s", snippet[2])
				continue
			}
			rest := squeeze(read(t, filepath.Join("..", snippet[1])))
			for part := range strings.SplitSeq(squeeze(snippet[2]), "\n// ...\n") {
				_, after, found := strings.Cut(rest, squeeze(part))
				if !found {
					t.Errorf("%s does not hold:\n%s", snippet[1], part)
				}
				rest = "\n" + after
			}
		}
	})
}

func TestLinksLeadSomewhere(t *testing.T) {
	eachPage(t, func(t *testing.T, path, text string) {
		for _, link := range localLink.FindAllStringSubmatch(codeBlock.ReplaceAllString(text, ""), -1) {
			target, anchor := path, link[2]
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Error(err)
			} else if anchor != "" && !slices.Contains(anchorsOf(read(t, target)), anchor) {
				t.Errorf("%s has no heading for #%s", target, anchor)
			}
		}
	})
}

// anchorsOf returns the anchors that GitHub gives a page's headings.
func anchorsOf(text string) (anchors []string) {
	for _, match := range heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(text, ""), -1) {
		anchors = append(anchors, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return anchors
}

// TestMakeSnippetsGenerate runs each snippet in a project that has the binary installed and no output yet.
func TestMakeSnippetsGenerate(t *testing.T) {
	bin := t.TempDir()
	run(t, "..", "go", "build", "-o", bin, "./cmd/predicate-gen")
	eachPage(t, func(t *testing.T, _, text string) {
		for _, snippet := range makeSnippet.FindAllStringSubmatch(text, -1) {
			dir := t.TempDir()
			if err := errors.Join(os.CopyFS(filepath.Join(dir, "bin"), os.DirFS(bin)), scratch.Module(dir, "example.com/op", scratch.Imported)); err != nil {
				t.Fatal(err)
			}
			for name, content := range map[string]string{
				"Makefile":                "LOCALBIN ?= $(CURDIR)/bin\ngenerate manifests:\n" + snippet[1],
				"hack/boilerplate.go.txt": "// Copyright YEAR.\n",
				"api/v1/types.go":         read(t, "../testdata/cases/quickstart/api/v1/types.go"),
			} {
				write(t, filepath.Join(dir, name), content)
			}
			run(t, dir, "make", "generate", "PREDICATE_GEN=bin/predicate-gen")
			if !strings.Contains(read(t, filepath.Join(dir, "api/v1/watches/zz_generated.watches.go")), "func WidgetController()") {
				t.Errorf("this snippet generated no controller:\n%s", snippet[1])
			}
		}
	})
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}

func run(t *testing.T, dir, name string, args ...string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), name, args...)
	command.Dir = dir
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%s %s: %v\n%s", name, args, err, bytes.TrimSpace(output))
	}
}
