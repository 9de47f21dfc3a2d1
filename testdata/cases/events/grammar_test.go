package events_test

import (
	"testing"

	"example.com/cases/events"
	"example.com/cases/events/watches"
)

func TestFieldTests(t *testing.T) {
	type specs []string
	for name, test := range map[string]struct {
		predicate    watches.Predicate[*events.Sample]
		holds, fails specs
	}{
		`spec.text`:                           {watches.SampleTextPredicate(), specs{`{"text":"a"}`}, specs{`{}`}},
		`!spec.text`:                          {watches.SampleNoTextPredicate(), specs{`{}`}, specs{`{"text":"a"}`}},
		`spec.text==a|"b, c"|"x|\"y"`:         {watches.SampleTextIsPredicate(), specs{`{"text":"a"}`, `{"text":"b, c"}`, `{"text":"x|\"y"}`}, specs{`{}`, `{"text":"A"}`, `{"text":"x"}`}},
		`spec.text!=a|b`:                      {watches.SampleTextIsNotPredicate(), specs{`{}`, `{"text":"c"}`}, specs{`{"text":"a"}`, `{"text":"b"}`}},
		`spec.text==007|true`:                 {watches.SampleTextIsNumeralPredicate(), specs{`{"text":"007"}`, `{"text":"true"}`}, specs{`{"text":"7"}`}},
		`spec.mode==Fast`:                     {watches.SampleModePredicate(), specs{`{"mode":"Fast"}`}, specs{`{}`, `{"mode":"Slow"}`}},
		`spec.flag`:                           {watches.SampleFlagPredicate(), specs{`{"flag":true}`}, specs{`{}`}},
		`spec.flag==false`:                    {watches.SampleFlagIsFalsePredicate(), specs{`{}`}, specs{`{"flag":true}`}},
		`spec.optionalFlag==true|false`:       {watches.SampleFlagIsEitherPredicate(), specs{`{"optionalFlag":true}`, `{"optionalFlag":false}`}, specs{`{}`}},
		`spec.small==-128|127`:                {watches.SampleSmallPredicate(), specs{`{"small":-128}`, `{"small":127}`}, specs{`{}`, `{"small":1}`}},
		`spec.small==1|01|+1`:                 {watches.SampleRepeatedPredicate(), specs{`{"small":1}`}, specs{`{}`}},
		`spec.big==9007199254740993`:          {watches.SampleBigPredicate(), specs{`{"big":9007199254740993}`}, specs{`{"big":9007199254740992}`}},
		`spec.big`:                            {watches.SampleNumberPredicate(), specs{`{"big":-1}`}, specs{`{}`}},
		`spec.unsigned==18446744073709551615`: {watches.SampleUnsignedPredicate(), specs{`{"unsigned":18446744073709551615}`}, specs{`{}`}},
		`spec.ratio==0.1|1e3`:                 {watches.SampleRatioPredicate(), specs{`{"ratio":0.1}`, `{"ratio":1000}`}, specs{`{}`, `{"ratio":0.11}`}},
		`spec.port==80|http`:                  {watches.SamplePortIsPredicate(), specs{`{"port":80}`, `{"port":"http"}`}, specs{`{}`, `{"port":81}`, `{"port":"https"}`}},
		`spec.port`:                           {watches.SamplePortPredicate(), specs{`{"port":80}`, `{"port":"http"}`}, specs{`{}`, `{"port":0}`, `{"port":""}`}},
		`spec.size==4|1Ki`:                    {watches.SampleSizeIsPredicate(), specs{`{"size":"4000m"}`, `{"size":"1024"}`}, specs{`{}`, `{"size":"1k"}`}},
		`spec.size`:                           {watches.SampleSizePredicate(), specs{`{"size":"1m"}`}, specs{`{}`, `{"size":"0Gi"}`}},
		`spec.timeout==1m30s`:                 {watches.SampleTimeoutIsPredicate(), specs{`{"timeout":"90s"}`}, specs{`{}`, `{"timeout":"1m"}`}},
		`spec.timeout`:                        {watches.SampleTimeoutPredicate(), specs{`{"timeout":"1s"}`}, specs{`{}`, `{"timeout":"0s"}`}},
		`spec.start`:                          {watches.SampleStartPredicate(), specs{`{"start":"2020-01-01T00:00:00Z"}`}, specs{`{}`}},
		`spec.bytes`:                          {watches.SampleBytesPredicate(), specs{`{"bytes":"AA=="}`}, specs{`{}`, `{"bytes":""}`}},
		`spec.count`:                          {watches.SampleCountPredicate(), specs{`{"count":1}`}, specs{`{}`, `{"count":0}`}},
		`spec.count?`:                         {watches.SampleHasCountPredicate(), specs{`{"count":0}`, `{"count":1}`}, specs{`{}`}},
		`!spec.count?`:                        {watches.SampleLacksCountPredicate(), specs{`{}`}, specs{`{"count":0}`}},
		`spec.count==0`:                       {watches.SampleCountIsZeroPredicate(), specs{`{"count":0}`}, specs{`{}`, `{"count":1}`}},
		`spec.count!=0`:                       {watches.SampleCountIsNotZeroPredicate(), specs{`{}`, `{"count":1}`}, specs{`{"count":0}`}},
		`spec.optionalFlag`:                   {watches.SampleOptionalFlagPredicate(), specs{`{"optionalFlag":true}`}, specs{`{}`, `{"optionalFlag":false}`}},
		`!spec.optionalFlag`:                  {watches.SampleNoOptionalFlagPredicate(), specs{`{}`, `{"optionalFlag":false}`}, specs{`{"optionalFlag":true}`}},
		`spec.next`:                           {watches.SampleNextPredicate(), specs{`{"next":{"port":1}}`, `{"next":{"tags":["a"]}}`}, specs{`{}`, `{"next":{}}`, `{"next":{"tags":[]}}`}},
		`spec.budget`:                         {watches.SampleBudgetPredicate(), specs{`{"budget":{"amount":"1"}}`, `{"budget":{"extra":1}}`, `{"budget":{"until":"2020-01-01T00:00:00Z"}}`}, specs{`{}`, `{"budget":{"amount":"0Gi","port":"","until":"0001-01-01T00:00:00Z"}}`}},
		`spec.next?`:                          {watches.SampleHasNextPredicate(), specs{`{"next":{}}`}, specs{`{}`}},
		`spec.next.name==""`:                  {watches.SampleNextNameIsEmptyPredicate(), specs{`{"next":{}}`}, specs{`{}`, `{"next":{"name":"a"}}`}},
		`spec.next.name!=""`:                  {watches.SampleNextNameIsNotEmptyPredicate(), specs{`{}`, `{"next":{"name":"a"}}`}, specs{`{"next":{}}`}},
		`spec.retries==3`:                     {watches.SampleInlinePredicate(), specs{`{"retries":3}`}, specs{`{}`, `{"seconds":3}`}},
		`spec.items`:                          {watches.SampleItemsPredicate(), specs{`{"items":[{}]}`}, specs{`{}`, `{"items":[]}`}},
		`spec.items[*].port==1`:               {watches.SampleAnyItemPredicate(), specs{`{"items":[{},{"port":1}]}`}, specs{`{}`, `{"items":[{"port":2}]}`}},
		`spec.items[*].port!=1`:               {watches.SampleNoItemPredicate(), specs{`{}`, `{"items":[{"port":2}]}`}, specs{`{"items":[{},{"port":1}]}`}},
		`!spec.items[*].name`:                 {watches.SampleNoItemNamedPredicate(), specs{`{}`, `{"items":[{}]}`}, specs{`{"items":[{},{"name":"a"}]}`}},
		`spec.items[*].tags[*]==a`:            {watches.SampleNestedPredicate(), specs{`{"items":[{},{"tags":["b","a"]}]}`}, specs{`{"items":[{"tags":["b"]}]}`}},
		`spec.items[name=a].port==1`:          {watches.SampleSelectedPredicate(), specs{`{"items":[{"name":"b"},{"name":"a","port":1}]}`}, specs{`{}`, `{"items":[{"name":"b","port":1},{"name":"a"}]}`}},
		`spec.items[name=a].port!=1`:          {watches.SampleSelectedIsNotPredicate(), specs{`{}`, `{"items":[{"name":"b","port":1},{"name":"a"}]}`}, specs{`{"items":[{"name":"a","port":1}]}`}},
		`spec.items[a]?`:                      {watches.SampleSelectedByKeyPredicate(), specs{`{"items":[{"name":"a"}]}`}, specs{`{}`, `{"items":[{"name":"b"}]}`}},
		`spec.items[port=80].name`:            {watches.SampleSelectedByNumberPredicate(), specs{`{"items":[{"name":"a","port":80}]}`}, specs{`{"items":[{"name":"a"},{"port":80}]}`}},
		`spec.pointers[name=a].port`:          {watches.SampleSelectedPointerPredicate(), specs{`{"pointers":[null,{"name":"a","port":1}]}`}, specs{`{"pointers":[null]}`}},
		`spec.pointers[*]?`:                   {watches.SampleAnyPointerPredicate(), specs{`{"pointers":[null,{}]}`}, specs{`{}`, `{"pointers":[null]}`}},
		`spec.tags`:                           {watches.SampleTagsPredicate(), specs{`{"tags":{"a":""}}`}, specs{`{}`, `{"tags":{}}`}},
		`spec.tags["a"]`:                      {watches.SampleTagPredicate(), specs{`{"tags":{"a":"x"}}`}, specs{`{}`, `{"tags":{"a":""}}`, `{"tags":{"b":"x"}}`}},
		`spec.tags["a"]?`:                     {watches.SampleHasTagPredicate(), specs{`{"tags":{"a":""}}`}, specs{`{}`, `{"tags":{"b":""}}`}},
		`spec.tags["a"]==""`:                  {watches.SampleTagIsEmptyPredicate(), specs{`{"tags":{"a":""}}`}, specs{`{}`, `{"tags":{"a":"x"}}`}},
		`spec.tags["a"]!=""`:                  {watches.SampleTagIsNotEmptyPredicate(), specs{`{}`, `{"tags":{"a":"x"}}`}, specs{`{"tags":{"a":""}}`}},
		`spec.tags["x/*"]?`:                   {watches.SampleHasPrefixPredicate(), specs{`{"tags":{"x/a":""}}`}, specs{`{}`, `{"tags":{"xa":"1"}}`}},
		`spec.tags["x/*"]!=off`:               {watches.SamplePrefixIsNotPredicate(), specs{`{}`, `{"tags":{"x/a":"on","y":"off"}}`}, specs{`{"tags":{"x/a":"on","x/b":"off"}}`}},
		`spec.tags[*]==x`:                     {watches.SampleAnyTagPredicate(), specs{`{"tags":{"a":"","b":"x"}}`}, specs{`{}`, `{"tags":{"x":""}}`}},
		`spec.byMode["Fast"].port==0`:         {watches.SampleInMapPredicate(), specs{`{"byMode":{"Fast":{}}}`}, specs{`{}`, `{"byMode":{"Slow":{}}}`}},
		`spec.resources["cpu"]==500m`:         {watches.SampleResourcePredicate(), specs{`{"resources":{"cpu":"0.5"}}`}, specs{`{}`, `{"resources":{"memory":"0.5"}}`}},
		`spec.resources[*]`:                   {watches.SampleHasResourcePredicate(), specs{`{"resources":{"cpu":"1"}}`}, specs{`{}`, `{"resources":{"cpu":"0"}}`}},
		`{spec.flag,spec.text==a}`:            {watches.SampleAllPredicate(), specs{`{"flag":true,"text":"a"}`}, specs{`{"flag":true}`, `{"text":"a"}`}},
	} {
		for want, specs := range map[bool]specs{true: test.holds, false: test.fails} {
			for _, spec := range specs {
				sample := decode[events.Sample](t, `{"spec":`+spec+`}`)
				if got := test.predicate.Matches(sample); got != want {
					t.Errorf("%s on %s: got %t", name, spec, got)
				}
				expectEqual(t, name+" leaves", sample, decode[events.Sample](t, `{"spec":`+spec+`}`))
			}
		}
	}
}

func TestAFieldOutsideTheAPIDoesNotFillAStruct(t *testing.T) {
	sample := &events.Sample{Spec: events.SampleSpec{Budget: events.Budget{Cache: "filled"}}}
	if watches.SampleBudgetPredicate().Matches(sample) {
		t.Error("spec.budget holds")
	}
}
