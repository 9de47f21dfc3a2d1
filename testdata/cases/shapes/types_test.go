package shapes_test

import (
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "example.com/cases/shapes/api/v1"
	"example.com/cases/shapes/api/v1/watches"
	"example.com/cases/shapes/deep"
	deepwatches "example.com/cases/shapes/deep/watches"
)

// shapeValues lists values for each field of ShapeSpec. Those of one group,
// with " = " between them, are equal. Those of different groups differ.
var shapeValues = map[string][]string{
	"inlined":       {`null = []`, `[0]`, `[1]`},
	"bonus":         {`0`, `1`},
	"promoted":      {`null = []`, `[0]`, `[1]`},
	"embedded":      {`{} = {'names':[]}`, `{'names':['']}`},
	"alias":         {`{} = {'names':[]}`, `{'names':['a']}`, `{'names':['b']}`},
	"amountAlias":   {`'4' = '4000m'`, `'5'`},
	"defined":       {`{} = {'names':[]}`, `{'names':['a']}`},
	"anonymous":     {`{} = {'names':[]}`, `{'names':['a']}`, `{'inner':{}} = {'inner':{'N':[]}}`, `{'inner':{'N':[1]}}`},
	"anonymousList": {`null = []`, `[{}] = [{'N':[]}]`, `[{'N':[1]}]`, `[{},{}]`},
	"anonymousMap":  {`null = {}`, `{'a':{}} = {'a':{'N':[]}}`, `{'b':{}}`, `{'a':{'N':[1]}}`},
	"array":         {`[0,0]`, `[0,1]`, `[1,0]`},
	"leafArray":     {`[{},{}] = [{},{'names':[]}]`, `[{},{'names':['a']}]`},
	"pointerRow":    {`[null,null]`, `[null,0]`, `[null,1]`},
	"bytes":         {`null = ''`, `'AA=='`, `'AQ=='`, `'MQ=='`, `'MS4w'`},
	"float":         {`0 = -0`, `0.1`, `0.10000000000000002`},
	"floats":        {`null = []`, `[0]`, `[0.5]`},
	"point":         {`{}`, `{'X':1}`},
	"twice":         {`null`, `0`, `1`},
	"listOrNil":     {`null`, `[]`, `['']`},
	"pointers":      {`null = []`, `[null]`, `[{}] = [{'names':[]}]`, `[{'names':['a']}]`},
	"grid":          {`null = []`, `[null] = [[]]`, `[['a'],['b']]`, `[['a','b'],[]]`},
	"nested":        {`null = {}`, `{'a':null} = {'a':{}}`, `{'b':{}}`, `{'a':{'x':null}} = {'a':{'x':[]}}`, `{'a':{'x':[1]}}`},
	"leaves":        {`null = {}`, `{'a':{}} = {'a':{'names':[]}}`, `{'b':{}}`, `{'a':{'names':['a']}}`},
	"optionals":     {`null = {}`, `{'a':null}`, `{'b':null}`, `{'a':0}`, `{'a':1}`},
	"byNumber":      {`null = {}`, `{'1':{}} = {'1':{'names':[]}}`, `{'2':{}}`, `{'1':{'names':['a']}}`},
	"set":           {`null = {}`, `{'a':{}}`, `{'b':{}}`},
	"box":           {`{} = {'items':[]}`, `{'items':['a']}`, `{'items':['b']}`},
	"boxes":         {`{}`, `{'items':[{'items':['1']}]} = {'items':[{'items':['1000m']}]}`, `{'items':[{'items':['2']}]}`},
	"pair":          {`{}`, `{'entries':{'a':null}}`, `{'entries':{'a':{}}}`, `{'entries':{'a':{'names':['a']}}}`},
	"tree": {`null`, `{} = {'children':[]}`, `{'next':{'next':{}}}`, `{'next':{'next':{'name':'a'}}}`,
		`{'children':[{'byName':{'a':{}}}]}`, `{'children':[{'byName':{'a':{'name':'a'}}}]}`},
	"forest": {`null = {}`, `{'a':{'b':null}} = {'a':{'b':{}}}`, `{'a':{'c':{}}}`},
	"chain":  {`null = []`, `[[null]] = [[[]]]`, `[[],[]]`},
	"amount": {`'0' = '0m' = '0e9' = '0Ki'`, `'4' = '4000m' = '4e0' = 4`, `'4001m'`, `'-4'`, `'1Ki' = '1024'`, `'1k' = '1e3'`, `'1.5Gi' = '1536Mi'`,
		`'100000000000000000000' = '100E' = '1e20'`, `'100000000000000000001'`, `'1e999999999' = '10e999999998'`, `'1e999999998'`},
	"limit": {`null`, `'0'`, `'4' = '4000m'`},
	"resources": {`null = {}`, `{'cpu':'0'}`, `{'memory':'0'}`, `{'gpu':'0'}`, `{'cpu':'4'} = {'cpu':'4000m'}`, `{'cpu':'4','memory':'1'}`,
		`{'cpu':'4','memory':'2'}`, `{'cpu':'4','gpu':'1'} = {'cpu':'4','gpu':'1000m'}`, `{'cpu':'4','gpu':'2'}`},
	"time":      {`null`, `'2024-01-01T12:00:00Z' = '2024-01-01T13:00:00+01:00'`, `'2024-01-01T12:00:01Z'`},
	"micro":     {`null`, `'2024-01-01T12:00:00.000001Z'`, `'2024-01-01T12:00:00.000002Z'`},
	"stdTime":   {`null`, `'2024-01-01T12:00:00Z' = '2024-01-01T13:00:00+01:00'`, `'2024-01-01T12:00:00.000000001Z'`},
	"duration":  {`'1m' = '60s'`, `'61s'`},
	"port":      {`0`, `''`, `80`, `'80'`},
	"emptyDir":  {`null`, `{}`, `{'sizeLimit':'4'} = {'sizeLimit':'4000m'}`},
	"env":       {`[{'name':'a'},{'name':'b'}]`, `[{'name':'b'},{'name':'a'}]`},
	"raw":       jsonValues,
	"extension": jsonValues,
	"json":      jsonValues,
	"big":       {`null`, `0 = -0`, `18446744073709551616`, `18446744073709551617`, `-18446744073709551616`},
	"addr":      {`''`, `'10.0.0.1'`, `'10.0.0.2'`, `'::1' = '0:0::1'`, `'fe80::1%a'`, `'fe80::1%b'`},
	"any":       {`null`, `0`, `''`, `[1]`, `{'a':[1]}`, `{'a':[2]}`},
	"values":    {`null = {}`, `{'a':null}`, `{'a':[1]}`, `{'a':[2]}`},
	"object":    {`null`, `{'kind':'A','x':[1]} = {'x':[1],'kind':'A'}`, `{'kind':'A','x':[2]}`},
	"version":   {`'1.0'`, `'1.1'`, `'2.0'`},
	"closed": {`{} = {'internal':{'names':[]}} = {'privates':[]}`, `{'internal':{'names':['a']}}`, `{'internals':[{}]}`, `{'internals':[{'names':['a']}]}`,
		`{'byName':{'a':{}}}`, `{'byName':{'a':{'names':['a']}}}`, `{'private':{}}`, `{'private':{'names':['a']}}`, `{'privates':[{}]}`, `{'privates':[{'names':['a']}]}`},
	"structV1": {`{}`, `{'names':['a']}`},
	"myAPIV1":  {`{}`, `{'sizes':[1]}`},
	"structs":  {`{}`, `{'flags':[false]}`},
	"Untagged": {`''`, `'a'`},
	"-":        {`''`, `'a'`},
	"cached":   {`{}`, `{'key':'a'}`},
}

