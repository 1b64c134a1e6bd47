package compact

import "fmt"

// Named thresholds for [Trigger.Threshold], in tokens.
const (
	TierLow    = 50_000
	TierMedium = 100_000
	TierHigh   = 200_000
	TierUltra  = 1_000_000
	TierMega   = 10_000_000
)

// ParseTier returns the threshold that has the name of a [Band].
func ParseTier(name string) (int, error) {
	for band, tokens := range [...]int{TierLow, TierMedium, TierHigh, TierUltra, TierMega} {
		if Band(band).String() == name {
			return tokens, nil
		}
	}
	return 0, fmt.Errorf("unknown tier %q: want low, medium, high, ultra or mega", name)
}

// A Trigger decides when to compact. The zero value is the default policy.
type Trigger struct {
	// Fraction is the share of the room at which to compact, the room being what
	// the window leaves after the reply and the fixed parts of a request. By
	// default it is 0.85 up to 110,000 tokens and 0.6 in larger windows, where
	// every request pays for a long context.
	Fraction float64

	// Threshold, if set, is the size of request at which to compact, in place of
	// Fraction. A request that would not fit is compacted all the same.
	Threshold int

	// Growth is how many tokens must arrive after a compaction before the
	// threshold can cause another. By default it is a tenth of the threshold.
	Growth int
}

// A Gauge describes a pending request.
type Gauge struct {
	Size     Weight // of the whole request
	Capacity Weight // the most that a request may weigh
	Fixed    int    // tokens of system text and tool definitions

	// Grown is how many tokens arrived since the last compaction, if Compacted.
	Grown     int
	Compacted bool

	Off bool // automatic compaction is turned off
}

// A Reason says why a compaction was or was not made.
type Reason string

// The reasons for not compacting.
const (
	ReasonOff      Reason = "turned off"
	ReasonBelow    Reason = "below threshold"
	ReasonTooSoon  Reason = "too little growth"
	ReasonNoChange Reason = "nothing to compact"
)

// The reasons for compacting.
const (
	ReasonThreshold Reason = "threshold"
	ReasonBytes     Reason = "request size"
	ReasonFull      Reason = "window full"
	ReasonOverflow  Reason = "overflow" // the provider refused the request or cut off the reply
	ReasonAgent     Reason = "agent"
	ReasonManual    Reason = "manual"
)

// A Decision is a Trigger's answer.
type Decision struct {
	Compact   bool    `json:"compact"`
	Reason    Reason  `json:"reason"`
	Threshold int     `json:"threshold"` // in tokens
	Pressure  float64 `json:"pressure"`  // the request's tokens over the threshold, at most 1
}

// Decide says whether to compact before the request is sent.
func (t Trigger) Decide(g Gauge) Decision {
	d := Decision{Threshold: t.threshold(g)}
	d.Pressure = min(1, float64(g.Size.Tokens)/float64(d.Threshold))
	growth := t.Growth
	if growth <= 0 {
		growth = d.Threshold / 10
	}
	switch {
	case g.Off:
		d.Reason = ReasonOff
	case g.Size.Tokens > g.Capacity.Tokens:
		d.Compact, d.Reason = true, ReasonFull
	case g.Size.Bytes > g.Capacity.Bytes:
		d.Compact, d.Reason = true, ReasonBytes
	case g.Size.Tokens < d.Threshold:
		d.Reason = ReasonBelow
	case g.Compacted && g.Grown < growth:
		d.Reason = ReasonTooSoon
	default:
		d.Compact, d.Reason = true, ReasonThreshold
	}
	return d
}

func (t Trigger) threshold(g Gauge) int {
	room := float64(g.Capacity.Tokens - g.Fixed)
	threshold := t.Threshold
	switch {
	case threshold > 0:
	case t.Fraction > 0:
		threshold = g.Fixed + int(t.Fraction*room)
	default:
		threshold = g.Fixed + int(max(0.6*room, min(0.85*room, 110_000)))
	}
	return max(1, min(threshold, g.Capacity.Tokens))
}

// A Band names a range of pressure.
type Band int

// The bands, each with the pressure at which it begins.
const (
	BandLow    Band = iota // 0
	BandMedium             // 0.5
	BandHigh               // 0.75
	BandUltra              // 0.9
	BandMega               // 1
)

// Band returns the band of the decision's pressure.
func (d Decision) Band() Band {
	band := BandLow
	for _, from := range [...]float64{0.5, 0.75, 0.9, 1} {
		if d.Pressure >= from {
			band++
		}
	}
	return band
}

func (b Band) String() string {
	return [...]string{"low", "medium", "high", "ultra", "mega"}[max(BandLow, min(b, BandMega))]
}
