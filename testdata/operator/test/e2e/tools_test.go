package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

var (
	findPredicateGen  = findTool("PREDICATE_GEN", "bin/predicate-gen")
	findControllerGen = findTool("CONTROLLER_GEN", "bin/controller-gen")
)

func predicateGen(t testing.TB) string {
	path, err := findPredicateGen()
	must(t, err)
	return path
}

func controllerGen(t testing.TB) string {
	path, err := findControllerGen()
	must(t, err)
	return path
}

// findTool takes a program from the environment, or else has the Makefile build it.
func findTool(variable, target string) func() (string, error) {
	return sync.OnceValues(func() (string, error) {
		if path := os.Getenv(variable); path != "" {
			return exec.LookPath(path)
		}
		build := exec.Command("make", "-C", moduleRoot, target)
		build.Stderr = os.Stderr
		if err := build.Run(); err != nil {
			return "", err
		}
		return filepath.Abs(filepath.Join(moduleRoot, target))
	})
}

// run returns what a program that succeeds prints.
func run(t testing.TB, dir, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	return string(output)
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}
