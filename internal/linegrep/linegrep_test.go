package linegrep_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/recap/recap/internal/linegrep"
)

// agree checks the filtered search against the expression on every line.
func agree(t interface{ Fatalf(string, ...any) }, expr, text string) {
	p, err := linegrep.Compile(expr)
	if err != nil {
		return
	}
	re, start := regexp.MustCompile("(?i)"+expr), 0
	var want []linegrep.Match
	for whole := range strings.Lines(text) {
		line := strings.TrimSuffix(strings.TrimSuffix(whole, "\n"), "\r")
		if m := re.FindStringIndex(line); m != nil {
			want = append(want, linegrep.Match{LineStart: start, Start: start + m[0], End: start + m[1], LineEnd: start + len(line)})
		}
		start += len(whole)
	}
	if got := slices.Collect(p.Lines(text)); !slices.Equal(got, want) || want != nil && !p.Possible(text) {
		t.Fatalf("%q in %q: got %v, want %v", expr, text, got, want)
	}
}

func TestTheFilterLosesNoMatch(t *testing.T) {
	joined := func(most int, pieces ...string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, most), func(s []string) string { return strings.Join(s, "") })
	}
	exprs := joined(6, "k", "s", "ab", "Я", "池", "|", "?", "+", "*", "{2}", ".", "(a|sk)", "[ab]", "^", "$", `\b`, "(?-i)")
	texts := joined(16, "k", "K", "\u212a", "s", "ſ", "a", "B", "я", "池", " ", "\n", "\r\n", "\xff", strings.Repeat("-", 4093))
	rapid.Check(t, func(t *rapid.T) {
		expr := exprs.Draw(t, "expr")
		for range 10 {
			agree(t, expr, texts.Draw(t, "text"))
		}
	})
}

func TestTheFilterRulesOutTexts(t *testing.T) {
	for _, expr := range []string{`cannot find`, `\w+Selector\(`, `TS\d{4}`, `panic|(dead|live)lock`, `ошибка`} {
		p, err := linegrep.Compile(expr)
		if err != nil || p.Possible("we can not select or lick it") {
			t.Errorf("%q has no filter: %v", expr, err)
		}
	}
}

func FuzzLines(f *testing.F) {
	f.Add(`a(b|c)+\x{FFFD}?`, "xAB\nac\xff\n")
	f.Add(`x\n|ſ{2,}`, "x\nSS")
	f.Fuzz(func(t *testing.T, expr, text string) { agree(t, expr, text) })
}
