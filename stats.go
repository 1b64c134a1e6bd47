package recap

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/recap/recap/internal/repeats"
	"github.com/recap/recap/store"
)

// Totals are sums over sessions.
type Totals struct {
	Sessions    int `json:"sessions"`
	Messages    int `json:"messages"`
	Checkpoints int `json:"checkpoints"`
	TokensSaved int `json:"tokens_saved"` // what compactions took out of views

	Bytes       int64 `json:"bytes"`        // of the messages, before compression
	SharedBytes int64 `json:"shared_bytes"` // the part that is identical to other text, and stored once

	// Compared counts the messages that [Engine.Duplicates] has looked at, and
	// Folded those of them that repeat a later one.
	Compared int `json:"compared"`
	Folded   int `json:"folded"`
}

// DedupRate returns the share of the compared messages that are repeats.
func (t Totals) DedupRate() float64 { return float64(t.Folded) / float64(max(1, t.Compared)) }

func (t *Totals) add(s store.Session, compared, folded int) {
	t.Sessions++
	t.Messages += int(s.Last)
	t.Checkpoints += s.Compactions
	t.TokensSaved += s.TokensSaved
	t.Bytes += s.Bytes
	t.SharedBytes += s.SharedBytes
	t.Compared += compared
	t.Folded += folded
}

// Stats describe a whole store.
type Stats struct {
	Totals
	StoreBytes int64 `json:"store_bytes"` // zero unless the store is a [store.Sizer]

	// Projects has those with a warning first, and then the most recently active.
	Projects []ProjectStats `json:"projects"`
}

// ProjectStats describe one project.
type ProjectStats struct {
	Project string `json:"project"`
	Totals
	Updated time.Time `json:"updated"`
	Drift   []Drift   `json:"drift,omitempty"`
}

// A Drift is something about a project that may want attention.
type Drift string

// The kinds of drift.
const (
	// DriftStale is a project without a new message for 30 days.
	DriftStale Drift = "stale"

	// DriftCompactionLag is a session, active within 7 days, whose last request
	// had reached its threshold and was not compacted. It is the only warning.
	DriftCompactionLag Drift = "compaction lag"

	// DriftModelChurn is a change of model within 7 days, in a session or from
	// one session to the next.
	DriftModelChurn Drift = "model churn"
)

// Stats returns the store's statistics and the drift of each project. It reads no message.
func (e *Engine) Stats(ctx context.Context) (Stats, error) {
	stats, err := read(ctx, e, func(tx store.Tx) (stats Stats, _ error) {
		all, err := e.archive.Sessions(tx, "")
		if err != nil {
			return stats, err
		}
		projects := map[string][]store.Session{}
		for _, s := range all {
			projects[s.Project] = append(projects[s.Project], s)
		}
		stats.Projects = make([]ProjectStats, len(projects))
		for i, name := range slices.Sorted(maps.Keys(projects)) {
			p := &stats.Projects[i]
			for _, s := range projects[name] {
				compared, folded, err := repeats.Tally(tx, s.Num)
				if err != nil {
					return stats, err
				}
				p.add(s, compared, folded)
				stats.add(s, compared, folded)
			}
			p.Project, p.Updated = name, slices.MaxFunc(projects[name], byUpdate).Updated
			if p.Drift, err = e.drift(tx, projects[name]); err != nil {
				return stats, err
			}
		}
		return stats, nil
	})
	if err != nil {
		return Stats{}, err
	}
	slices.SortStableFunc(stats.Projects, func(a, b ProjectStats) int {
		return cmp.Or(strings.Compare(string(b.warning()), string(a.warning())), b.Updated.Compare(a.Updated))
	})
	stats.StoreBytes, err = e.storeSize(ctx)
	return stats, err
}

func (p ProjectStats) warning() Drift {
	if slices.Contains(p.Drift, DriftCompactionLag) {
		return DriftCompactionLag
	}
	return ""
}

func byUpdate(a, b store.Session) int { return a.Updated.Compare(b.Updated) }

// drift judges a project by its sessions, oldest first.
func (e *Engine) drift(tx store.Tx, sessions []store.Session) (drift []Drift, _ error) {
	within := func(t time.Time, days time.Duration) bool { return e.options.Now().Sub(t) <= days*24*time.Hour }
	if !within(slices.MaxFunc(sessions, byUpdate).Updated, 30) {
		return []Drift{DriftStale}, nil
	}
	var lags, churns bool
	var model string
	for _, s := range sessions {
		begun := s.Records == 0 && within(s.Created, 7) // an imported session may be of any age
		churns = churns || within(s.ModelChanged, 7) || begun && model != "" && s.Model != "" && s.Model != model
		model = cmp.Or(s.Model, model)
		if lags || !within(s.Updated, 7) {
			continue
		}
		last, err := e.lastReading(tx, s)
		if err != nil {
			return nil, err
		}
		lags = last.Threshold > 0 && last.Tokens >= last.Threshold
	}
	if lags {
		drift = append(drift, DriftCompactionLag)
	}
	if churns {
		drift = append(drift, DriftModelChurn)
	}
	return drift, nil
}
