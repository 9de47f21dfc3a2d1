// Package templates holds the source of the runtime module, for output that has a copy of it.
//
// Embedding cannot reach into another module, so the source is in an archive, which make generate builds.
package templates

import (
	"archive/zip"
	_ "embed"
	"io/fs"
	"strings"
)

// RuntimePath is the import path of the runtime module.
const RuntimePath = "github.com/predicategen/predicate-gen/runtime"

//go:embed runtime.zip
var archive string

// Runtime returns the runtime's packages without their tests, each in a directory of its name.
func Runtime() (fs.FS, error) {
	return zip.NewReader(strings.NewReader(archive), int64(len(archive)))
}
