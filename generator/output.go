package generator

import (
	"context"
	"fmt"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/predicategen/predicate-gen/generator/internal/diag"
	"github.com/predicategen/predicate-gen/generator/internal/emit"
	"github.com/predicategen/predicate-gen/generator/internal/load"
	"github.com/predicategen/predicate-gen/generator/internal/outdir"
	"github.com/predicategen/predicate-gen/generator/internal/plan"
)

const defaultOutputDir = "watches"

// output is a directory, and the inputs whose code goes there.
type output struct {
	*outdir.Dir
	inputs []*load.Input
	// shared is set for an --output-dir.
	shared bool
	// module and importPath are unset if the directory is only to be cleared.
	module     outdir.Module
	importPath string
	// plan is nil if there is nothing to generate.
	plan *plan.Package
	// These are the result of rendering the plan.
	files     []emit.File
	clashes   []emit.Clash
	renderErr error
}

// outputsFor returns the directories to write to or to clear.
func (r *run) outputsFor(inputs []*load.Input, outputDir string) (outputs []*output) {
	modules := outdir.Modules{}
	add := func(path string, inputs ...*load.Input) {
		out := &output{inputs: inputs, shared: outputDir != ""}
		var err error
		if out.Dir, err = outdir.Read(path); err == nil && (out.shared || hasMarkers(inputs[0])) {
			out.module, out.importPath, err = modules.Find(path)
		}
		if err != nil {
			r.diags.Errorf(diag.File(path), "%v", err)
			return
		}
		outputs = append(outputs, out)
	}
	if outputDir != "" {
		add(r.absolute(outputDir), inputs...)
		return outputs
	}
	for _, input := range slices.Concat(inputs, deletedInputs(inputs)) {
		path := filepath.Join(input.Dir, defaultOutputDir)
		switch {
		case input.Editable && (hasMarkers(input) || isDir(path)):
			add(path, input)
		case hasMarkers(input):
			r.diags.Errorf(token.Position{}, "%s is a dependency, so the output cannot be written to its directory; pass --output-dir with a directory in your own module", input.ImportPath)
		}
	}
	return outputs
}

// deletedInputs returns the packages that are gone, but whose output the patterns still match.
func deletedInputs(inputs []*load.Input) (deleted []*load.Input) {
	for _, input := range inputs {
		parent, isOutput := strings.CutSuffix(input.ImportPath, "/"+defaultOutputDir)
		if dir := filepath.Dir(input.Dir); isOutput && input.Editable && !input.IsModuleRoot && !holdsGoFiles(dir) {
			deleted = append(deleted, &load.Input{ImportPath: parent, Dir: dir, Editable: true})
		}
	}
	return deleted
}

// otherSources returns the packages that the directory's files came from, and that are not among its inputs now.
func (o *output) otherSources() []string {
	return slices.DeleteFunc(slices.Clone(o.Sources), func(source string) bool {
		return slices.ContainsFunc(o.inputs, func(input *load.Input) bool { return input.ImportPath == source })
	})
}

// isCopy reports whether the directory came along when another input was
// copied, as for a new API version. The original still has that input's code.
func (o *output) isCopy() bool {
	if o.shared || len(o.Sources) != 1 {
		return false
	}
	relative, inModule := strings.CutPrefix(o.Sources[0]+"/", o.module.Path+"/")
	if !inModule {
		return false
	}
	original, err := outdir.Read(filepath.Join(o.module.Dir, filepath.FromSlash(relative), defaultOutputDir))
	return err == nil && slices.Equal(original.Sources, o.Sources)
}

// checkOtherSources refuses to drop the code of a package that still has markers.
func (r *run) checkOtherSources(ctx context.Context, out *output) {
	others := out.otherSources()
	if len(others) == 0 || out.isCopy() {
		return
	}
	marked, err := r.loader.StillMarked(ctx, out.module.Dir, others)
	if err != nil {
		r.diags.Errorf(diag.File(out.Path), "cannot tell whether %s still needs its code here: %v", strings.Join(others, ", "), err)
	} else if len(marked) > 0 {
		r.diags.Errorf(diag.File(out.Path), "this run would drop the code generated here for %s; name all the packages in one run with --output-dir, "+
			"or delete this directory's zz_generated.*.go files if you no longer need that code", strings.Join(marked, ", "))
	}
}

// checkModule refuses to write code that its module could not compile.
func (r *run) checkModule(out *output) {
	if !out.module.HasControllerRuntime {
		r.diags.Errorf(diag.File(filepath.Join(out.module.Dir, "go.mod")), "the output imports sigs.k8s.io/controller-runtime, which module %s does not require; "+
			"pass --output-dir with a directory in your operator's module, or run go get sigs.k8s.io/controller-runtime here", out.module.Path)
	}
}

func hasMarkers(input *load.Input) bool {
	return len(input.Markers) > 0
}

func describeInputs(inputs []*load.Input) string {
	if len(inputs) == 1 {
		return inputs[0].ImportPath
	}
	return fmt.Sprintf("any of the %d packages", len(inputs))
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// holdsGoFiles is true also for a directory that cannot be read.
func holdsGoFiles(dir string) bool {
	entries, err := os.ReadDir(dir)
	return err != nil || slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return filepath.Ext(entry.Name()) == ".go" })
}
