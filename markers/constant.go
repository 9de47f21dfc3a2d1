package markers

import (
	"go/token"
	"strings"
)

// ParseConstant parses $ShardKey or $core/v1.NamespaceDefault. After the $, a constant is named as a type is.
func ParseConstant(text string) (TypeName, *Error) {
	name, hasSign := strings.CutPrefix(text, "$")
	if !hasSign {
		return TypeName{}, errorAt(0, "a constant starts with $")
	}
	return parseGoName(name, "constant",
		"write $Name for one of this package, $core/v1.NamespaceDefault for one under k8s.io/api, or $example.com/operator/api/v1.Name")
}

// ParseFuncName parses the value of func=. A function is named as a type is.
func ParseFuncName(text string) (TypeName, *Error) {
	if name, isCall := strings.CutSuffix(text, "()"); isCall && token.IsIdentifier(name) {
		return TypeName{}, errorAt(len(name), "func= takes only the function's name; write func=%s", name)
	}
	return parseGoName(text, "function", "write Name for one of this package, or example.com/operator/api/v1.Name")
}

// constantsIn returns the constants in a test, or in a path, which reads as a test too.
func constantsIn(text string) (names []TypeName) {
	test, _ := ParseTest(text) // What does not parse has no constants.
	for _, segment := range test.Path {
		test.Values = append(test.Values, Value{Text: segment.Value, Constant: segment.Constant})
	}
	for _, value := range test.Values {
		if name, err := ParseConstant(value.Text); err == nil && value.Constant {
			names = append(names, name)
		}
	}
	return names
}
