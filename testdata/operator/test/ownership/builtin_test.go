package ownership

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The generator warns of fields=metadata.generation on these kinds.
func TestKindsWithoutGeneration(t *testing.T) {
	t.Parallel()
	const (
		rbac    = "rbac.authorization.k8s.io/v1 "
		rules   = `"rules":[{"apiGroups":[""],"resources":["pods"],"verbs":["get"]}]`
		roleRef = `"roleRef":{"apiGroup":"rbac.authorization.k8s.io","kind":"ClusterRole","name":"none"}`
		subject = `"subjects":[{"kind":"User","name":"nobody"}]`
		// Where nothing else can be edited, the test shows that no generation is set at all.
		label = `"metadata":{"labels":{"a":"b"}}`
	)
	namespace := env.Namespace(t)
	for _, c := range []struct{ kind, content, edit string }{
		{"apps/v1 ControllerRevision", `"data":{},"revision":1`, `"revision":2`},
		{"certificates.k8s.io/v1 CertificateSigningRequest", `"spec":{"signerName":"example.com/a","usages":["any"],"request":"` + certificateRequest(t) + `"}`, label},
		{"coordination.k8s.io/v1 Lease", `"spec":{}`, `"spec":{"holderIdentity":"a"}`},
		{"node.k8s.io/v1 RuntimeClass", `"handler":"a"`, `"scheduling":{"nodeSelector":{"a":"b"}}`},
		{rbac + "ClusterRole", `"rules":[]`, rules},
		{rbac + "ClusterRoleBinding", roleRef, subject},
		{rbac + "Role", `"rules":[]`, rules},
		{rbac + "RoleBinding", roleRef, subject},
		{"storage.k8s.io/v1 CSINode", `"spec":{"drivers":[]}`, `"spec":{"drivers":[{"name":"a","nodeID":"a"}]}`},
		{"storage.k8s.io/v1 CSIStorageCapacity", `"storageClassName":"a"`, `"capacity":"1Gi"`},
		{"storage.k8s.io/v1 StorageClass", `"provisioner":"a"`, `"allowVolumeExpansion":true`},
		{"storage.k8s.io/v1 VolumeAttachment", `"spec":{"attacher":"a","nodeName":"a","source":{"persistentVolumeName":"a"}}`, label},
		{"v1 ConfigMap", `"data":{}`, `"data":{"a":"b"}`},
		{"v1 Endpoints", `"subsets":[]`, `"subsets":[{"addresses":[{"ip":"192.0.2.1"}]}]`},
		{"v1 Event", `"involvedObject":{"namespace":"` + namespace + `"}`, `"count":2`},
		{"v1 LimitRange", `"spec":{"limits":[]}`, `"spec":{"limits":[{"type":"Pod","max":{"cpu":"1"}}]}`},
		{"v1 Namespace", `"spec":{}`, label},
		{"v1 Node", `"spec":{}`, `"spec":{"unschedulable":true}`},
		{"v1 PersistentVolume", `"spec":{"accessModes":["ReadWriteOnce"],"capacity":{"storage":"1Gi"},"csi":{"driver":"a","volumeHandle":"a"}}`, `"spec":{"capacity":{"storage":"2Gi"}}`},
		{"v1 PersistentVolumeClaim", `"spec":{"accessModes":["ReadWriteOnce"],"resources":{"requests":{"storage":"1Gi"}}}`, `"spec":{"volumeName":"a"}`},
		{"v1 Secret", `"data":{}`, `"data":{"a":"Yg=="}`},
		{"v1 Service", `"spec":{"ports":[{"port":80}]}`, `"spec":{"selector":{"a":"b"}}`},
		{"v1 ServiceAccount", `"secrets":[]`, `"automountServiceAccountToken":false`},
		// A quota comes last, since it holds back other objects until a controller counts them.
		{"v1 ResourceQuota", `"spec":{}`, `"spec":{"hard":{"pods":"1"}}`},
	} {
		apiVersion, kind, _ := strings.Cut(c.kind, " ")
		obj := &unstructured.Unstructured{}
		must(t, obj.UnmarshalJSON([]byte(`{"apiVersion":"`+apiVersion+`","kind":"`+kind+`",`+c.content+`}`)))
		obj.SetNamespace(namespace)
		obj.SetName(namespace + "-counted")
		version := create(t, obj).GetResourceVersion()
		must(t, env.Client.Patch(t.Context(), obj, client.RawPatch(types.MergePatchType, []byte("{"+c.edit+"}"))))
		if obj.GetResourceVersion() == version || obj.GetGeneration() != 0 {
			t.Errorf("%s: after an edit the resourceVersion went from %s to %s, and the generation is %d", kind, version, obj.GetResourceVersion(), obj.GetGeneration())
		}
		must(t, env.Client.Delete(t.Context(), obj))
	}
}

func certificateRequest(t *testing.T) string {
	t.Helper()
	_, key, err := ed25519.GenerateKey(nil)
	must(t, err)
	request, err := x509.CreateCertificateRequest(rand.Reader, &x509.CertificateRequest{}, key)
	must(t, err)
	return base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE REQUEST", Bytes: request}))
}

// The generator warns of fields=stringData.
func TestStringDataIsNeverReturned(t *testing.T) {
	t.Parallel()
	key := client.ObjectKeyFromObject(create(t, &corev1.Secret{ObjectMeta: meta(env.Namespace(t), "secret"), StringData: map[string]string{"a": "b"}}))
	var stored corev1.Secret
	must(t, env.Client.Get(t.Context(), key, &stored))
	if stored.StringData != nil || string(stored.Data["a"]) != "b" {
		t.Errorf("stringData is %v, and data is %q", stored.StringData, stored.Data)
	}
}
