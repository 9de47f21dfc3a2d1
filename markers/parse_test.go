package markers

import (
	"reflect"
	"strconv"
	"strings"
	"testing"
)

var validMarkers = []struct {
	text string
	want Args
}{
	{`+kube:predicate`, Predicate{}},
	{`+kube:predicate // why`, Predicate{}},
	{`+kube:predicate:name=A // why, "or {not`, Predicate{Name: "A"}},
	{`+kube:predicate:name="A"`, Predicate{Name: "A"}},
	{`+kube:predicate:name=A, dropDeletes=true`, Predicate{Name: "A", DropDeletes: true}},
	{`+kube:predicate:fields=*`, Predicate{Fields: []string{"*"}}},
	{`+kube:predicate:fields={.spec.a, spec.b},skip=create`, Predicate{Fields: []string{".spec.a", "spec.b"}, Skip: []string{"create"}}},
	{"+kube:predicate:name=A ,fields={ a , b\t} ", Predicate{Name: "A", Fields: []string{"a", "b"}}},
	{`+kube:predicate:fields=a;b`, Predicate{Fields: []string{"a", "b"}}},
	{`+kube:predicate:fields=data["tls.crt"]`, Predicate{Fields: []string{`data["tls.crt"]`}}},
	{`+kube:predicate:fields={data["a,b;{c}"],data["http://x/*"]}`, Predicate{Fields: []string{`data["a,b;{c}"]`, `data["http://x/*"]`}}},
	{`+kube:predicate:fields="data[\"a b\"]"`, Predicate{Fields: []string{`data["a b"]`}}},
	{"+kube:predicate:fields=`data[\"a\"]`", Predicate{Fields: []string{`data["a"]`}}},
	{`+kube:predicate:when=!spec.paused,only={spec.class=="a b"|c,spec.x?}`, Predicate{When: []string{"!spec.paused"}, Only: []string{`spec.class=="a b"|c`, "spec.x?"}}},
	{`+kube:predicate:becomes=status.conditions[type=Ready].status==True`, Predicate{Becomes: []string{"status.conditions[type=Ready].status==True"}}},
	{`+kube:predicate:only={a==09,b==1e,c==0x,d==1_,e==500m,f==-1.5,g==a:b,h==1h30m}`, Predicate{Only: []string{"a==09", "b==1e", "c==0x", "d==1_", "e==500m", "f==-1.5", "g==a:b", "h==1h30m"}}},
	{`+kube:predicate:only=spec.image==nginx:1.27,name=A`, Predicate{Only: []string{"spec.image==nginx:1.27"}, Name: "A"}},
	{`+kube:normalize:for=core/v1.Secret`, Normalize{For: "core/v1.Secret"}},
	{`+kube:owns:type=core/v1.Pod,via={apps/v1.Deployment,apps/v1.ReplicaSet},controller=false`, Owns{Type: "core/v1.Pod", Via: []string{"apps/v1.Deployment", "apps/v1.ReplicaSet"}, Controller: new(false)}},
	{`+kube:owns:type=example.com/3p/09e/v1.Thing`, Owns{Type: "example.com/3p/09e/v1.Thing"}},
	{`+kube:ref:type=Widget,path=metadata.labels["a/b"],metadataOnly=true`, Ref{Type: "Widget", Path: `metadata.labels["a/b"]`, MetadataOnly: true}},
	{`+kube:index:keepEmpty=true,when=a!=b`, Index{KeepEmpty: true, When: []string{"a!=b"}}},
	{`+kube:controller:rbac=true`, Controller{RBAC: true}},
	{`+kube:resource:group="",version=v1`, Resource{Group: new(""), Version: "v1"}},
	{`+kube:resource:group=3scale.net`, Resource{Group: new("3scale.net")}},
	{`+kube:watch`, Watch{}},
	{`+kube:ignore`, Ignore{}},
	{`+kube:unordered`, Unordered{}},
	{`+kube:compare=SameHost`, Compare("SameHost")},
}

