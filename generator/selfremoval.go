package generator

import (
	"bytes"
	"fmt"
	"runtime"

	"github.com/predicategen/predicate-gen/generator/internal/outdir"
)

const selfRemovalNote = "// This file is no longer needed. go generate removes it, and so does a direct run of predicate-gen."

// selfRemoving returns an empty Go file that deletes itself when go generate
// reads it. That command lists every file before it runs the first directive,
// and stops with an error at one that a generator has removed since.
func selfRemoving(packageName string) []byte {
	command := `sh -c "rm $GOFILE; rmdir \"${DOLLAR}PWD\" 2>/dev/null || true"`
	if runtime.GOOS == "windows" {
		command = "cmd /c del $GOFILE"
	}
	return fmt.Appendf(nil, "// %s\n\npackage %s\n\n%s\n//go:generate %s\n", outdir.Stamp, packageName, selfRemovalNote, command)
}

func isSelfRemoving(content []byte) bool {
	return bytes.Contains(outdir.Normalize(content), []byte("\n"+selfRemovalNote+"\n"))
}
