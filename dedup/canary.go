package dedup

import (
	"slices"
	"sync"
	"time"
)

const (
	canaryStep   = 20   // samples within budget before the next tier starts
	canaryWindow = 1000 // samples that a percentile is taken over

	lastStep Tier = "extra" // see [Cascade.Extra]
)

// A canary starts tiers one by one and stops those that are slow. A nil canary
// lets all of them run.
type canary struct {
	budget time.Duration
	tiers  []Tier

	mu    sync.Mutex
	steps []step
}

type step struct {
	samples, late int
	wasLate       [canaryWindow]bool
	stopped       bool
}

func newCanary(budget time.Duration, tiers []Tier) *canary {
	if budget <= 0 {
		return nil
	}
	return &canary{budget: budget, tiers: tiers, steps: make([]step, len(tiers))}
}

// held says why a tier may not run, or returns "" if it may.
func (c *canary) held(tier Tier) string {
	if c == nil {
		return ""
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	switch i := slices.Index(c.tiers, tier); {
	case i < 0:
		return ""
	case c.steps[i].stopped:
		return "over its latency budget"
	case i > 0 && c.steps[i-1].samples < canaryStep:
		return "waiting for the canary"
	}
	return ""
}

// run does and times a tier's work, if the tier may run.
func (c *canary) run(tier Tier, work func()) bool {
	if c.held(tier) != "" {
		return false
	}
	start := time.Now()
	work()
	if c != nil {
		c.observe(tier, time.Since(start) > c.budget)
	}
	return true
}

func (c *canary) observe(tier Tier, late bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := &c.steps[slices.Index(c.tiers, tier)]
	slot := &s.wasLate[s.samples%canaryWindow]
	if *slot {
		s.late--
	}
	if *slot = late; late {
		s.late++
	}
	s.samples++
	// The 95th percentile is over budget when more than one sample in 20 is.
	s.stopped = s.stopped || s.samples >= canaryStep && s.late*20 > min(s.samples, canaryWindow)
}