// In these tables ^ stands before the byte that the error must point at.
var invalidMarkers = []struct{ text, want string }{
	{`^+Kube:predicate`, `exactly "+kube:"`},
	{`^+kube:predicat`, `did you mean +kube:predicate?`},
	{`^+kube:validation:MinLength=1`, `did you mean +kubebuilder:validation:MinLength=1?`},
	{`^+kube:rbac:groups=apps,resources=deployments,verbs=get`, `did you mean +kubebuilder:rbac:groups=apps,`},
	{`^+kube:default=1`, `did you mean +kubebuilder:default=1?`},
	{`+kube:resource:scope=Cluster,^path=x`, `did you mean +kubebuilder:resource:scope=Cluster,path=x?`},
	{`+kube:resource:for=Widget,^path=x`, `choose from for, group`},
	{`^+kube:Predicate`, `did you mean +kube:predicate?`},
	{`^+kube:`, `choose from predicate, normalize`},
	{`+kube:predicate:^feilds=spec`, `did you mean "fields"?`},
	{`+kube:predicate:name=A,^name=B`, `given twice`},
	{`+kube:predicate:fields=a,^fields=b`, `fields={a,b}`},
	{`+kube:predicate:^name=`, `needs a value`},
	{`+kube:predicate:name=^""`, `needs a value`},
	{`+kube:predicate:^dropDeletes`, `dropDeletes=true`},
	{`+kube:predicate:dropDeletes=^yes`, `true or false`},
	{`+kube:predicate^ name=A`, `write +kube:predicate:name=A`},
	{`+kube:predicate^ because`, `start a comment with //`},
	{`+kube:predicate^=A`, `named arguments`},
	{`+kube:predicate:^ name=A`, `remove the space`},
	{`+kube:predicate:^`, `expected an argument`},
	{`+kube:predicate:name=A,^`, `expected an argument`},
	{`+kube:predicate:name=A^ B`, `unexpected space`},
	{`+kube:predicate:name=^{A,B}`, `takes one value`},
	{`+kube:predicate:name="A"^B`, `after the closing quote`},
	{`+kube:predicate:fields="spec"^.a`, `after the closing quote`},
	{`+kube:predicate:fields=^a,b`, `write fields={a,b}`},
	{`+kube:predicate:fields=^[a,b]`, `write fields={a,b}`},
	{`+kube:predicate:when=^a==b,c==d`, `write when={a==b,c==d}`},
	{`+kube:predicate:fields=^{a,b`, `no closing }`},
	{`+kube:predicate:fields={a}^b`, `after the list`},
	{`+kube:predicate:fields={^}`, `empty item`},
	{`+kube:predicate:fields={a,^""}`, `empty item`},
	{`+kube:predicate:fields=a^}`, `unexpected }`},
	{`+kube:predicate:fields=data[^“a”]`, `typographic quote “`},
	{`+kube:predicate:fields=data[^'a']`, `single quotes`},
	{`+kube:predicate:fields=data[^"a]`, `no closing quote`},
	{`+kube:predicate:fields=labels[a^/*]`, `quote a key prefix`},
	{`+kube:predicate:only=spec.url==https:^//example.com,fields=spec`, `quote a value that holds it`},
	{`+kube:predicate:name=A^//why`, `put a space before a comment`},
	{`+kube:predicate:becomes=conditions^[type=Ready,status=True]`, `a selector tests one field`},
	{`+kube:predicate:becomes={conditions^[type=Ready, status=True]}`, `a selector tests one field`},
	{"+kube:predicate:name=A^\u200b", `U+200B`},
	{"+kube:predicate:name=A^\xff", `invalid character`},
	{`+kube:ignore^:x=true`, `takes no arguments`},
	{`^+kube:owns:name=A`, `needs type=`},
	{`+kube:compare^`, `name of a function`},
	{`+kube:compare^=pkg.Same`, `name of a function`},
	{"^+kube:predicate:name=" + strings.Repeat("A", MaxMarkerBytes), `the limit is 4096`},
}

// pointedAt takes the ^ out of a text, and returns where it stood.
func pointedAt(marked string) (text string, offset int) {
	before, after, _ := strings.Cut(marked, "^")
	return before + after, len(before)
}

func checkError(t *testing.T, marked, want string, err *Error) {
	t.Helper()
	if _, offset := pointedAt(marked); err == nil || err.Offset != offset || !strings.Contains(err.Error(), want) {
		t.Errorf("%.80s: got %#v, want %q at offset %d", marked, err, want, offset)
	}
}

func checkOffset(t *testing.T, text string, offset int) {
	t.Helper()
	if offset < 0 || offset > len(text) {
		t.Fatalf("offset %d is outside %q", offset, text)
	}
}

