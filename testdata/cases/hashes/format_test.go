package hashes_test

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/cases/hashes"
	"example.com/cases/hashes/watches"
)

// Users store these hashes. If a test in this file fails, the code is wrong: never change what it expects.

// decode reads JSON that has ' in place of ".
func decode[T client.Object](t *testing.T, document string) T {
	t.Helper()
	obj := reflect.New(reflect.TypeFor[T]().Elem()).Interface().(T)
	decoder := json.NewDecoder(strings.NewReader(strings.ReplaceAll(document, "'", `"`)))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(obj); err != nil {
		t.Fatalf("%s: %v", document, err)
	}
	return obj
}

func hashOf(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

func TestLiteralHashes(t *testing.T) {
	secret := decode[*corev1.Secret](t, `{'metadata':{'name':'db'},'data':{'user':'YXBw','password':'aHVudGVyMg=='}}`)
	deployment := decode[*appsv1.Deployment](t, `{'spec':{'replicas':3,'template':{
		'metadata':{'creationTimestamp':null,'labels':{'app':'web'}},
		'spec':{'securityContext':{},'volumes':[{'name':'tmp','emptyDir':{}}],'containers':[{
			'name':'web','image':'web:1','ports':[{'containerPort':8080}],'readinessProbe':{'httpGet':{'port':'http'}},
			'resources':{'limits':{'memory':'1Ki','cpu':'500m'}}}]}}}}`)
	const upgraded = `{'spec':{'text':'a','count':12,'inlined':'b','rules':[{'name':'c','port':80},{}]}}`

	for name, hash := range map[string]struct{ got, want string }{
		"a Secret":           {watches.SecretPlainHash().Sum(secret), "c45e7358f102d006ddaaac553b6ef0c6"},
		"a keyed hash":       {watches.SecretHash().Keyed([]byte("key")).Sum(secret), "d41bed22d154b7cea0ea42b4c4fc4c57"},
		"no objects":         {watches.SecretPlainHash().Sum(), "4f53cda18c2baa0c0354bb5f9a3ecbe5"},
		"nil and empty":      {watches.SecretPlainHash().Sum(nil, &corev1.Secret{}), "d5bb298d358d165d18d1eb9b90af2675"},
		"a template":         {watches.DeploymentTemplateHash().Sum(deployment), "5a8e9ae517efae45d2e20167c6d52a28"},
		"before the upgrade": {watches.SampleHash().Sum(decode[*hashes.Sample](t, upgraded)), "080aed700e6136bddc3bf0877a5d9fb3"},
		"after the upgrade":  {watches.RefactoredHash().Sum(decode[*hashes.Refactored](t, upgraded)), "080aed700e6136bddc3bf0877a5d9fb3"},
	} {
		if hash.got != hash.want {
			t.Errorf("%s: got %s, want %s", name, hash.got, hash.want)
		}
	}
}

func TestTheTextOfEachType(t *testing.T) {
	for members, text := range map[string]string{
		`'text':'','bytes':'','flag':false,'count':0,'ratio':-0.0,'words':[],'entries':{},'plain':{},'row':[0,0]`: ``,
		`'switch':null,'optional':null,'amount':'0m','time':null,'duration':'0s','port':0,'extension':null`:       ``,

		`'text':'é:'`:                      `4:text3:é:`,
		`'bytes':'YWI='`:                   `5:bytes2:ab`,
		`'flag':true,'switch':false`:       `4:flagt6:switchf`,
		`'count':-1200,'replicas':0`:       `5:count#-12e2;8:replicas#0;`,
		`'size':18446744073709551615`:      `4:size#18446744073709551615e0;`,
		`'ratio':1.50,'share':0.1`:         `5:ratio#15e-1;5:share#1e-1;`,
		`'big':100000000000000000000`:      `3:big#1e20;`,
		`'words':['ab']`:                   `5:words[2:ab]`,
		`'words':['b','a','']`:             `5:words[1:b1:a0:]`,
		`'nullable':[]`:                    `8:nullable[]`,
		`'nullable':[null,'']`:             `8:nullable[n0:]`,
		`'row':[0,1]`:                      `3:row[#0;#1e0;]`,
		`'entries':{'b':'','aa':'x'}`:      `7:entries{2:aa1:x1:b0:}`,
		`'byNumber':{'9':true,'10':false}`: `8:byNumber{2:10f1:9t}`,
		`'optional':{}`:                    `8:optional{}`,
		`'rules':[{},{'port':1}]`:          `5:rules[{}{4:port#1e0;}]`,
		`'plain':{'note':'a'}`:             ``,
		`'set':['aa','b','b']`:             `3:set[1:b1:b2:aa]`,
		`'inlined':'a','Untagged':'b'`:     `8:Untagged1:b7:inlined1:a`,
		`'promoted':[2,1]`:                 `8:promoted[#1e0;#2e0;]`,

		`'tree':[{'name':'b','children':[{'name':'d'},{'name':'c'}]},{'name':'a'}]`: `4:tree[{8:children[{4:name1:c}{4:name1:d}]4:name1:b}{4:name1:a}]`,

		`'amount':'1500m','limit':'0'`:           `6:amount#15e-1;5:limit#0;`,
		`'amount':'1Ki'`:                         `6:amount#1024e0;`,
		`'amount':'-1e999999'`:                   `6:amount#-1e999999;`,
		`'amount':'12345678901234567890.5'`:      `6:amount#123456789012345678905e-1;`,
		`'time':'2024-01-02T04:00:00+01:00'`:     `4:time20:2024-01-02T03:00:00Z`,
		`'micro':'2024-01-02T03:00:00.500000Z'`:  `5:micro22:2024-01-02T03:00:00.5Z`,
		`'duration':'1m30s'`:                     `8:duration#9e10;`,
		`'port':80`:                              `4:port#8e1;`,
		`'port':'80'`:                            `4:port2:80`,
		`'port':''`:                              `4:port0:`,
		`'raw':{'b':[1.0,null],'a':'','c':{}}`:   `3:rawj{1:a0:1:b[#1e0;n]1:c{}}`,
		`'raw':null`:                             `3:rawjn`,
		`'raw':{'a':1,'a':2}`:                    `3:rawx13:{"a":1,"a":2}`,
		`'raw':'\ud800'`:                         `3:rawx8:"\ud800"`,
		`'extension':{'a':false},'json':[15e-1]`: `9:extensionj{1:af}4:jsonj[#15e-1;]`,
	} {
		if text != "" {
			text = "4:spec{" + text + "}"
		}
		sample := decode[*hashes.Sample](t, `{'metadata':{'name':'a'},'status':{'name':'b'},'spec':{`+members+`}}`)
		if watches.SampleHash().Sum(sample) != hashOf("[{"+text+"}]") {
			t.Errorf("%s is not hashed as %s", members, text)
		}
	}
}

func TestLongStrings(t *testing.T) {
	for _, length := range []int{9, 10, 99, 100, 1 << 20} {
		text := strings.Repeat("a", length)
		if watches.SampleHash().Sum(&hashes.Sample{Spec: hashes.SampleSpec{Text: text}}) != hashOf(fmt.Sprintf("[{4:spec{4:text%d:%s}}]", length, text)) {
			t.Errorf("a string of %d bytes has another text", length)
		}
	}
}

func TestTheTextOfEachPath(t *testing.T) {
	const (
		rules    = `{'spec':{'rules':[{'name':'b','port':80},{'name':'c'},{'name':'a','port':1},{'name':'a'}]}}`
		metadata = `{'kind':'Sample','metadata':{'name':'a','generation':1,'resourceVersion':'5'},'status':{'port':2}}`
	)
	for _, test := range []struct {
		hasher         watches.Hasher[*hashes.Sample]
		document, text string
	}{
		{watches.SampleAllHash(), `{}`, `{}`},
		{watches.SampleMostHash(), metadata, `{8:metadata{4:name1:a}6:status{4:port#2e0;}}`},
		{watches.SamplePathHash(), `{'spec':{'text':'a','entries':{'b':'x'}}}`, `{}`},
		{watches.SamplePathHash(), `{'spec':{'optional':{'port':1},'entries':{'a':''}}}`, `{4:spec{7:entries{1:a0:}8:optional{}}}`},
		{watches.SampleSelectedHash(), rules, `{4:spec{5:rules{6:name=a[{4:port#1e0;}{}]7:port=80[{4:name1:b4:port#8e1;}]}}}`},
		{watches.SampleExceptHash(), rules, `{4:spec{5:rules[{4:name1:a}{4:name1:a}{4:name1:c}]}}`},
		{watches.SamplePrefixHash(), `{'spec':{'entries':{'a':'1','abc':'2','ac':'3','b':'4'}}}`, `{4:spec{7:entries{1:a1:12:ac1:3}}}`},
		{watches.SampleNoteHash(), `{'spec':{'plain':{'name':'a','note':'b'}}}`, `{4:spec{5:plain{4:name1:a4:note1:b}}}`},
	} {
		if test.hasher.Sum(decode[*hashes.Sample](t, test.document)) != hashOf("["+test.text+"]") {
			t.Errorf("%s is not hashed as %s", test.document, test.text)
		}
	}
	if watches.SecretAllHash().Sum(decode[*corev1.Secret](t, `{'kind':'Secret','metadata':{'generation':1,'resourceVersion':'5'}}`)) != hashOf(`[{8:metadata{10:generation#1e0;}}]`) {
		t.Error("with nothing left out, * does not cover the generation")
	}
}

func TestValuesThatOnlyGoCanHold(t *testing.T) {
	for text, edit := range map[string]func(*hashes.SampleSpec){
		`5:ratio#NaN;`:  func(s *hashes.SampleSpec) { s.Ratio = math.NaN() },
		`5:ratio#-Inf;`: func(s *hashes.SampleSpec) { s.Ratio = math.Inf(-1) },
		`3:rawx1:{`:     func(s *hashes.SampleSpec) { s.Raw = []byte("{") },
		`4:flagt`:       func(s *hashes.SampleSpec) { s.Flag, s.Cache, s.Hidden = true, "a", "b" },
		`9:extensionj{4:kind1:A}`: func(s *hashes.SampleSpec) {
			s.Extension.Object = &unstructured.Unstructured{Object: map[string]any{"kind": "A"}}
		},
	} {
		sample := &hashes.Sample{}
		edit(&sample.Spec)
		if watches.SampleHash().Sum(sample) != hashOf("[{4:spec{"+text+"}}]") {
			t.Errorf("%+v is not hashed as %s", sample.Spec, text)
		}
	}
}
