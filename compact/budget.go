package compact

import (
	"sort"
	"unicode/utf8"

	"github.com/recap/recap/internal/text"
	"github.com/recap/recap/transcript"
)

// The default size of a summary.
const (
	summaryRunes   = 8192
	summaryPercent = 15 // of the window
)

// A Budget is a hard limit on text, in both code points and estimated tokens.
// Nothing but the empty text fits the zero Budget.
type Budget struct {
	Runes  int
	Tokens int
}

// BudgetFor returns the default budget of a summary: 8,192 code points, and 15%
// of a window of the given number of tokens. A window of 0 is unknown and sets
// no limit of its own.
func BudgetFor(window int) Budget {
	b := Budget{Runes: summaryRunes, Tokens: summaryRunes * utf8.UTFMax} // no text has more tokens than bytes
	if window > 0 {
		b.Tokens = min(b.Tokens, window*summaryPercent/100)
	}
	return b
}

// Fits reports whether s is within the budget.
func (b Budget) Fits(s string) bool {
	return len(text.Head(s, max(b.Runes, 0))) == len(s) && transcript.EstimateText(s) <= max(b.Tokens, 0)
}

// Less returns what is left of the budget after s.
func (b Budget) Less(s string) Budget {
	return Budget{
		Runes:  max(0, b.Runes-utf8.RuneCountInString(s)),
		Tokens: max(0, b.Tokens-transcript.EstimateText(s)),
	}
}

// Share returns the given percentage of the budget.
func (b Budget) Share(percent int) Budget {
	return Budget{Runes: b.Runes * percent / 100, Tokens: b.Tokens * percent / 100}
}

// Clip returns as much of the start of s as fits, marking a cut with an ellipsis.
func (b Budget) Clip(s string) string {
	if b.Fits(s) {
		return s
	}
	over := sort.Search(b.Runes+1, func(n int) bool { return !b.Fits(text.Clip(s, n)) })
	for over > 0 && !b.Fits(text.Clip(s, over-1)) { // estimates need not grow evenly
		over--
	}
	return text.Clip(s, over-1)
}
