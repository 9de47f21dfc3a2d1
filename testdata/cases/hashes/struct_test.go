package hashes_test

import (
	"encoding/json"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"example.com/cases/hashes"
	"example.com/cases/hashes/watches"
)

// Users store these hashes. If a test in this file fails, the code is wrong: never change what it expects.

func TestAStructIsHashedWhole(t *testing.T) {
	template := &corev1.PodTemplateSpec{Spec: corev1.PodSpec{Hostname: "web"}}
	template.Labels = map[string]string{"a": "b"}
	if got, want := watches.PodTemplateSpecHash().Sum(template, nil), hashOf(`[{8:metadata{6:labels{1:a1:b}}4:spec{8:hostname3:web}}n]`); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got, want := watches.CustomKindHash().Sum(&hashes.Custom{Kind: "a", Status: "b"}), hashOf(`[{4:kind1:a}]`); got != want {
		t.Errorf("with fields: got %s, want %s", got, want)
	}
}

func TestTheTextOfTypesThatMarshalThemselves(t *testing.T) {
	for members, text := range map[string]string{
		`'address':'','level':'INFO'`: ``,
		`'kind':'a','status':'b'`:     `4:kind1:a6:status1:b`,
		`'address':'0:0::1'`:          `7:addressj3:::1`,
		`'level':'WARN'`:              `5:levelj4:WARN`,
		`'levels':['INFO']`:           `6:levels[j4:INFO]`,
		`'tagged':{'name':'a'}`:       `6:tagged{4:name1:a}`,
		`'word':'a'`:                  `4:word1:a`,

		`'schema':{'items':{'type':'string','maximum':1.50}}`: `6:schema{5:itemsj{7:maximum#15e-1;4:type6:string}}`,
		`'schema':{'items':[{'type':'string'}]}`:              `6:schema{5:itemsj[{4:type6:string}]}`,
		`'schema':{'additionalProperties':false}`:             `6:schema{20:additionalPropertiesjf}`,
		`'schema':{'dependencies':{'a':['b']}}`:               `6:schema{12:dependencies{1:aj[1:b]}}`,
	} {
		custom := &hashes.Custom{}
		if err := json.Unmarshal([]byte("{"+strings.ReplaceAll(members, "'", `"`)+"}"), custom); err != nil {
			t.Fatalf("%s: %v", members, err)
		}
		if watches.CustomHash().Sum(custom) != hashOf("[{"+text+"}]") {
			t.Errorf("%s is not hashed as %s", members, text)
		}
	}
}

func TestValuesWithOneJSONFormHaveOneHash(t *testing.T) {
	allowing := func(allows bool) *hashes.Custom {
		either := &apiextensionsv1.JSONSchemaPropsOrBool{Allows: allows, Schema: &apiextensionsv1.JSONSchemaProps{Type: "string"}}
		return &hashes.Custom{Schema: &apiextensionsv1.JSONSchemaProps{AdditionalProperties: either}}
	}
	if watches.CustomHash().Sum(allowing(true)) != watches.CustomHash().Sum(allowing(false)) {
		t.Error("a Go field that the JSON lacks changed the hash")
	}
}
