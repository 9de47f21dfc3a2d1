package conformance_test

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// BenchmarkManyPaths times the generator on 400 and on 1,600 paths of one function.
// x-400 says how many times as long the larger run takes, which is under 4 if the time is linear.
func BenchmarkManyPaths(b *testing.B) {
	const (
		ref       = "// +kube:ref:for=Big,type=Big,path=spec.Name,fields="
		unordered = "\ntype Spec struct {\nName string\n// +kube:unordered\nItems []Item\n}\n"
	)
	// The repeated text stands between the other two, with a number in place of its #.
	for _, input := range []struct{ name, before, repeated, after string }{
		{"keys in an unordered list", "", ref + `spec.Items[*].labels["k#"]`, unordered},
		{"selectors on an unordered list", "", ref + "spec.Items[name=n#].text", unordered},
		{
			"fields in an unordered list", "// +kube:predicate:for=Big,fields=metadata.labels,unordered=spec.Items\n\ntype Wide struct {\n",
			"// +kube:watch\nF# string", "}\ntype Spec struct { Items []Wide }\n",
		},
		{"refs to one kind", "type Spec struct {\n", "// +kube:ref:type=core/v1.Secret,fields=*\nF# string", "}\n"},
	} {
		b.Run(input.name, func(b *testing.B) {
			dir := newScratch(b, "scale")
			timeOf := func(count int) time.Duration {
				writeFile(b, filepath.Join(dir, "spec.go"), "package scale\n\n"+input.before+numbered(input.repeated, count)+input.after)
				start := time.Now()
				generate(b, dir)
				return time.Since(start)
			}
			var small, large time.Duration
			for b.Loop() {
				small, large = small+timeOf(400), large+timeOf(1600)
			}
			b.ReportMetric(small.Seconds()/float64(b.N), "s/400")
			b.ReportMetric(float64(large)/float64(small), "x-400")
		})
	}
}

func numbered(template string, count int) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(strings.ReplaceAll(template, "#", strconv.Itoa(i)) + "\n")
	}
	return text.String()
}
