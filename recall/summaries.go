package recall

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/recap/recap/internal/redact"
	"github.com/recap/recap/internal/terms"
	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

// A Summary is what a compaction wrote, or the sections of it that match a query.
type Summary struct {
	store.Key
	Seq           int // the compaction's number in its session
	From, Through transcript.ID
	Time          time.Time
	Text          string
}

// maxSummaries is how many of the newest summaries in scope are searched.
const maxSummaries = 200

// Summaries returns the summaries in scope, newest first. With words, which may
// name a section, it returns their matching sections instead, best first; a
// section that several summaries repeat is returned once.
func (h *History) Summaries(ctx context.Context, from store.Key, words string, scope Scope) (found []Summary, err error) {
	began := time.Now()
	if len(words) > MaxQueryBytes {
		return nil, badQuery("it takes %d bytes, over the limit of %d", len(words), MaxQueryBytes)
	}
	err = h.store.View(ctx, func(tx store.Tx) error {
		found, err = h.newestSummaries(tx, from, scope)
		return err
	})
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(words) != "" {
		found = matchSections(found, terms.Of(words))
	}
	h.log(ctx, "summaries", began, words, nil)
	return found, nil
}

func (h *History) newestSummaries(tx store.Tx, from store.Key, scope Scope) (found []Summary, _ error) {
	sessions, err := h.sessions(tx, from, scope)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(sessions, func(a, b store.Session) int { return b.Compacted.Compare(a.Compacted) })
	for _, s := range sessions {
		if len(found) == maxSummaries && s.Compacted.Before(found[maxSummaries-1].Time) {
			break
		}
		if s.Compactions == 0 {
			continue
		}
		compactions, err := h.archive.Compactions(tx, s, max(0, s.Compactions-maxSummaries))
		if err != nil {
			return nil, err
		}
		r, err := h.reach(tx, s, scope)
		if err != nil {
			return nil, err
		}
		for _, c := range slices.Backward(compactions) {
			if r.allows(c) {
				found = append(found, Summary{s.Key, c.Seq, c.From, c.Through, c.Time, redact.String(c.Summary)})
			}
		}
		slices.SortStableFunc(found, func(a, b Summary) int { return b.Time.Compare(a.Time) })
		found = found[:min(len(found), maxSummaries)]
	}
	return found, nil
}

// allows reports whether a compaction is in scope and cannot quote a message
// that was amended after it.
func (r *reach) allows(c store.Compaction) bool {
	for edit, target := range r.targets {
		if target <= c.Through && edit > c.At {
			return false
		}
	}
	return !r.branchOnly || r.branch.Contains(c.Through)
}

type section struct {
	summary int
	text    string
	counts  map[string]float64 // of the query's terms; one in the heading counts thrice
	score   float64
}

// matchSections ranks sections by BM25 and keeps those near the best.
func matchSections(summaries []Summary, query []string) (matches []Summary) {
	slices.Sort(query)
	query = slices.Compact(query)
	var sections []section
	seen, spread := map[string]bool{}, map[string]float64{}
	for i, summary := range summaries {
		for _, text := range splitSections(summary.Text) {
			if seen[text] {
				continue
			}
			seen[text] = true
			s := section{summary: i, text: text, counts: map[string]float64{}}
			heading, _, _ := strings.Cut(text, "\n")
			for _, term := range terms.Of(heading + "\n" + heading + "\n" + text) {
				if _, wanted := slices.BinarySearch(query, term); wanted {
					s.counts[term]++
				}
			}
			for term := range s.counts {
				spread[term]++
			}
			sections = append(sections, s)
		}
	}
	var best float64
	for i := range sections {
		s := &sections[i]
		for _, term := range query {
			s.score += math.Log(1+float64(len(sections))/(spread[term]+0.5)) * s.counts[term] / (s.counts[term] + 1.2)
		}
		best = max(best, s.score)
	}
	slices.SortStableFunc(sections, func(a, b section) int { return cmp.Compare(b.score, a.score) })
	place := map[int]int{} // of each summary in matches
	for _, s := range sections {
		if s.score == 0 || s.score < best*2/3 {
			break
		}
		if i, ok := place[s.summary]; ok {
			matches[i].Text += "\n\n" + s.text
			continue
		}
		place[s.summary] = len(matches)
		matches = append(matches, summaries[s.summary])
		matches[len(matches)-1].Text = s.text
	}
	return matches
}

// splitSections cuts a text before each Markdown heading.
func splitSections(text string) (sections []string) {
	start, at := 0, 0
	for line := range strings.Lines(text) {
		if at > start && line[0] == '#' && strings.HasPrefix(strings.TrimLeft(line, "#"), " ") {
			sections, start = append(sections, strings.TrimSpace(text[start:at])), at
		}
		at += len(line)
	}
	return append(sections, strings.TrimSpace(text[start:]))
}
