package references_test

import (
	"reflect"
	"regexp"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"example.com/cases/references/api"
	"example.com/cases/references/api/watches"
)

// looksLikeReference matches the path of a string that is any object's name, or that is in or named after one of the four kinds.
var looksLikeReference = regexp.MustCompile(`(?i)(names?|refs?|references?)$|secret|configmap|claim|serviceaccount|pvc`)

// notFollowed holds the strings that look like references and are none, by the end of their paths.
var notFollowed = map[string][]string{
	"the name of a part of the Pod": {
		"volumes.name", "containers.name", "initContainers.name", "ephemeralContainers.name", "env.name", "ports.name", "volumeMounts.name",
		"volumeDevices.name", "targetContainerName", "containerName", "fileKeyRef.volumeName", "resourceClaims.name", "claims.name", "claims.request",
	},
	"a name that is no object's": {
		"httpHeaders.name", "sysctls.name", "options.name", "os.name", "schedulingGates.name", "hostname", "hostnames", "schedulerName", "resourceName",
		"runAsUserName", "signerName", "pdName", "datasetName", "diskName", "shareName", "initiatorName", "storagePolicyName",
		"scaleIO.volumeName", "storageos.volumeName", "image.reference", "evictionResponders.name",
	},
	"an object of another kind": {
		"nodeName", "priorityClassName", "runtimeClassName", "gmsaCredentialSpecName", "clusterTrustBundle.name", "podGroupName",
		"resourceClaimName", "resourceClaimTemplateName",
	},
	"a key or a file in the named object, or where it is mounted": {
		"secretKeyRef.key", "configMapKeyRef.key", "items.key", "items.path", "serviceAccountToken.audience", "serviceAccountToken.path",
	},
	"a file on the node": {"cephfs.secretFile"},
	"a setting of the claim that an ephemeral volume creates": {
		"volumeClaimTemplate.spec.accessModes", "volumeClaimTemplate.spec.volumeName", "volumeClaimTemplate.spec.volumeMode",
		"volumeClaimTemplate.spec.storageClassName", "volumeClaimTemplate.spec.volumeAttributesClassName",
	},
	"read together with the name beside it": {
		"dataSource.kind", "dataSource.apiGroup", "dataSourceRef.kind", "dataSourceRef.apiGroup", "dataSourceRef.namespace",
	},
}

// notEntered holds the types in which no string is a reference.
var notEntered = map[string]string{
	"ObjectMeta":                 "the metadata of an object that is yet to be created",
	"LabelSelector":              "it matches labels, and names nothing",
	"VolumeResourceRequirements": "it holds only amounts",
}

func isListed(path string) bool {
	for _, ends := range notFollowed {
		for _, end := range ends {
			if strings.HasSuffix("."+path, "."+end) {
				return true
			}
		}
	}
	return false
}

// eachString sets each string inside value in turn, with all the others empty, and calls visit with its JSON path.
func eachString(value reflect.Value, path string, visit func(path string)) {
	defer value.SetZero()
	switch t := value.Type(); {
	case notEntered[t.Name()] != "":
	case t.Kind() == reflect.String:
		value.SetString("found")
		visit(strings.TrimPrefix(path, "."))
	case t.Kind() == reflect.Pointer:
		value.Set(reflect.New(t.Elem()))
		eachString(value.Elem(), path, visit)
	case t.Kind() == reflect.Slice:
		value.Set(reflect.MakeSlice(t, 2, 2))
		eachString(value.Index(1), path, visit)
	case t.Kind() == reflect.Map:
		item := reflect.New(t.Elem()).Elem()
		value.Set(reflect.MakeMap(t))
		eachString(item, path, func(path string) {
			value.SetMapIndex(reflect.Zero(t.Key()), item)
			visit(path)
		})
	case t.Kind() == reflect.Struct:
		for i := range t.NumField() {
			if name, _, _ := strings.Cut(t.Field(i).Tag.Get("json"), ","); t.Field(i).IsExported() {
				eachString(value.Field(i), strings.TrimSuffix(path+"."+name, "."), visit)
			}
		}
	}
}

// TestEveryReferenceInAPodIsFollowed fails when k8s.io/api gains a field that may name one of the four kinds.
func TestEveryReferenceInAPodIsFollowed(t *testing.T) {
	kinds := map[string]func(*api.Server) []types.NamespacedName{
		"secret":         watches.ServerRefsSecret().Targets,
		"configmap":      watches.ServerRefsConfigMap().Targets,
		"claim":          watches.ServerRefsPersistentVolumeClaim().Targets,
		"serviceaccount": watches.ServerRefsServiceAccount().Targets,
	}
	server, counts := &api.Server{}, map[string]int{}
	server.Namespace = "shop"
	eachString(reflect.ValueOf(&server.Spec.Template.Spec).Elem(), "", func(path string) {
		followed := false
		for kind, targetsOf := range kinds {
			targets := targetsOf(server)
			if len(targets) == 0 {
				continue
			}
			followed, counts[kind] = true, counts[kind]+1
			if len(targets) > 1 || targets[0].String() != "shop/found" || !strings.Contains(strings.ToLower(path), kind) || isListed(path) {
				t.Errorf("%s is taken for the %s %v", path, kind, targets)
			}
		}
		if !followed && looksLikeReference.MatchString(path) && !isListed(path) {
			t.Errorf("%s looks like a reference; add it to podReferences in generator/internal/apitype, or to notFollowed", path)
		}
	})
	for kind, least := range map[string]int{"secret": 18, "configmap": 8, "claim": 3, "serviceaccount": 2} {
		if counts[kind] < least {
			t.Errorf("%d fields name a %s, want at least %d", counts[kind], kind, least)
		}
	}
}
