package conformance_test

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"strconv"
	"testing"

	"k8s.io/utils/dump"

	"example.com/conformance/api/v1/watches"
)

// BenchmarkHash times the hash of a Deployment's template. x-json and x-spew say how many times
// as long its peers take: json.Marshal with SHA-256, and the hash in Kubernetes' own ComputeHash.
func BenchmarkHash(b *testing.B) {
	for _, containers := range []int{3, 30} {
		b.Run(fmt.Sprintf("containers=%d", containers), func(b *testing.B) {
			d, _ := twoVersions(b, deployment(containers))
			b.ReportAllocs()
			for b.Loop() {
				watches.DeploymentTemplateHash().Sum(d)
			}
			times := timeInTurns(b,
				func() bool { return watches.DeploymentTemplateHash().Sum(d) != "" },
				func() bool {
					data, err := json.Marshal(&d.Spec.Template)
					sum := sha256.Sum256(data)
					return err == nil && hex.EncodeToString(sum[:16]) != ""
				},
				func() bool {
					sum := fnv.New32a()
					_, err := fmt.Fprint(sum, dump.ForHash(d.Spec.Template))
					return err == nil && strconv.FormatUint(uint64(sum.Sum32()), 10) != ""
				})
			reportPeers(b, times, "json", "spew")
		})
	}
}
