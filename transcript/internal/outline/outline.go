// Package outline lets tests state a list of messages in a line for each.
package outline

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/recap/recap/transcript"
)

// Of returns lines such as "tool: result c1 ok «done»".
func Of(ms []transcript.Message) string {
	var lines []string
	for _, m := range ms {
		var parts []string
		for _, p := range m.Parts {
			words := strings.Fields(fmt.Sprint(p.Kind, " ", p.CallID, " ", p.Tool, " ", p.Outcome))
			if p.Kind == transcript.KindText {
				words = nil
			}
			for _, s := range []string{p.Args, p.Text, p.MediaType} {
				if s != "" {
					words = append(words, "«"+strings.NewReplacer("\n", "⏎", "\t", "⇥").Replace(s)+"»")
				}
			}
			parts = append(parts, strings.Join(words, " "))
		}
		lines = append(lines, strings.TrimSpace(cmp.Or(string(m.Origin), string(m.Role))+": "+strings.Join(parts, ", ")))
	}
	return strings.Join(lines, "\n")
}

// Check compares the outline of ms with want, whose indentation does not count.
func Check(t testing.TB, ms []transcript.Message, want string) {
	t.Helper()
	if got, want := Of(ms), strings.TrimSpace(strings.ReplaceAll(want, "\t", "")); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