var jsonValues = []string{
	`null`, `{} = { }`, `[]`, `''`, `false`, `0 = -0 = 0.0e5`, `'0'`,
	`{'a':1,'b':{'c':[1,2],'d':null}} = {'b':{'d':null,'c':[1, 2]},'a':1}`, `{'a':1,'b':{'c':[2,1],'d':null}}`, `{'a':1,'b':{'c':[1,2]}}`,
	`9007199254740992`, `9007199254740993`, `0.1`, `0.10000000000000000001`,
	`1.5 = 1.50 = 15e-1 = 0.15E+1`, `-1.5`, `150 = 1.5e2`, `1e999999999 = 10e999999998`, `1e99999999999`, `2e99999999999`,
	`'a' = '\u0061'`, `'\ud800'`, `'\ud801'`, `{'\ud800':1}`, `{'\ud801':1}`,
	`{'a':2}`, `{'a':1,'a':2}`,
}

func TestEachShapeOfType(t *testing.T) {
	for field, groups := range shapeValues {
		t.Run(field, func(t *testing.T) {
			path := "spec." + field
			for i, group := range groups {
				values := strings.Split(group, " = ")
				for _, value := range values {
					checkRows(t, watches.ShapePredicate(), path, row{values[0], value, same})
					for _, other := range groups[:i] {
						other, _, _ = strings.Cut(other, " = ")
						checkRows(t, watches.ShapePredicate(), path, row{other, value, path})
					}
				}
			}
		})
	}
}

