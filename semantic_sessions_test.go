package recap_test

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/recap/recap"
	"github.com/recap/recap/dedup"
	"github.com/recap/recap/embed"
	"github.com/recap/recap/embed/embedtest"
	"github.com/recap/recap/internal/realsessions"
	"github.com/recap/recap/recall"
	"github.com/recap/recap/transcript"
)

// TestRealServerKeepsTheRules needs a running server: see docs/semantic.md.
func TestRealServerKeepsTheRules(t *testing.T) {
	url := os.Getenv("RECAP_TEST_EMBEDDING_URL")
	if url == "" {
		t.Skip("RECAP_TEST_EMBEDDING_URL names no server")
	}
	embedtest.Run(t, must(embed.NewHTTP(url, &embed.HTTPOptions{Model: os.Getenv("RECAP_EMBEDDING_MODEL")}))(t))
}

// TestRelatedCheckpointsOfRealSessions archives the first half of each session
// and asks the prompts of the second. An excerpt from the prompt's own project
// counts as wanted, and one from another, under the same floor, as noise.
func TestRelatedCheckpointsOfRealSessions(t *testing.T) {
	dir, prompts := t.TempDir(), map[recap.Key][]string{}
	e := openEngine(t, dir, nil)
	for _, file := range realsessions.Load(t) {
		half, asking := len(file.Messages)/2, recap.Key{Project: file.Dir, ID: "asking"}
		for _, m := range file.Messages[half:] {
			if m.Human() {
				prompts[asking] = append(prompts[asking], m.Text())
			}
		}
		must(e.Import(t.Context(), &transcript.File{ID: file.ID, Dir: file.Dir, Messages: file.Messages[:half], Head: transcript.ID(half)}))(t)
	}
	for _, o := range []recap.SemanticOptions{{Floor: 0.4}, {Floor: 0.45}, {Floor: 0.5}, {Floor: 0.5, Tree: recap.TreeServe}, {Floor: 0.65}} {
		o.CrossProjectFloor = o.Floor
		e := openEngine(t, dir, &recap.Options{Semantic: o})
		total, wanted, noise := 0, 0, 0
		for key, texts := range prompts {
			session := must(e.Session(t.Context(), key))(t)
			for _, text := range texts {
				own := map[bool]int{}
				for _, r := range must(session.Related(t.Context(), text, true))(t) {
					own[r.Session.Project == key.Project] = 1
				}
				total, wanted, noise = total+1, wanted+own[true], noise+own[false]
			}
		}
		t.Logf("floor %.2f, tree %-7q: of %d prompts, %d get their project's excerpts and %d another's", o.Floor, o.Tree, total, wanted, noise)
		if o.Floor == 0.65 && noise*100 > total {
			t.Error("the floor for other projects lets noise through")
		}
	}
}

// BenchmarkSemantic times what this part of the Engine adds, on the real sessions.
func BenchmarkSemantic(b *testing.B) {
	files, dir := realsessions.Load(b), b.TempDir()
	e := openEngine(b, dir, nil)
	var keys []recap.Key
	var queries []string
	for _, file := range files {
		keys = append(keys, must(e.Import(b.Context(), file))(b))
		for _, m := range file.Messages {
			if text := m.Text(); m.Human() && len(text) > 30 && len(text) < 200 {
				queries = append(queries, text)
			}
		}
	}
	for name, o := range map[string]recap.SemanticOptions{
		"default":   {},
		"no tiers":  {Dedup: dedup.Options{L0: dedup.Off, L1: dedup.Off, L2: dedup.Off}},
		"trigram":   {Trigram: true, Timeout: time.Minute},
		"diversity": {Diversity: 0.2},
	} {
		b.Run(fmt.Sprint("search/", name), func(b *testing.B) {
			e := openEngine(b, dir, &recap.Options{Semantic: o})
			search := func(text string) {
				must(e.Search(b.Context(), recap.Key{}, recall.Query{Text: text, Scope: recall.ScopeAll}))(b)
			}
			for _, text := range queries {
				search(text)
			}
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				search(queries[i%len(queries)])
			}
		})
	}
	b.Run("related", func(b *testing.B) {
		session := must(e.Session(b.Context(), keys[0]))(b)
		b.ReportAllocs()
		for i := 0; b.Loop(); i++ {
			must(session.Related(b.Context(), queries[i%len(queries)], true))(b)
		}
	})
}
