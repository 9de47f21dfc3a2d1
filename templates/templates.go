// Package templates holds, as text, the support code that generated packages
// carry. The code itself is in the subpackage support, which this package does
// not import: the generator does not link controller-runtime.
package templates

import (
	"embed"
	"io/fs"
	"strings"
)

//go:embed support/*.go
var support embed.FS

// File is one source file of the support code.
type File struct {
	Name, Source string
}

// Support returns the support code's files but for its tests, by name.
func Support() (files []File, err error) {
	paths, err := fs.Glob(support, "support/*.go")
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		source, err := support.ReadFile(path)
		if err != nil {
			return nil, err
		}
		// A checkout on Windows may have changed the line endings.
		files = append(files, File{path, strings.ReplaceAll(string(source), "\r\n", "\n")})
	}
	return files, nil
}
