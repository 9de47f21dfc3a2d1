//go:build unix

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/predicategen/predicate-gen/internal/scratch"
)

// BenchmarkGenerate runs whole processes in turn: ours, controller-gen object,
// and a bare go list, which is the floor. It reports ratios of medians.
func BenchmarkGenerate(b *testing.B) {
	controllerGen := os.Getenv("CONTROLLER_GEN")
	if controllerGen == "" {
		b.Fatal("CONTROLLER_GEN is not set; run make bench")
	}
	for _, size := range []struct {
		name     string
		packages int
		// extra is one more file in the first package.
		extra string
	}{
		{name: "packages=1", packages: 1},
		{name: "packages=20", packages: 20},
		{name: "packages=200", packages: 200},
		{name: "packages=1,owns=Deployment", packages: 1, extra: `package v1

import _ "k8s.io/api/apps/v1"

// +kube:owns:for=Widget,type=apps/v1.Deployment
// +kube:controller:for=Widget
`},
	} {
		b.Run(size.name, func(b *testing.B) {
			dir := manyPackages(b, size.packages)
			if size.extra != "" {
				must(b, writeFile(filepath.Join(dir, "group0", "v1", "extra.go"), []byte(size.extra)))
			}
			ours := &process{args: []string{filepath.Join(binDir, "predicate-gen"), "./..."}}
			peer := &process{args: []string{controllerGen, "object", "paths=./..."}}
			floor := &process{args: []string{"go", "list", "-deps", "-json", "./..."}}
			for b.Loop() {
				// Each starts from the API packages alone, so that our output costs the others nothing.
				for _, p := range []*process{peer, floor, ours} {
					p.run(b, dir)
				}
				removeOutput(b, dir)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(ours.seconds)*1000, "ms")
			b.ReportMetric(median(ours.seconds)/median(peer.seconds), "time/controller-gen")
			b.ReportMetric(median(ours.seconds)/median(floor.seconds), "time/go-list")
			b.ReportMetric(median(ours.peaks)/median(peer.peaks), "memory/controller-gen")
			b.ReportMetric(float64(countGoCalls(b, dir)), "go-calls")
		})
	}
}

func TestGoCallsDoNotGrow(t *testing.T) {
	one, many := countGoCalls(t, manyPackages(t, 1)), countGoCalls(t, manyPackages(t, 20))
	if one == 0 || many != one {
		t.Errorf("the go command ran %d times for 1 package, and %d times for 20", one, many)
	}
}

// process is a command, and what its runs took.
type process struct {
	args []string
	// peaks holds the resident size of the largest process of each run, in the system's unit.
	seconds, peaks []float64
}

func (p *process) run(tb testing.TB, dir string, env ...string) {
	var stderr bytes.Buffer
	command := exec.Command(p.args[0], p.args[1:]...)
	command.Dir, command.Stderr = dir, &stderr
	command.Env = append(command.Environ(), env...)
	start := time.Now()
	if err := command.Run(); err != nil {
		tb.Fatalf("%s: %v\n%s", command, err, &stderr)
	}
	p.seconds = append(p.seconds, time.Since(start).Seconds())
	p.peaks = append(p.peaks, float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss))
}

func median(values []float64) float64 {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

func manyPackages(tb testing.TB, count int) (dir string) {
	dir = tb.TempDir()
	must(tb, scratch.Module(dir, "example.com/op", scratch.Copied))
	for i := range count {
		must(tb, writeAPI(filepath.Join(dir, fmt.Sprintf("group%d", i), "v1"), "Widget"))
	}
	return dir
}

func removeOutput(tb testing.TB, dir string) {
	outputs, err := filepath.Glob(filepath.Join(dir, "*", "v1", "watches"))
	if err != nil || len(outputs) == 0 {
		tb.Fatalf("found no output (error: %v)", err)
	}
	for _, output := range outputs {
		must(tb, os.RemoveAll(output))
	}
}

// countGoCalls runs predicate-gen with a go command that logs each call.
func countGoCalls(tb testing.TB, dir string) int {
	realGo, err := exec.LookPath("go")
	must(tb, err)
	shim := tb.TempDir()
	calls := filepath.Join(shim, "calls")
	must(tb, os.WriteFile(filepath.Join(shim, "go"), []byte("#!/bin/sh\necho >>\"$CALLS\"\nexec \"$REAL_GO\" \"$@\"\n"), 0o777))
	ours := &process{args: []string{filepath.Join(binDir, "predicate-gen"), "./..."}}
	ours.run(tb, dir, "PATH="+shim+":"+os.Getenv("PATH"), "CALLS="+calls, "REAL_GO="+realGo)
	lines, err := os.ReadFile(calls)
	must(tb, err)
	return len(lines)
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
