package generator

import (
	"bytes"
	"fmt"
	"path/filepath"

	"github.com/predicategen/predicate-gen/generator/internal/outdir"
	"github.com/predicategen/predicate-gen/templates"
)

const stubNote = "// This file is no longer needed."

// stub returns an empty Go file. go generate lists every file before it runs the
// first directive, and stops with an error at one that a generator has removed since.
func stub(out *output, path string) []byte {
	head, name := "// "+outdir.Stamp+"\n", out.PackageName
	if dir := filepath.Dir(path); dir != out.Path {
		head, name = head+"// "+outdir.CopyLabel+templates.RuntimePath+"\n", filepath.Base(dir)
	}
	return fmt.Appendf(nil, "%s\npackage %s\n\n%s Delete it, or run predicate-gen outside go generate.\n", head, name, stubNote)
}

func isStub(content []byte) bool {
	return bytes.Contains(outdir.Normalize(content), []byte("\n\n"+stubNote+" "))
}
