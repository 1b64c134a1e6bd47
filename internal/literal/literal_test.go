package literal_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/recap/recap/internal/literal"
)

func TestFieldsReadsWhatItCan(t *testing.T) {
	for source, want := range map[string]string{
		`{"a": "x\"\\", "b": [1, {"c": "}"}], "d": 2}`: `a=x"\ b=[1, {"c": "}"}] d=2 `,
		"{a: 'it\\'s', b: `two\nlines`, c,}":           "a=it's b=two\nlines c=c ",
		`{"a": "x", "b": "cut sho`:                     "a=x b= ",
		`["a"]`:                                        "",
	} {
		got := ""
		for key, v := range literal.Value(source).Fields() {
			got += key + "=" + v.Word() + " "
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}

func TestCallsSkipsStringsAndComments(t *testing.T) {
	script := literal.Script{Source: "const p = 'tools.no(1)'; // tools.no(2)\nawait all([tools.one(p), mytools.no(3), tools.two({a: 1})])"}
	got := ""
	for name, arg := range script.Calls("tools") {
		got += fmt.Sprintf("%s(%s) ", name, arg)
	}
	if want := "one('tools.no(1)') two({a: 1}) "; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func FuzzFieldsAgreeWithEncodingJSON(f *testing.F) {
	f.Add(`{"a":"x\n\u00e9","b":{"c":["\\"]}, "d" : "y"}`)
	f.Add("{a:tools.b(`")
	f.Fuzz(func(t *testing.T, source string) {
		got := map[string]string{}
		for key, v := range literal.Value(source).Fields() {
			got[string([]rune(key))] = string([]rune(v.Text()))
			v.Head(4)
		}
		for _, arg := range (&literal.Script{Source: source}).Calls("tools") {
			arg.Text()
		}
		var want map[string]any
		if json.Unmarshal([]byte(source), &want) != nil {
			return
		}
		for key, v := range want {
			if text, _ := v.(string); got[key] != text {
				t.Errorf("%q is %q, want %q", key, got[key], text)
			}
		}
	})
}
