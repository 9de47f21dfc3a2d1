package markers

import (
	"go/token"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/module"
)

// TypeName names a Go type, constant or function.
type TypeName struct {
	// ImportPath is empty for one of the marker's own package.
	ImportPath string
	Name       string
}

var (
	builtinPackage = regexp.MustCompile(`^[a-z]+/v\d[a-z\d]*$`)
	importAlias    = regexp.MustCompile(`^([a-z]*?)(v\d[a-z\d]*)$`)
)

// ParseTypeName parses Widget, apps/v1.Deployment, or an import path and a name.
func ParseTypeName(text string) (TypeName, *Error) {
	return parseGoName(text, "type", "write Widget for a type of this package, apps/v1.Deployment for one under k8s.io/api, or example.com/operator/api/v1.Widget")
}

// parseGoName parses the name of a declaration. Its errors say what that is, and the forms that it can take.
func parseGoName(text, what, forms string) (TypeName, *Error) {
	dot := strings.LastIndex(text, ".")
	name := TypeName{ImportPath: text[:max(dot, 0)], Name: text[dot+1:]}
	if !token.IsIdentifier(name.Name) {
		return TypeName{}, errorAt(0, "%q is not a %s; %s", text, what, forms)
	}
	if dot < 0 {
		return name, nil
	}
	if alias := importAlias.FindStringSubmatch(name.ImportPath); alias != nil {
		if alias[1] == "" {
			alias[1] = "core"
		}
		return TypeName{}, errorAt(0, "a %s goes by its package's path, not by an import name; write %s/%s.%s, or the full import path", what, alias[1], alias[2], name.Name)
	}
	isPattern := strings.Contains(name.ImportPath, "...") || slices.Contains([]string{"all", "cmd", "main", "std", "tool", "work"}, name.ImportPath)
	if isPattern || strings.HasPrefix(text, ".") || module.CheckImportPath(name.ImportPath) != nil {
		return TypeName{}, errorAt(0, "%q is not an import path; %s", name.ImportPath, forms)
	}
	if builtinPackage.MatchString(name.ImportPath) {
		name.ImportPath = "k8s.io/api/" + name.ImportPath
	}
	return name, nil
}
