package self

import (
	"fmt"

	"github.com/recap/recap/compact"
	"github.com/recap/recap/internal/text"
)

const (
	latestFirstHint = 128_000
	dearFrom        = 200_000 // where providers raise the price of a token
	leastStep       = 10_000
)

// A gauge throttles usage hints.
type gauge struct {
	first         int // where hints start, or 0 for the default
	epoch, window int
	shown         int // the size in the last hint, or 0
}

// follow starts afresh once earlier hints no longer describe the view.
func (g *gauge) follow(s compact.Situation) {
	if s.Epoch != g.epoch || s.Window != g.window || s.Tokens < g.shown {
		g.epoch, g.window, g.shown = s.Epoch, s.Window, 0
	}
}

// hint returns the hint that is due, if any. It is a bare measurement, since
// urging words make agents compact too early.
func (g *gauge) hint(tokens int) string {
	first := g.first
	if first <= 0 {
		first = min(g.window/2, latestFirstHint)
	}
	step := max(1, min(g.window/20, max(leastStep, g.window/40)))
	if g.window <= 0 || tokens < first || g.shown > 0 && tokens-g.shown < step {
		return ""
	}
	g.shown = tokens
	hint := fmt.Sprintf("[ctx %s/%s]", text.Tokens(tokens), text.Tokens(g.window))
	if tokens >= dearFrom {
		hint += " [>200k]"
	}
	return hint
}
