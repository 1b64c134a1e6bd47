package transcript

import "math"

const (
	// No tokenizer is further from the estimate than these factors.
	minScale, maxScale = 1.0 / 3, 4.0
	// A lone report is taken to show at most this much overhead.
	likelyOverhead = 40_000
	// A report this far above any scale is a running total, not a request's size.
	maxOverhead = 250_000
	// A scale guessed from a lone report weighs as much as one measured over
	// guessEvidence tokens. Beyond maxEvidence tokens, old reports fade.
	guessEvidence, maxEvidence = 100, 50_000
)

// A Calibration turns estimates into a provider's tokens, as
// Overhead + Scale × estimate. It learns the scale from how reports differ from
// one another, so that text which the host sends but does not declare, such as
// tool definitions, counts once and is not multiplied.
//
// The zero value changes nothing. The fields are exported to be stored.
type Calibration struct {
	Scale    float64 `json:"scale,omitempty"`    // zero means 1
	Overhead int     `json:"overhead,omitempty"` // in the provider's tokens
	Evidence int     `json:"evidence,omitempty"` // estimated tokens over which Scale was measured

	// The last report that was believed.
	LastEstimated int `json:"last_estimated,omitempty"`
	LastReported  int `json:"last_reported,omitempty"`
}

// Observe learns from a request of the estimated size for which the provider
// reported the given prompt size. Afterwards Tokens(estimated) is that size,
// unless the report cannot be true: a frozen counter, a running total, or a
// count that leaves out the cached tokens.
func (c *Calibration) Observe(estimated, reported int) {
	e, r := float64(estimated), float64(reported)
	frozen := reported == c.LastReported && estimated >= c.LastEstimated
	if estimated <= 0 || r < e*minScale || r > e*maxScale+maxOverhead || frozen {
		return
	}
	step := e - float64(c.LastEstimated)
	slope := (r - float64(c.LastReported)) / step
	surprise := r / float64(c.Tokens(estimated))
	switch {
	case c.LastReported == 0:
		c.guess(e, r)
	case slope >= minScale && slope <= maxScale:
		known, added := float64(c.Evidence), math.Abs(step)
		c.Scale = (c.scale()*known + slope*added) / (known + added)
		c.Evidence = int(min(known+added, maxEvidence))
	case surprise > 1.5 || surprise < 1/1.5: // another model, most likely
		c.guess(e, r)
	}
	c.Scale = min(c.scale(), r/e)
	c.Overhead = int(math.Round(r - c.Scale*e))
	c.LastEstimated, c.LastReported = estimated, reported
}

// guess sets the scale from one report, which cannot tell scale from overhead.
// It blames the tokenizer if that is possible, which errs high as a list grows.
func (c *Calibration) guess(estimated, reported float64) {
	c.Scale, c.Evidence = reported/estimated, guessEvidence
	if c.Scale > maxScale {
		c.Scale = min(max((reported-likelyOverhead)/estimated, 1), maxScale)
	}
}

// Tokens returns the provider's size for a whole request of the estimated size.
// It includes the overhead, so convert a sum and not its terms.
func (c Calibration) Tokens(estimated int) int {
	return c.Overhead + int(math.Round(c.scale()*float64(estimated)))
}

// Estimated returns the largest estimate that fits in the given number of the
// provider's tokens, or zero if the overhead alone does not fit.
func (c Calibration) Estimated(tokens int) int {
	if tokens < c.Overhead {
		return 0
	}
	n := int(min((float64(tokens-c.Overhead)+0.5)/c.scale(), math.MaxInt/(2*maxScale)))
	if c.Tokens(n) > tokens {
		n--
	}
	return n
}

func (c Calibration) scale() float64 {
	if c.Scale <= 0 {
		return 1
	}
	return c.Scale
}
