package audit

import (
	"strings"
	"testing"
)

func TestWidenMarker(t *testing.T) {
	for _, test := range []struct{ marker, paths, want string }{
		{"+kube:predicate", "status.a", "+kube:predicate:also=status.a"},
		{"+kube:predicate:when=!spec.paused,also=status.a", "status.b", "+kube:predicate:when=!spec.paused,also={status.a,status.b}"},
		{`+kube:predicate:only={a=="x,}"},fields={spec, data["a;b"]}`, "status.a", `+kube:predicate:only={a=="x,}"},fields={spec,data["a;b"],status.a}`},
		{"+kube:predicate:name=Ready,becomes=status.ready", "status.a", "+kube:predicate:name=Ready,becomes=status.ready,fields=status.a"},
		{"+kube:predicate:ignore=spec.a;spec.ab", "spec.a status.a", "+kube:predicate:ignore=spec.ab,also=status.a"},
		{`+kube:predicate:ignore=metadata.labels["a"]`, "metadata.labels", "+kube:predicate"},
		{"+kube:owns:type=batch/v1.Job,fields=spec", "status.failed", "+kube:owns:type=batch/v1.Job,fields={spec,status.failed}"},
		{"+kube:owns:type=batch/v1.Job,ignore=status", "status.failed", "+kube:owns:type=batch/v1.Job"},
		{"+kube:owns:type=Part,ignore=status", "spec.note", "+kube:owns:type=Part,ignore=status,fields={*,spec.note}"},
		{"+kube:ref:type=core/v1.Secret,fields=data", versionPath, "+kube:ref:type=core/v1.Secret,everyUpdate=true"},
	} {
		if got := widenMarker(test.marker, strings.Fields(test.paths)); got != test.want {
			t.Errorf("%s with %s: got %s, want %s", test.marker, test.paths, got, test.want)
		}
	}
}

func TestUnwatchedBy(t *testing.T) {
	for arguments, want := range map[string]string{
		",fields=spec":                          "metadata.labels",
		",fields=spec.replicas":                 "metadata.labels",
		",fields=specimen":                      "metadata.labels spec",
		`,fields={spec,metadata.labels["a"]}`:   "",
		",fields=status,ignore=metadata.labels": "spec",
		",fields={*,status}":                    "",
		",ignore=status":                        "",
	} {
		if got := strings.Join(unwatchedBy("+kube:owns:type=Part"+arguments, []string{"metadata.labels", "spec"}), " "); got != want {
			t.Errorf("%s: got %q, want %q", arguments, got, want)
		}
	}
}
