package generator

import (
	"bytes"
	"fmt"

	"github.com/predicategen/predicate-gen/generator/internal/outdir"
)

// stubNote also starts the note in the stubs of earlier releases.
const stubNote = "// This file is no longer needed."

// stub returns an empty Go file. go generate lists every file before it runs the
// first directive, and stops with an error at one that a generator has removed since.
func stub(packageName string) []byte {
	return fmt.Appendf(nil, "// %s\n\npackage %s\n\n%s Delete it, or run predicate-gen outside go generate.\n", outdir.Stamp, packageName, stubNote)
}

func isStub(content []byte) bool {
	return bytes.Contains(outdir.Normalize(content), []byte("\n\n"+stubNote+" "))
}
