// Package generator turns +kube: markers into Go code. Generate works in
// memory; Write and Check compare its result with the files on disk.
package generator

import (
	"context"
	"go/token"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/predicategen/predicate-gen/generator/internal/analyze"
	"github.com/predicategen/predicate-gen/generator/internal/diag"
	"github.com/predicategen/predicate-gen/generator/internal/emit"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/outdir"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
	"github.com/predicategen/predicate-gen/generator/internal/report"
	"github.com/predicategen/predicate-gen/templates"
)

// Config says what to generate. The zero value generates for the package in the working directory.
type Config struct {
	// Dir is what patterns and paths are relative to.
	Dir string
	// Patterns name the input packages, as go list reads them.
	Patterns []string
	// OutputDir is one package for all inputs. Without it, each input gets its own in watches/.
	OutputDir string
	// HeaderFile holds the text that heads each Go file, in which Year replaces the word YEAR.
	HeaderFile, Year string
	// Tags are build tags, in addition to those in GOFLAGS.
	Tags []string
	// Report is a Markdown file to write, which lists the events that reconcile each kind.
	Report string
	// InGoGenerate says that go generate started this run. A file that is no longer
	// needed then becomes an empty stub, because go generate fails on a file that vanishes.
	InGoGenerate bool
}

// Generate returns the files that the markers ask for, and every error and warning. It writes nothing.
func Generate(ctx context.Context, config Config) *Result {
	r := &run{diags: &diag.List{}, used: analyze.Used{}}
	if dir, err := filepath.Abs(config.Dir); err != nil {
		r.diags.Errorf(token.Position{}, "cannot find the working directory: %v", err)
	} else {
		r.diags.Dir = dir
		r.generate(ctx, config)
	}
	return newResult(r.files, r.outputDirs, r.diags)
}

// run is the state of one call of Generate.
type run struct {
	diags  *diag.List
	loader *load.Loader
	used   analyze.Used
	header string

	plans      []*plan.Package
	files      []File
	outputDirs []string
}

func (r *run) generate(ctx context.Context, config Config) {
	var err error
	if config.HeaderFile != "" {
		path := r.absolute(config.HeaderFile)
		if header, err := readHeader(path, config.Year); err != nil {
			r.diags.Errorf(diag.File(path), "%v", err)
		} else {
			r.header = header
		}
	}
	if r.loader, err = load.New(ctx, r.diags.Dir, config.Tags, r.diags); err != nil {
		r.diags.Errorf(token.Position{}, "%v", err)
		return
	}
	patterns := config.Patterns
	if len(patterns) == 0 {
		patterns = []string{"."}
	}
	inputs := r.loader.Inputs(ctx, patterns)
	if len(inputs) == 0 {
		return
	}
	if r.diags.Errors() == 0 && !slices.ContainsFunc(inputs, hasMarkers) {
		r.diags.Warnf(token.Position{}, "no +kube: marker in %s; name your API packages, such as ./api/..., and see --markers for what to write there", describeInputs(inputs))
	}

	outputs := r.outputsFor(inputs, config.OutputDir)
	r.analyze(ctx, outputs)
	if r.diags.Errors() == 0 {
		analyze.WarnUnused(r.loader, inputs, r.used, r.diags)
	}
	r.render(outputs)
	for _, out := range outputs {
		r.addFiles(ctx, out, config.InGoGenerate)
	}
	if config.Report != "" {
		r.addReport(r.absolute(config.Report))
	}
}

func (r *run) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(r.diags.Dir, path)
}

// analyze gives each output its plan, loading types once for each module.
func (r *run) analyze(ctx context.Context, outputs []*output) {
	inputs := map[outdir.Module][]*load.Input{}
	for _, out := range outputs {
		inputs[out.module] = append(inputs[out.module], out.inputs...)
	}
	universes := map[outdir.Module]*load.Universe{}
	for _, out := range outputs {
		if !slices.ContainsFunc(out.inputs, hasMarkers) {
			continue
		}
		universe, loaded := universes[out.module]
		if !loaded {
			universe = r.loader.Types(ctx, out.module.Dir, inputs[out.module])
			universes[out.module] = universe
		}
		if universe != nil {
			target := analyze.Output{Name: out.PackageName, ImportPath: out.importPath, Declared: out.Declared}
			out.plan = analyze.Package(universe, target, out.inputs, r.diags, r.used)
		}
	}
}

