package generator_test

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/predicategen/predicate-gen/generator"
)

func TestAHashOfASecretsDataNeedsAKey(t *testing.T) {
	t.Parallel()
	const secret, lastApplied = "for=core/v1.Secret", `metadata.annotations["kubectl.kubernetes.io/last-applied-configuration"]`
	needsKey := map[string]bool{
		secret:                                           true,
		secret + ",fields=*":                             true,
		secret + `,fields=data["a"]`:                     true,
		secret + ",ignore=data":                          true, // It covers stringData.
		secret + ",fields=" + lastApplied:                true,
		secret + ",fields=metadata.annotations":          true,
		secret + `,fields=metadata.annotations["kube*"]`: true,
		secret + ",fields=*,ignore={data,stringData}":    true,
		"for=core/v1.SecretList":                         true,
		"for=Widget":                                     true,
		"for=Widget,fields=defined":                      true,
		"for=Widget,fields=inline.data":                  true,

		secret + ",fields=data,unkeyed=true":                          false,
		secret + ",fields={type,metadata.labels}":                     false,
		secret + ",ignore={data,stringData}":                          false,
		secret + `,fields=metadata.annotations["a"]`:                  false,
		secret + ",fields=metadata.annotations,ignore=" + lastApplied: false,
		"for=core/v1.ConfigMap":                                       false,
		"for=Widget,fields=inline.type":                               false,
	}
	declarations, nameOf := "", map[string]string{}
	for arguments := range needsKey {
		nameOf[arguments] = fmt.Sprintf("N%dHash", len(nameOf))
		declarations += fmt.Sprintf("// +kube:hash:%s,name=%s\n", arguments, strings.TrimSuffix(nameOf[arguments], "Hash"))
	}
	declarations += "\ntype Defined corev1.Secret\n\n" +
		objectType("Widget", "", "Defined []Defined `json:\"defined\"`\nInline struct{ corev1.Secret } `json:\"inline\"`")
	dir := extractModule(t, &txtar.Archive{Files: []txtar.File{apiPackage("api", "example.com", declarations, "Widget")}})
	generateCleanly(t, generator.Config{Dir: dir, Patterns: []string{"./api"}})

	output := readFile(t, dir, "api/watches/zz_generated.watches.go")
	for arguments, want := range needsKey {
		result := map[bool]string{true: "HasherNeedingKey[", false: "Hasher["}[want]
		if !strings.Contains(output, nameOf[arguments]+"() "+result) {
			t.Errorf("%s does not return a %s...]", arguments, result)
		}
	}
}
