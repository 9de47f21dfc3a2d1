package generator

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/predicategen/predicate-gen/generator/internal/outdir"
)

var temporaryPattern = regexp.MustCompile(`^\.predicate-gen-[A-Z2-7]{26,}\.tmp$`)

// temporaryName returns a name for a staged file. The go command ignores a name that starts with a dot.
func temporaryName() string {
	return ".predicate-gen-" + rand.Text() + ".tmp"
}

// ownDirs returns the output directories, and those in them that can hold a copy of the runtime.
func (r *Result) ownDirs() []string {
	dirs := slices.Clone(r.outputDirs)
	for _, dir := range r.outputDirs {
		entries, _ := os.ReadDir(filepath.Join(dir, outdir.CopyDir)) // It need not exist.
		for _, entry := range entries {
			dirs = append(dirs, filepath.Join(dir, outdir.CopyDir, entry.Name()))
		}
	}
	return dirs
}

// leftovers returns the staged files of other runs, wherever this run could stage one.
func (r *Result) leftovers() (paths []string) {
	dirs := r.ownDirs()
	for _, file := range r.Files {
		dirs = append(dirs, filepath.Dir(file.Path))
		if file.previous == nil {
			continue
		}
		if target, err := filepath.EvalSymlinks(file.Path); err == nil {
			dirs = append(dirs, filepath.Dir(target))
		}
	}
	slices.Sort(dirs)
	for _, dir := range slices.Compact(dirs) {
		entries, _ := os.ReadDir(dir) // It need not exist yet.
		for _, entry := range entries {
			if temporaryPattern.MatchString(entry.Name()) {
				paths = append(paths, filepath.Join(dir, entry.Name()))
			}
		}
	}
	return paths
}
