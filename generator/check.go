package generator

import (
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/predicategen/predicate-gen/generator/internal/outdir"
)

// Check returns what Write would do as a unified diff, which is empty if the files on disk are up to date.
func Check(result *Result) string {
	var diff strings.Builder
	for _, file := range result.stale() {
		if file.Content == nil && isStub(file.previous) {
			continue
		}
		label := func(side string, content []byte) string {
			if content == nil {
				return "/dev/null"
			}
			return side + strings.TrimPrefix(filepath.ToSlash(result.relative(file.Path)), "/")
		}
		diff.WriteString(udiff.Unified(label("a/", file.previous), label("b/", file.Content), string(outdir.Normalize(file.previous)), string(file.Content)))
	}
	return diff.String()
}
