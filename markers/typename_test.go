package markers

import (
	"slices"
	"testing"
)

func TestParseTypeName(t *testing.T) {
	for text, want := range map[string]TypeName{
		"Widget":                    {"", "Widget"},
		"apps/v1.Deployment":        {"k8s.io/api/apps/v1", "Deployment"},
		"storage/v1beta1.CSINode":   {"k8s.io/api/storage/v1beta1", "CSINode"},
		"example.com/api/v1.Widget": {"example.com/api/v1", "Widget"},
		"operator/api/v1.Widget":    {"operator/api/v1", "Widget"},
	} {
		if got, err := ParseTypeName(text); err != nil || got != want {
			t.Errorf("%s: got %v, %v; want %v", text, got, err, want)
		}
	}
	for text, want := range map[string]string{
		"":                  "is not a type",
		"apps/v1":           "is not a type",
		"*Widget":           "is not a type",
		"appsv1.Deployment": "write apps/v1.Deployment",
		"v1.Secret":         "write core/v1.Secret",
		".Widget":           "not an import path",
		"../v1.Widget":      "not an import path",
		"k8s.io/....Pod":    "not an import path",
		"all.Pod":           "not an import path",
		"-flag/x.Pod":       "not an import path",
	} {
		_, err := ParseTypeName(text)
		checkError(t, "^"+text, want, err)
	}
}

func TestTypeNames(t *testing.T) {
	marker, errs := Parse("+kube:owns:for=Widget,type=core/v1.Pod,via={not/a/type,batch/v1.Job}")
	if errs != nil {
		t.Fatal(errs)
	}
	want := []TypeName{{"", "Widget"}, {"k8s.io/api/core/v1", "Pod"}, {"k8s.io/api/batch/v1", "Job"}}
	if got := marker.TypeNames(); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
