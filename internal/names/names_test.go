package names_test

import (
	"strings"
	"testing"

	"github.com/recap/recap/internal/names"
)

func TestIn(t *testing.T) {
	for text, want := range map[string]string{
		"Call splitAmount, then MAX_LINES and plain words.": "splitAmount MAX_LINES",
		"see src/tui/tui-renderer.ts:12 and a.test.ts.":     "tui-renderer.ts a.test.ts",
		"edit .golangci.yml":                                ".golangci.yml",
		"res.json() on example.com, e.g. _this_ __init__":   "",
		"store.openIndex(cfg.max_rows)":                     "openIndex max_rows",
		`{"a":"\nFooBar\nWords *.json"}`:                    "FooBar",
		`{"a":"x\nfooBar\tbaz_qux"}`:                        "fooBar baz_qux",
		"请修改parseArgs函数":                                    "parseArgs",
		"9fXk2Lq8Zt1 toolu_019tYDrbzifrra2KYzmYqWvk":        "",
		strings.Repeat("aB", 100):                           "",
	} {
		var got []string
		for n := range names.In(text) {
			if names.Plausible(n.Text) {
				got = append(got, n.Text)
			}
		}
		if got := strings.Join(got, " "); got != want {
			t.Errorf("In(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestCommonNamesAreToldFromAProjects(t *testing.T) {
	const text = `strings.HasPrefix(s.OrderID) context.sessionId cfg.os.maxRows x.is_empty() a.json file2.txt refund.json fn as_str() {`
	var got []string
	for n := range names.In(text) {
		if !names.Common(n) && !names.Standard(text, n) {
			got = append(got, n.Text)
		}
	}
	if got, want := strings.Join(got, " "), "OrderID sessionId maxRows refund.json as_str"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSignature(t *testing.T) {
	for text, want := range map[string]string{
		"func splitAmount(total int) []int {\n":                                          "splitAmount(total int) []int",
		"func (s *Store) PostTx(e Entry) error {\n":                                      "(s *Store) PostTx(e Entry) error",
		"  12→    def ast_from_file(self, path):\n":                                      "ast_from_file(self, path)",
		`{"content":"x\nfunction loadTheme(name: string): Theme {\n"}`:                   "loadTheme(name: string): Theme",
		"type RefundLine struct {\n\t// cents\n\tAmount int\n\tF func(\n\t\tx int)\n}\n": "RefundLine{Amount, F}",
		"7-pub enum RunType {\n8-    Check,\n9-    Fix,\n10-}\n":                         "RunType{Check, Fix}",

		"func splitAmount(\n\ttotal int) {\n":                     "",
		"if 'def run_it(self):' in line:\n":                       "",
		"function runIt(): Promise<{\n":                           "",
		"x\n-func oldName() {\n":                                  "",
		"the function parseArgs(x) is slow\n":                     "",
		"type RefundLine struct {\n\tAmount int\n":                "",
		"@@ -1 +1 @@ type RefundLine struct {\n \tLast int\n }\n": "",
		"1:type RefundLine struct {\n2:\tAmount int\n9:}\n":       "",
	} {
		got := ""
		for n := range names.In(text) {
			got += names.Signature(text, n)
		}
		if got != want {
			t.Errorf("Signature(%q) = %q, want %q", text, got, want)
		}
	}
}

func FuzzIn(f *testing.F) {
	f.Add("func (s *S) fooBar() {\ntype A_b struct {\n x\n}\n a-b.test.go")
	f.Add(`{"a":"\nfunc fooBar() {\n"}`)
	f.Fuzz(func(t *testing.T, text string) {
		for n := range names.In(text) {
			if !strings.HasPrefix(text[n.At:], n.Text) || n.Text == "" {
				t.Errorf("%q is not at %d", n.Text, n.At)
			}
			names.Signature(text, n)
			if common, standard := names.Common(n), names.Standard(text, n); n.Marks&(names.File|names.Declared) == names.Declared && (common || standard) {
				t.Errorf("%q is declared here, yet taken as known", n.Text)
			}
		}
	})
}