func TestParse(t *testing.T) {
	for _, test := range validMarkers {
		marker, errs := Parse(test.text)
		if errs != nil {
			t.Errorf("%s: %v", test.text, errs)
		} else if !reflect.DeepEqual(marker.Args, test.want) {
			t.Errorf("%s: got %#v, want %#v", test.text, marker.Args, test.want)
		}
	}
}

func TestParseErrors(t *testing.T) {
	for _, test := range invalidMarkers {
		text, _ := pointedAt(test.text)
		if _, errs := Parse(text); len(errs) != 1 {
			t.Errorf("%.80s: got %v, want one error", text, errs)
		} else {
			checkError(t, test.text, test.want, errs[0])
		}
	}
}

func TestParseReportsEveryArgument(t *testing.T) {
	if _, errs := Parse(`+kube:predicate:nmae=A,dropDeletes=1,skip=`); len(errs) != 3 {
		t.Errorf("got %v, want three errors", errs)
	}
}

func TestMarkerLocatesItsValues(t *testing.T) {
	marker, errs := Parse(`+kube:predicate:for=Widget,fields={a, "b"} // why`)
	if errs != nil {
		t.Fatal(errs)
	}
	for item, want := range []string{`a, "b"}`, `b"}`, `+kube:predicate:for=Widget,fields={a, "b"}`} {
		if got := marker.Text[marker.Offset("fields", item):]; got != want {
			t.Errorf("item %d starts at %q, want %q", item, got, want)
		}
	}
	if !marker.Has("for") || marker.Has("name") || marker.For() != "Widget" {
		t.Errorf("Has(for) = %t, Has(name) = %t, For() = %q", marker.Has("for"), marker.Has("name"), marker.For())
	}
}

func TestRelationsShareTheirArguments(t *testing.T) {
	want := &Relation{For: "Widget", Type: "Gadget", Name: "A", Fields: []string{"spec"}, Ignore: []string{"spec.b"}}
	for _, def := range definitions() {
		if !def.isRelation {
			continue
		}
		marker, errs := Parse(Prefix + def.name + `:for="Widget",type=Gadget,name=A,fields=spec,ignore=spec.b`)
		if errs != nil || !reflect.DeepEqual(marker.Relation, want) || marker.For() != "Widget" || !marker.IsPackageLevel() {
			t.Errorf("%s: got %+v, %v", def.name, marker, errs)
		}
	}
}

// FuzzParse requires that controller-tools reads exactly the values that were
// written, since it cuts a value short in silence where it sees fit.
func FuzzParse(f *testing.F) {
	for _, test := range validMarkers {
		f.Add(test.text)
	}
	for _, test := range invalidMarkers {
		text, _ := pointedAt(test.text)
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		marker, errs := Parse(text)
		if (marker == nil) == (len(errs) == 0) {
			t.Fatalf("got both or neither: %v, %v", marker, errs)
		}
		for _, err := range errs {
			checkOffset(t, text, err.Offset)
			if strings.Contains(err.Message, "cannot parse this marker") {
				t.Fatalf("%q has no error of our own: %v", text, err)
			}
		}
		if marker == nil {
			return
		}
		if again, errs := Parse(marker.Text); !reflect.DeepEqual(again, marker) {
			t.Fatalf("%q parses as %+v, %v; want %+v", marker.Text, again, errs, marker)
		}
		for arg, spans := range marker.values {
			var written []string
			for item, value := range spans {
				checkOffset(t, marker.Text, marker.Offset(arg, item))
				if isQuote(value.text[0]) {
					value.text, _ = strconv.Unquote(value.text)
				}
				written = append(written, value.text)
			}
			if read := valuesRead(marker, arg); !reflect.DeepEqual(read, written) {
				t.Fatalf("%q: %s is read as %q, but written as %q", text, arg, read, written)
			}
		}
	})
}

func valuesRead(marker *Marker, arg string) []string {
	value := reflect.ValueOf(marker.Args)
	if arg != "" {
		def, _ := definitionOf(marker.Name)
		field := def.grammar.FieldNames[arg]
		if !value.FieldByName(field).IsValid() {
			value = reflect.ValueOf(*marker.Relation)
		}
		value = reflect.Indirect(value.FieldByName(field))
	}
	switch value.Kind() {
	case reflect.Slice:
		return value.Interface().([]string)
	case reflect.Bool:
		return []string{strconv.FormatBool(value.Bool())}
	default:
		return []string{value.String()}
	}
}
