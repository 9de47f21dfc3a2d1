package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/predicategen/predicate-gen/generator"
	"github.com/predicategen/predicate-gen/markers"
)

const usage = `predicate-gen generates controller-runtime predicates, handlers and indexes
from +kube: markers.

Usage:
  predicate-gen [flags] [packages]

Name packages as you would for go list, such as ./api/... The default is the
package in the current directory.

Flags:
  --output-dir DIR   write one package to DIR, instead of watches/ under each
                     input package
  --header-file F    put the text of F at the top of each Go file
  --year YEAR        replace the word YEAR in the header with this year
  --tags A,B         build tags, in addition to those in GOFLAGS
  --report F         also write a Markdown page to F, which lists the events
                     that trigger a reconcile of each kind
  --check            write nothing; print a diff of what is out of date
  --markers          print the marker reference
  --version          print the version
  --help             print this text

Exit status: 0 on success, 1 if --check found a difference, 2 on any error.
`

type options struct {
	generator.Config
	check, markers, version bool
}

func (o *options) flags() *flag.FlagSet {
	flags := flag.NewFlagSet("predicate-gen", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	for name, target := range map[string]*string{"output-dir": &o.OutputDir, "header-file": &o.HeaderFile, "year": &o.Year, "report": &o.Report} {
		flags.Func(name, "", func(value string) error {
			// An unset shell variable leaves the value empty, or makes the next flag the value.
			if value == "" || strings.HasPrefix(value, "-") {
				return errors.New("it needs a value")
			}
			*target = value
			return nil
		})
	}
	flags.Func("tags", "", func(value string) error {
		if strings.HasPrefix(value, "-") {
			return errors.New("it needs a value")
		}
		o.Tags = append(o.Tags, value)
		return nil
	})
	flags.BoolVar(&o.check, "check", false, "")
	flags.BoolVar(&o.markers, "markers", false, "")
	flags.BoolVar(&o.version, "version", false, "")
	return flags
}

// parseArgs reads flags and patterns in any order. All that follows "--" is a pattern.
func parseArgs(args []string) (*options, error) {
	opts := &options{}
	flags := opts.flags()
	if end := slices.Index(args, "--"); end >= 0 {
		args, opts.Patterns = args[:end], slices.Clone(args[end+1:])
	}
	for len(args) > 0 {
		if err := flags.Parse(args); err != nil {
			return nil, explain(err, flags)
		}
		if args = flags.Args(); len(args) > 0 {
			opts.Patterns, args = append(opts.Patterns, args[0]), args[1:]
		}
	}
	for _, pattern := range opts.Patterns {
		if strings.Contains(pattern, "=") && !strings.HasPrefix(pattern, ".") {
			return nil, fmt.Errorf("%s is not a package pattern; unlike controller-gen, write predicate-gen --header-file FILE ./api/... (see --help)", pattern)
		}
	}
	return opts, nil
}

// explain spells a flag as the usage text does, and suggests one for a flag that does not exist.
func explain(err error, flags *flag.FlagSet) error {
	if errors.Is(err, flag.ErrHelp) {
		return err
	}
	unknown, ok := strings.CutPrefix(err.Error(), "flag provided but not defined: -")
	if !ok {
		return fmt.Errorf("%s; see --help", strings.NewReplacer("flag -", "flag --", "argument: -", "argument: --", "for -", "for --").Replace(err.Error()))
	}
	var names []string
	flags.VisitAll(func(f *flag.Flag) { names = append(names, f.Name) })
	if closest, ok := markers.Closest(unknown, names); ok {
		return fmt.Errorf("unknown flag --%s; did you mean --%s?", unknown, closest)
	}
	return fmt.Errorf("unknown flag --%s; see --help", unknown)
}
