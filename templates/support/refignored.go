package support

//support:needs recentset

import (
	"crypto/sha256"
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
)

// loggedNames holds a digest of each ignored name that was logged, and of where it stands.
var loggedNames struct {
	sync.Mutex
	recentSet[[sha256.Size]byte]
}

// logIgnoredName logs a name that holds a "/", once for each relation and referrer.
func logIgnoredName(relation string, referrer client.Object, name string) {
	key := client.ObjectKeyFromObject(referrer)
	digest := sha256.Sum256([]byte(relation + " " + key.String() + " " + name))
	loggedNames.Lock()
	isNew := !loggedNames.has(digest)
	loggedNames.add(digest)
	loggedNames.Unlock()
	if isNew {
		logf.Log.WithName("predicate-gen").Info(`A name with a "/" refers to nothing; to read a string as namespace/name, add crossNamespace=true to its +kube:ref`,
			"relation", relation, "object", key, "name", name)
	}
}