// render turns each plan into Go source. The outputs share nothing, so they are rendered side by side.
func (r *run) render(outputs []*output) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, out := range outputs {
		if out.plan != nil {
			group.Go(func() error {
				out.files, out.clashes, out.renderErr = emit.Package(out.plan, emit.Output{
					ImportPath: out.importPath, Header: r.header, Declared: out.Declared, ImportsRuntime: out.module.HasRuntime,
				})
				return nil
			})
		}
	}
	_ = group.Wait() // Each output keeps its own error.
}

// addFiles adds an output's files, and the removal of those that it no longer needs.
func (r *run) addFiles(ctx context.Context, out *output, inGoGenerate bool) {
	r.outputDirs = append(r.outputDirs, out.Path)
	if out.plan == nil && !out.shared && len(out.otherSources()) > 0 {
		return // The directory is another run's --output-dir.
	}
	r.checkOtherSources(ctx, out)
	if out.plan != nil {
		r.checkModule(out)
		r.plans = append(r.plans, out.plan)
	}
	if out.renderErr != nil {
		r.diags.Errorf(diag.File(out.Path), "cannot generate this package, which is a bug in predicate-gen: %v", out.renderErr)
	}
	for _, clash := range out.clashes {
		if receiver, _, isMethod := strings.Cut(clash.Name, "."); isMethod {
			r.diags.Errorf(clash.At, "%s is a generated alias, so it cannot have the method %s; make that a function", receiver, clash.Name)
		} else {
			r.diags.Errorf(clash.At, "%s is declared here, and the generated code declares it too; rename yours, or choose another --output-dir", clash.Name)
		}
	}

	copies, err := out.ReadCopies()
	if err != nil {
		r.diags.Errorf(diag.File(out.Path), "%v", err)
	}
	maps.Copy(out.Ours, copies.Ours)
	needed := map[string]bool{}
	for _, file := range out.files {
		path := filepath.Join(out.Path, file.Name)
		needed[path] = true
		if other := copies.Others[filepath.Dir(path)]; other != "" {
			delete(copies.Others, filepath.Dir(path))
			r.diags.Errorf(diag.File(other), "this directory is for a copy of the runtime; move your files, choose another --output-dir, or add %s to go.mod", templates.RuntimePath)
		}
		// A file that has appeared since the directory was read is another run's, which Write finds out.
		if out.Ours[path] == nil {
			r.readOurs(path)
		}
		r.files = append(r.files, File{Path: path, Content: file.Content, previous: out.Ours[path]})
	}
	for path, content := range out.Ours {
		if needed[path] {
			continue
		}
		file := File{Path: path, previous: content}
		// go generate takes directories in order, so it is done with those that sort before its current one.
		if inGoGenerate && filepath.Dir(path) >= r.diags.Dir {
			file.Content = stub(out, path)
		}
		r.files = append(r.files, file)
	}
	if file, ok := gitAttributes(out.Path, len(out.files) > 0); ok {
		r.files = append(r.files, file)
	}
}

func (r *run) addReport(path string) {
	if filepath.Ext(path) == ".go" {
		r.diags.Errorf(diag.File(path), "the report is Markdown; give --report a name such as watches.md")
		return
	}
	r.files = append(r.files, File{Path: path, Content: report.Markdown(r.plans), previous: r.readOurs(path)})
}

// readOurs returns the content of a file that is about to be replaced, and reports it if it is not ours.
func (r *run) readOurs(path string) []byte {
	content, err := readIfExists(path)
	if err != nil {
		r.diags.Errorf(diag.File(path), "cannot write here: %v", cause(err))
	} else if content != nil && !outdir.IsOurs(content) {
		r.diags.Errorf(diag.File(path), "will not overwrite a file that lacks the line %q; move or delete it, or write elsewhere", outdir.Stamp)
	}
	return content
}
