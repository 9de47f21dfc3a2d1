// Command predicate-gen generates controller-runtime predicates, handlers and
// indexes from +kube: markers. Run it with --help for its flags.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/predicategen/predicate-gen/generator"
	"github.com/predicategen/predicate-gen/markers"
)

const (
	exitOK    = 0
	exitDrift = 1
	exitError = 2
)

func main() {
	// A run is short and its heap is small. At the default, collecting takes a sixth of its CPU time.
	debug.SetGCPercent(300)
	os.Exit(run(os.Args[1:], streams{os.Stdout, os.Stderr}))
}

// run returns the exit code.
func run(args []string, s streams) int {
	opts, err := parseArgs(args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		return s.print(usage)
	case err != nil:
		return s.fail(err)
	case opts.version:
		return s.print("predicate-gen " + version() + "\n")
	case opts.markers:
		return s.print(markers.Reference())
	}

	opts.InGoGenerate = os.Getenv("GOFILE") != "" && !opts.check

	// An interrupt must not leave staged files behind.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	result := generator.Generate(ctx, opts.Config)
	if ctx.Err() != nil {
		return s.fail(errors.New("interrupted; nothing was written"))
	}
	for _, diagnostic := range result.Diagnostics {
		s.log(diagnostic.String())
	}
	switch {
	case result.Failed():
		return exitError
	case opts.check:
		return check(result, s)
	}
	if err := generator.Write(ctx, result); err != nil {
		return s.fail(err)
	}
	return exitOK
}

func check(result *generator.Result, s streams) int {
	diff := generator.Check(result)
	if diff == "" {
		return exitOK
	}
	if code := s.print(diff); code != exitOK {
		return code
	}
	s.log("predicate-gen: the generated files are out of date; run the same command without --check")
	return exitDrift
}

// version is the module's version, which the go command takes from git when it builds in a clone.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// streams holds standard output, for what was asked for, and standard error, for messages.
type streams struct {
	out, err io.Writer
}

func (s streams) print(text string) int {
	if _, err := io.WriteString(s.out, text); err != nil {
		return s.fail(err)
	}
	return exitOK
}

func (s streams) fail(err error) int {
	s.log("predicate-gen: " + err.Error())
	return exitError
}

func (s streams) log(line string) {
	_, _ = fmt.Fprintln(s.err, line) // There is nowhere left to report a failure.
}
