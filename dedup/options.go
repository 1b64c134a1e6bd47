package dedup

import (
	"cmp"
	"fmt"
	"time"
)

// A Tier is one way of finding repeats.
type Tier string

// The tiers.
const (
	L0       Tier = "L0"
	L1       Tier = "L1"
	L2       Tier = "L2"
	SemDeDup Tier = "sweep" // see [Cascade.Sweep]
)

// A Mode says what a tier does with a repeat.
type Mode string

// The modes.
const (
	On       Mode = "on"   // fold it; the default
	MarkOnly Mode = "mark" // record it, and fold nothing
	Off      Mode = "off"  // do not look
)

// Options configure a [Cascade]. The zero value gives the defaults.
type Options struct {
	L0, L1, L2 Mode

	Jaccard     float64 // L1's least share of word pairs in common; default 0.5
	Cosine      float64 // L2's least cosine; default 0.6
	SweepCosine float64 // the offline pass's least cosine; default 0.95

	// FalsePositives is the share of a tier's last 200 folds that may be reported
	// as wrong before it drops to [MarkOnly]. The default is 0.01 for L0 and 0.05
	// for the others.
	FalsePositives float64

	// Canary, if positive, is a latency budget. Tiers then start one by one, and
	// one whose 95th percentile exceeds the budget stops for good. Decisions then
	// depend on time, so it is off by default.
	Canary time.Duration
}

func (o Options) withDefaults() (Options, error) {
	for _, mode := range []*Mode{&o.L0, &o.L1, &o.L2} {
		if *mode = cmp.Or(*mode, On); *mode != On && *mode != MarkOnly && *mode != Off {
			return o, fmt.Errorf("dedup: mode %q is not on, mark or off", *mode)
		}
	}
	o.Jaccard, o.Cosine, o.SweepCosine = cmp.Or(o.Jaccard, 0.5), cmp.Or(o.Cosine, 0.6), cmp.Or(o.SweepCosine, 0.95)
	for _, share := range []float64{o.Jaccard, o.Cosine, o.SweepCosine, o.FalsePositives} {
		if !(share >= 0 && share <= 1) {
			return o, fmt.Errorf("dedup: threshold %v is not between 0 and 1", share)
		}
	}
	return o, nil
}

func (o *Options) mode(t Tier) Mode {
	switch t {
	case L0:
		return o.L0
	case L1:
		return o.L1
	case L2:
		return o.L2
	}
	return On
}

func (o *Options) falsePositives(t Tier) float64 {
	if t == L0 {
		return cmp.Or(o.FalsePositives, 0.01)
	}
	return cmp.Or(o.FalsePositives, 0.05)
}
