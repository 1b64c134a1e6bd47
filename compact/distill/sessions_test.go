package distill_test

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/recap/recap/checkpoint"
	"github.com/recap/recap/compact"
	"github.com/recap/recap/internal/realsessions"
	"github.com/recap/recap/transcript/sessionfile"
)

// Each recorded session is compacted fifty times, through JSON and at several
// windows, and must end in the summary that one compaction gives.
func TestRecordedSessions(t *testing.T) {
	for _, path := range realsessions.Paths(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			file, err := sessionfile.Open(path)
			if err != nil {
				t.Fatal(err)
			}
			ms, state := file.Active(), new(checkpoint.State)
			for piece := range slices.Chunk(ms, len(ms)/50+1) {
				state.Fold(nil, piece...)
				stored, err := json.Marshal(state)
				if state = new(checkpoint.State); err != nil || json.Unmarshal(stored, state) != nil {
					t.Fatalf("the state does not survive JSON: %v", err)
				}
				for _, window := range []int{2000, 16_000, 200_000} {
					got := summarize(t, compact.Request{State: state, Budget: compact.BudgetFor(window)})
					if strings.Contains(got, "(unverified)") || !tellsLastRequest(got, state.Requests) {
						t.Errorf("a line was disowned, or the last request is missing:\n%s", got)
					}
				}
			}
			once := new(checkpoint.State)
			once.Fold(nil, ms...)
			got, want := summarize(t, compact.Request{State: state, Budget: compact.BudgetFor(0)}), summarize(t, compact.Request{State: once, Budget: compact.BudgetFor(0)})
			if got != want {
				t.Errorf("in pieces:\n%s\nat once:\n%s", got, want)
			}
		})
	}
}

// tellsLastRequest lets a request be merely counted if it was a word or two that got its answer.
func tellsLastRequest(summary string, requests []checkpoint.Request) bool {
	if len(requests) == 0 {
		return true
	}
	last := requests[len(requests)-1]
	counted := last.Status == checkpoint.Answered && len(last.Text) < 20 && strings.Contains(summary, last.ID.String()+")")
	return counted || strings.Contains(summary, "- "+last.ID.String()+` "`)
}
