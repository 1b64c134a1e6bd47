package recap

import (
	"cmp"
	"fmt"
	"log/slog"
	"math"
	"time"

	"github.com/recap/recap/checkpoint"
	"github.com/recap/recap/compact"
	"github.com/recap/recap/compact/distill"
	"github.com/recap/recap/embed"
	"github.com/recap/recap/store"
)

// Options configure an [Engine]. The zero value, or nil, selects the defaults.
type Options struct {
	// Store keeps the data in place of SQLite. The Engine closes it.
	Store store.Store

	// Compactor writes summaries. The default is distill, which calls no model
	// and also steps in whenever another fails.
	Compactor compact.Compactor

	Trigger compact.Trigger // when to compact
	Keep    compact.Keep    // where to cut
	Prune   compact.Pruner  // what to prune between compactions

	// SummaryLength is the most code points that a summary may take; 8,192 by
	// default. A summary also takes at most 15% of the window.
	SummaryLength int

	// Tools says which of the host's tools read, write or run a shell, beyond
	// those that recap knows.
	Tools checkpoint.Tools

	// Embedder lets searches find messages by their meaning. It gets only redacted
	// text, and its vectors are made in the background and stored. The default is
	// [embed.Trigram], which needs neither.
	Embedder embed.Embedder

	Recall   RecallOptions
	Semantic SemanticOptions
	Memory   MemoryOptions

	// Logger gets timings and faults that were survived, and no conversation
	// text. By default nothing is logged.
	Logger *slog.Logger

	// Now dates the messages that have no time of their own. The default is [time.Now].
	Now func() time.Time
}

// filled returns the options with their defaults, all but the store.
func (o *Options) filled() Options {
	f := *cmp.Or(o, &Options{})
	if f.Compactor == nil {
		f.Compactor = distill.Compactor{}
	}
	if _, piloted := f.Compactor.(compact.Pilot); piloted && f.Trigger.Fraction == 0 {
		f.Trigger.Fraction = 0.9 // the agent decides, and the trigger is only its safety net
	}
	if f.Logger == nil {
		f.Logger = slog.New(slog.DiscardHandler)
	}
	if f.Now == nil {
		f.Now = time.Now
	}
	return f
}

// The bounds of SummaryLength. A shorter summary has no room for its own frame,
// and a longer one counts as the longest.
const minSummary, maxSummary = 500, 1 << 24

// check names the first option that is out of range.
func (o *Options) check() error {
	for _, option := range [...]struct {
		name  string
		value float64
	}{
		{"Trigger.Fraction", o.Trigger.Fraction},
		{"Trigger.Threshold", float64(o.Trigger.Threshold)},
		{"Trigger.Growth", float64(o.Trigger.Growth)},
		{"Keep.Tokens", float64(o.Keep.Tokens)},
		{"Prune.Recent", float64(o.Prune.Recent)},
		{"Prune.Bulky", float64(o.Prune.Bulky)},
		{"Prune.CacheRead", o.Prune.CacheRead},
		{"Prune.CacheWrite", o.Prune.CacheWrite},
	} {
		if v := option.value; v < 0 || math.IsNaN(v) || math.IsInf(v, 0) {
			return fmt.Errorf("recap: Options.%s is %v, and must be a finite number that is not negative", option.name, v)
		}
	}
	if o.Trigger.Fraction > 1 {
		return fmt.Errorf("recap: Options.Trigger.Fraction is %v, and must be a share from 0 to 1", o.Trigger.Fraction)
	}
	if o.SummaryLength != 0 && o.SummaryLength < minSummary {
		return fmt.Errorf("recap: Options.SummaryLength is %d, and must be at least %d", o.SummaryLength, minSummary)
	}
	return nil
}

// budget returns the size of a summary in a window, which is zero if unknown.
func (o *Options) budget(window int) compact.Budget {
	b := compact.BudgetFor(window)
	if o.SummaryLength > 0 {
		if b.Runes = min(o.SummaryLength, maxSummary); window == 0 {
			b.Tokens = 4 * b.Runes
		}
	}
	return b
}
