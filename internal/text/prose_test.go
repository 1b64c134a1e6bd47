package text_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/recap/recap/internal/text"
)

func TestShortenings(t *testing.T) {
	for _, c := range [][2]string{
		{text.Flat("a -> b\n\nc -> d.\ne", 80), "a -> b ⏎ c -> d. e"},
		{text.Prose("## Fix\n- **one** [a.go](/x/a.go)\n- two\n---\n```go\nx := 1\n```\nDone.", 80), "Fix: one a.go; two; `x := 1`; Done."},
		{text.Excerpt("The first sentence ends here. The second goes on.", 40), "The first sentence ends here. …"},
		{text.Printable("\x1b[1;31mred\x1b[0m\r\n\tbell\a\u009b\x9b"), "red\n\tbell\uFFFD"},
		{text.Excerpt("one two three four five six", 22), "one two three four…"},
		{text.Prose("Pushed.\n::git-push{branch=\"main\"}", 80), "Pushed."},
		{text.Excerpt("read this file in full: src/modes/interactive/renderer.ts", 44), "read this file in full:…"},
		{text.Ends("It begins. "+strings.Repeat("middle ", 50)+"too. Next I will round once.", 100), "It begins." + strings.Repeat(" middle", 9) + "… Next I will round once."},
		{text.Ends("start "+strings.Repeat("middle ", 50)+"end", 100), "start" + strings.Repeat(" middle", 8) + "… " + strings.Repeat("middle ", 4) + "end"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func FuzzShorteningsGiveOneValidLineWithinTheLimit(f *testing.F) {
	f.Add("# 見出し\n```\n\xff\n[a](/b) text. More。", uint8(20))
	f.Fuzz(func(t *testing.T, s string, limit uint8) {
		n, line := int(limit), text.Line(s, len(s))
		for _, got := range []string{text.Flat(s, n), text.Prose(s, n), text.Excerpt(line, n), text.Ends(line, n)} {
			if !utf8.ValidString(got) || strings.Contains(got, "\n") || utf8.RuneCountInString(got) > n {
				t.Errorf("got %q for a limit of %d", got, n)
			}
		}
	})
}
