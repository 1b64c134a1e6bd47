package memory_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/recap/recap"
	"github.com/recap/recap/internal/config"
	"github.com/recap/recap/internal/redact"
	"github.com/recap/recap/memory"
	"github.com/recap/recap/store/memstore"
	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/sessionfile"
)

// A label marks a sentence that should be remembered.
type label struct {
	Message  transcript.ID
	Sentence string
}

// matches allows for a memory that is a clause of the sentence, or has its list too.
func (l label) matches(m memory.Memory) bool {
	said := strings.Join(strings.Fields(redact.String(l.Sentence)), " ")
	return l.Message == m.Message && (strings.Contains(said, m.Text) || strings.Contains(m.Text, said))
}

// TestReviewOfRealSessions reports precision and recall. RECAP_MEMORY_LABELS names
// a JSON object that maps paths under RECAP_SESSIONS to lists of labels. With
// RECAP_MEMORY_MODEL and RECAP_CHAT_URL a model reviews too.
func TestReviewOfRealSessions(t *testing.T) {
	dir, path := os.Getenv("RECAP_SESSIONS"), os.Getenv("RECAP_MEMORY_LABELS")
	if dir == "" || path == "" {
		t.Skip("RECAP_SESSIONS and RECAP_MEMORY_LABELS name no labelled sessions")
	}
	var labels map[string][]label
	check(t, json.Unmarshal(must(os.ReadFile(path))(t), &labels))
	var settings config.Config
	check(t, settings.SetEnv(os.Getenv))
	reviewer := must(settings.Reviewer(nil))(t)
	var kept, right, wanted, found int
	for name, want := range labels {
		file := must(sessionfile.Open(filepath.Join(dir, name)))(t)
		engine := must(recap.Open(t.Context(), "", &recap.Options{Store: memstore.New(), Memory: recap.MemoryOptions{NoReview: true, Reviewer: reviewer}}))(t)
		must(engine.ReviewMemories(t.Context(), must(engine.Import(t.Context(), file))(t).Project))(t)
		got := must(engine.Memories(t.Context(), memory.Query{All: true, History: true}))(t)
		check(t, engine.Close())
		got = slices.DeleteFunc(got, func(m memory.Memory) bool { return m.Kind == memory.Retraction })
		for _, m := range got {
			if kept++; slices.ContainsFunc(want, func(l label) bool { return l.matches(m) }) {
				right++
			} else {
				t.Logf("%s: wrongly kept %v", name, m)
			}
		}
		for _, l := range want {
			if wanted++; slices.ContainsFunc(got, l.matches) {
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
