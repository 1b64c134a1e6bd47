package memory

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/recap/recap/transcript"
)

func TestSettlingFromTheFirstChangeEqualsSettlingFromTheStart(t *testing.T) {
	texts := []string{
		"Always use tabs.", "From now on use spaces.", "Never push to main.", "Don't ever push to main!", "Always push to main.",
		"Forget the rule about tabs.", "Forget that rule.",
	}
	rapid.Check(t, func(t *rapid.T) {
		l := &ledger{}
		pick := func(t *rapid.T) *entry {
			if len(l.entries) == 0 {
				t.Skip("no entries")
			}
			return rapid.SampledFrom(l.entries).Draw(t, "entry")
		}
		id := 0
		t.Repeat(map[string]func(*rapid.T){
			"say": func(t *rapid.T) {
				id++
				e := &entry{Num: rapid.IntRange(0, 2).Draw(t, "session"), Fresh: true}
				e.ID, e.Text, e.Time = id, rapid.SampledFrom(texts).Draw(t, "text"), time.Unix(rapid.Int64Range(1, 12).Draw(t, "time"), 0)
				e.Message = transcript.ID(rapid.IntRange(1, 3).Draw(t, "message"))
				if e.Num == 0 {
					e.Origin = Saved
				} else if e.Text[:6] == "Forget" {
					e.Kind, e.Follows = Retraction, e.Message-1
				}
				l.entries = append(l.entries, e)
			},
			"abandon": func(t *rapid.T) { (&ledger{entries: []*entry{pick(t)}}).follow(nil) },
			"return": func(t *rapid.T) {
				e := pick(t)
				(&ledger{entries: []*entry{e}}).follow([]transcript.ID{e.Message})
			},
			"remove": func(t *rapid.T) {
				doomed := pick(t)
				l.settle()
				l.remove(func(e *entry) bool { return e == doomed })
			},
			"consolidate": func(*rapid.T) {
				l.settle()
				l.consolidate()
			},
			"settle": func(t *rapid.T) {
				whole := &ledger{}
				for _, e := range l.entries {
					twin := *e
					twin.Fresh, whole.entries = true, append(whole.entries, &twin)
				}
				l.settle()
				whole.settle()
				if !slices.EqualFunc(l.entries, whole.entries, func(x, y *entry) bool { return x.Memory == y.Memory }) {
					t.Fatalf("got %v, want %v", l.entries, whole.entries)
				}
			},
		})
	})
}
