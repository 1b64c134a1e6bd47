package memory_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/recap/recap"
	"github.com/recap/recap/memory"
	"github.com/recap/recap/store/memstore"
	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/sessionfile"
)

// A label marks a statement that should be remembered by a few of its words.
type label struct {
	Message transcript.ID
	Words   string
}

// TestReviewOfRealSessions reports precision and recall. RECAP_MEMORY_LABELS names
// a JSON object that maps paths under RECAP_SESSIONS to lists of labels.
func TestReviewOfRealSessions(t *testing.T) {
	dir, path := os.Getenv("RECAP_SESSIONS"), os.Getenv("RECAP_MEMORY_LABELS")
	if dir == "" || path == "" {
		t.Skip("RECAP_SESSIONS and RECAP_MEMORY_LABELS name no labelled sessions")
	}
	var labels map[string][]label
	check(t, json.Unmarshal(must(os.ReadFile(path))(t), &labels))
	var kept, right, wanted, found int
	for name, want := range labels {
		file := must(sessionfile.Open(filepath.Join(dir, name)))(t)
		engine := must(recap.Open(t.Context(), "", &recap.Options{Store: memstore.New()}))(t)
		must(engine.Import(t.Context(), file))(t)
		got := must(engine.Memories(t.Context(), memory.Query{All: true, History: true}))(t)
		check(t, engine.Close())
		matches := func(l label, m memory.Memory) bool {
			return l.Message == m.Message && strings.Contains(m.Text, l.Words)
		}
		for _, m := range got {
			if kept++; slices.ContainsFunc(want, func(l label) bool { return matches(l, m) }) {
				right++
			} else {
				t.Logf("%s: wrongly kept %v", name, m)
			}
		}
		for _, l := range want {
			if wanted++; slices.ContainsFunc(got, func(m memory.Memory) bool { return matches(l, m) }) {
				found++
			} else {
				t.Logf("%s: missed %v", name, l)
			}
		}
	}
	t.Logf("precision %d of %d, recall %d of %d", right, kept, found, wanted)
	if 10*right < 9*kept || 10*found < 6*wanted {
		t.Error("want a precision of 0.9 and a recall of 0.6")
	}
}
