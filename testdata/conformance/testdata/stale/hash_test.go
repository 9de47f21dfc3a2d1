package stale

import (
	"crypto/sha256"
	"encoding/hex"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/conformance/_scratch/stale/api"
	"example.com/conformance/_scratch/stale/api/watches"
)

// checkHash holds the hash of a document to that of the text which the format gives it.
func checkHash[T client.Object](t *testing.T, hasher watches.Hasher[T], document, text string) {
	t.Helper()
	sum := sha256.Sum256([]byte("[" + text + "]"))
	if got, want := hasher.Sum(decode[T](t, document)), hex.EncodeToString(sum[:16]); got != want {
		t.Errorf("%T %s: the hash is %s, want %s", *new(T), document, got, want)
	}
}

func TestHashesOfGainedFields(t *testing.T) {
	if got := watches.OwnHash().Sum(decode[*api.Own](t, `{'spec':{'name':'a'}}`)); got != "cb51dd666279afe6f1e50b67e8841ee7" {
		t.Errorf("an unset field changed the hash to %s", got)
	}
	checkHash(t, watches.OwnHash(), `{'spec':{'name':'a','added':['b']}}`, `{4:spec{5:added[1:b]4:name1:a}}`)
	checkHash(t, watches.OwnAllHash(), `{'metadata':{'name':'a','resourceVersion':'1'},'status':{'added':['b']}}`, `{8:metadata{4:name1:a}6:status{5:added[1:b]}}`)
	checkHash(t, watches.OwnNarrowHash(), `{'spec':{'name':'a','added':['b']}}`, `{4:spec{4:name1:a}}`)
	checkHash(t, watches.ForeignHash(), `{'spec':{'template':{'added':['b']}}}`, `{4:spec{8:template{5:added[1:b]}}}`)
	checkHash(t, watches.AnonymousHash(), `{'spec':{'added':['b']},'rows':[{'added':['c']}]}`, `{4:rows[{5:added[1:c]}]4:spec{5:added[1:b]}}`)
	checkHash(t, watches.NestedHash(), `{'spec':{'inner':[{'added':['b']}]}}`, `{4:spec{5:inner[{5:added[1:b]}]}}`)
	checkHash(t, watches.ItemsHash(), `{'set':[{'added':['c'],'note':'x'},{'added':['b']}]}`, `{3:set[{5:added[1:b]}{5:added[1:c]}]}`)
	checkHash(t, watches.ItemsHash(), `{'spare':{'name':'a','note':'x'}}`, `{5:spare{4:name1:a}}`)
	checkHash(t, watches.ItemsSelectedHash(), `{'list':[{'name':'a','added':['b']},{'name':'z'}]}`, `{4:list{6:name=a[{5:added[1:b]4:name1:a}]}}`)
	checkHash(t, watches.TopHash(), `{'added':['b'],'extra':'c','labels':{'k':'v'}}`, `{5:added[1:b]5:extra1:c6:labels{1:k1:v}}`)
	checkHash(t, watches.WrappedHash(), `{'added':['b'],'deeper':'c','status':{'phase':'a'}}`, `{5:added[1:b]6:deeper1:c}`)
	checkHash(t, watches.BareHash(), `{'spec':'a','status':{'phase':'a'}}`, `{4:spec1:a}`)
	// The generator would refuse this field. Old output must still not miss it.
	checkHash(t, watches.ItemsHash(), `{'free':{'a':1}}`, `{4:freej{1:a#1e0;}}`)
}
