package terms_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/recap/recap/internal/terms"
)

func TestOf(t *testing.T) {
	for text, want := range map[string]string{
		"The tests were FAILING.":   "test fail",
		"we wrote it, and it broke": "write break",
		"parseHTTPHeader":           "parsehttphead pars http header",
		"parse_http_header":         "parsehttphead pars http header",
		"URLs sha256":               "url sha256 sha 256",
		"--dry-run":                 "dryrun dri run",
		"src/userStore.go:12":       "src/userstore.go src userstore.go userstor user store go 12",
		"v1.24.3 at 10.0.0.7":       "1.24.3 1 24 3 10.0.0.7 10 0 0 7",
		"9fceb02d0ae5":              "9fceb02d0ae5",
		"ＡＰＩ ﬁle Straße":            "api file strass",
		"连接池的maxConns":              "连接 接池 maxconn max conn",
		"池":                         "池",
		"ﾃﾞｰﾀを保存":                   "デー ータ 保存",
		"데이터":                       "데이 이터",
		"Ошибка ─── ✔️ \xff":        "ошибка",
		strings.Repeat("QUJD", 40):  "",
	} {
		if got := strings.Join(terms.Of(text), " "); got != want {
			t.Errorf("Of(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestPhrasesLeaveOutGrammar(t *testing.T) {
	for run, want := range map[string]string{
		"我们之前把连接池设成多少了": "连接池设成",
		"返金の金額はどうしますか":  "返金 金額",
		"池":             "池",
		"好的谢谢":          "",
	} {
		if got := strings.Join(slices.Collect(terms.Phrases(run)), " "); got != want {
			t.Errorf("Phrases(%q) = %q, want %q", run, got, want)
		}
	}
}

// Stored indexes depend on the hash.
func TestHashIsStable(t *testing.T) {
	if got := terms.HashOf("refund"); got != 0xa0c06fa103d9 {
		t.Errorf("got %#x", got)
	}
}

// FuzzTerms checks that whatever a query asks for, the index of the same text has.
func FuzzTerms(f *testing.F) {
	for _, s := range []string{"a/b.c_dE", "v.1", "v1.", "ﷺ ㍿ ½ ｖ．１", "数据ﾞ\u3099", "é\u0301\xff_-_", "İstanbul ǅ", "กำลัง"} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var v terms.Vocabulary
		for word := range terms.Words(text) {
			if first := v.Append(nil, word); !slices.Equal(first, v.Append(nil, word)) {
				t.Errorf("%q gives other terms when remembered", word)
			}
			for phrase := range terms.Phrases(word) {
				if !strings.Contains(word, phrase) {
					t.Errorf("%q is no phrase of %q", phrase, word)
				}
			}
		}
		for _, term := range terms.Of(text) {
			if !slices.Contains(v.Hashes, terms.HashOf(term)) {
				t.Errorf("%q is not indexed", term)
			}
		}
	})
}