func TestValuesThatJSONCannotSpell(t *testing.T) {
	type spec = v1.ShapeSpec
	nan, now := math.NaN(), time.Now()
	east := now.Round(0).In(time.FixedZone("east", 3600))
	var hit v1.Cached
	hit.Hit()
	point := func(x float64) (s spec) { s.Point.X = x; return s }
	extension := func(kind string) (s spec) {
		s.Extension.Object = &v1.Route{TypeMeta: metav1.TypeMeta{Kind: kind}}
		return s
	}
	decimal := resource.MustParse("4")
	for name, c := range map[string]struct {
		before, after spec
		want          string
	}{
		"NaN":                   {spec{Float: nan, Floats: []float32{float32(nan)}}, spec{Float: nan, Floats: []float32{float32(nan)}}, same},
		"NaN in a struct":       {point(nan), point(nan), same},
		"NaN and zero":          {spec{Float: nan}, spec{}, "spec.float"},
		"time zone and clock":   {spec{StdTime: now, Time: metav1.NewTime(now)}, spec{StdTime: east, Time: metav1.NewTime(east)}, same},
		"decimal quantity":      {spec{Amount: *decimal.ToDec()}, spec{Amount: resource.MustParse("4000m")}, same},
		"same invalid JSON":     {spec{Raw: []byte("{a")}, spec{Raw: []byte("{a")}, same},
		"other invalid JSON":    {spec{Raw: []byte("{a")}, spec{Raw: []byte("{ a")}, "spec.raw"},
		"text after JSON":       {spec{Raw: []byte("{} 1")}, spec{Raw: []byte("{} 2")}, "spec.raw"},
		"invalid UTF-8":         {spec{Raw: []byte("\"\xfe\"")}, spec{Raw: []byte("\"\xff\"")}, "spec.raw"},
		"same decoded object":   {extension("A"), extension("A"), same},
		"other decoded object":  {extension("A"), extension("B"), "spec.extension"},
		"same interface":        {spec{Stringer: time.Second}, spec{Stringer: time.Second}, same},
		"other dynamic type":    {spec{Stringer: time.Duration(1)}, spec{Stringer: time.January}, "spec.stringer"},
		"same hidden state":     {spec{Opaque: v1.NewOpaque("a")}, spec{Opaque: v1.NewOpaque("a")}, same},
		"defined as a Quantity": {spec{Weight: v1.Weight(resource.MustParse("1"))}, spec{Weight: v1.Weight(resource.MustParse("2"))}, "spec.weight"},
		"other hidden state":    {spec{Opaque: v1.NewOpaque("a")}, spec{Opaque: v1.NewOpaque("b")}, "spec.opaque"},
		"a field tagged -":      {spec{}, spec{Cached: v1.Cached{Scratch: "a"}}, same},
		"an unexported field":   {spec{}, spec{Cached: hit}, same},
		"nil embedded pointer":  {spec{}, spec{Extra: &v1.Extra{}}, "spec.bonus"},
		"pointer to nil":        {spec{}, spec{Twice: new(*int)}, "spec.twice"},
	} {
		checkChanges(t, name, watches.ShapePredicate(), &v1.Shape{Spec: c.before}, &v1.Shape{Spec: c.after}, c.want)
	}
}

func TestThirtyLevels(t *testing.T) {
	const levels = 30
	path := "spec" + strings.Repeat(".Left.Right", levels/2-1) + ".Left.Values"
	tower := func(values string) *deep.Tower { return decode[*deep.Tower](t, path, values) }
	if p := deepwatches.TowerPredicate(); p.Changed(tower("[1]"), tower("[1]")) || !p.Changed(tower("[1]"), tower("[2]")) {
		t.Error("the last level is compared wrongly")
	}

	code, err := os.ReadFile("deep/watches/zz_generated.equal.go")
	if err != nil {
		t.Fatal(err)
	}
	if funcs := strings.Count(string(code), "\nfunc "); funcs > levels+10 || len(code) > levels*500 {
		t.Errorf("%d levels take %d functions and %d bytes", levels, funcs, len(code))
	}
}
