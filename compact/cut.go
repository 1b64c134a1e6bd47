package compact

import (
	"cmp"
	"slices"

	"github.com/recap/recap/transcript"
)

// A Weight is what messages take of a request. Images make the two measures differ.
type Weight struct {
	Tokens int
	Bytes  int
}

// Weigh estimates a message's weight.
func Weigh(m transcript.Message) Weight { return Weight{transcript.Estimate(m), transcript.Size(m)} }

// Plus returns the sum of two weights.
func (w Weight) Plus(v Weight) Weight { return Weight{w.Tokens + v.Tokens, w.Bytes + v.Bytes} }

// Minus returns what is left of w after v.
func (w Weight) Minus(v Weight) Weight { return Weight{w.Tokens - v.Tokens, w.Bytes - v.Bytes} }

// Share returns the given percentage of w.
func (w Weight) Share(percent int) Weight {
	return Weight{int(int64(w.Tokens) * int64(percent) / 100), int(int64(w.Bytes) * int64(percent) / 100)}
}

// Within reports whether w is at most limit by both measures.
func (w Weight) Within(limit Weight) bool { return w.Tokens <= limit.Tokens && w.Bytes <= limit.Bytes }

// Keep decides where to cut: which recent messages stay in view after a
// compaction. The zero value is the default policy.
type Keep struct {
	// Tokens is how much to keep when pressure is low; 32,000 by default. It
	// falls to half as pressure rises.
	Tokens int

	// UserMessages is how many of a person's latest messages the cut moves back
	// to take in, where that keeps at most half as much again. It is 3 by
	// default, and none if negative.
	UserMessages int
}

// Cut returns the index of the first message to keep, of a valid list. What is
// kept weighs at most limit, except that the last round is always kept. A cut
// never parts a call from its results.
func (k Keep) Cut(messages []transcript.Message, limit Weight, band Band) int {
	target := min(cmp.Or(k.Tokens, 32_000), limit.Tokens/2*3) * (8 - int(band)) / 8
	limit.Tokens = min(limit.Tokens, target*3/2)
	users := cmp.Or(k.UserMessages, 3)

	cut := -1
	var kept Weight
	for i, m := range slices.Backward(messages) {
		kept = kept.Plus(Weigh(m))
		if !opensRound(m) {
			continue
		}
		if cut >= 0 && !kept.Within(limit) {
			break
		}
		if cut < 0 || kept.Tokens <= target || m.Human() && users > 0 {
			cut = i
		}
		if m.Human() {
			users--
		}
	}
	return max(cut, 0)
}

// opensRound reports whether the kept messages can begin with m. A hint
// belongs to what precedes it.
func opensRound(m transcript.Message) bool {
	return m.Role == transcript.RoleAssistant || m.Role == transcript.RoleUser && m.Origin != transcript.OriginHint
}
