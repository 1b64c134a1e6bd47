package dedup

import "slices"

// The false-positive rate rolls over folds rather than minutes, since a person
// may notice a mistake long after it was made.
const (
	rateWindow  = 200
	rateMinimum = 20 // folds before the rate means anything
)

// A Monitor counts each tier's folds and the reports that one was wrong. The
// zero value is ready, and it survives a round trip through JSON.
type Monitor struct {
	Tiers map[Tier]record `json:"tiers,omitempty"`
}

type record struct {
	Folds   int
	Reports []int `json:",omitempty"` // what Folds was at each recent report
	Demoted bool  `json:",omitempty"`
}

func (m *Monitor) set(tier Tier, r record) {
	if m.Tiers == nil {
		m.Tiers = map[Tier]record{}
	}
	m.Tiers[tier] = r
}

func (r record) rate() float64 {
	return float64(len(r.Reports)) / float64(max(1, min(r.Folds, rateWindow)))
}

// Apply returns v, as a mark if it is a fold by a demoted tier.
func (m *Monitor) Apply(v Verdict) Verdict {
	if v.Outcome == Folded && m.Tiers[v.Tier].Demoted {
		v.Outcome = Marked
	}
	return v
}

// Folded counts a fold.
func (m *Monitor) Folded(tier Tier) {
	r := m.Tiers[tier]
	r.Folds++
	r.Reports = slices.DeleteFunc(r.Reports, func(at int) bool { return at <= r.Folds-rateWindow })
	m.set(tier, r)
}

// Wrong counts a false positive, and reports whether it has taken the tier past
// the cascade's limit and so demoted it.
func (m *Monitor) Wrong(c *Cascade, tier Tier) bool {
	r := m.Tiers[tier]
	r.Reports = append(r.Reports, r.Folds)
	demoted := !r.Demoted && r.Folds >= rateMinimum && r.rate() > c.options.falsePositives(tier)
	r.Demoted = r.Demoted || demoted
	m.set(tier, r)
	return demoted
}

// Restore forgets all reports, and lets the demoted tiers fold again.
func (m *Monitor) Restore() {
	for tier, r := range m.Tiers {
		m.Tiers[tier] = record{Folds: r.Folds}
	}
}

// A TierStatus says how a tier is doing.
type TierStatus struct {
	Tier           Tier    `json:"tier"`
	Mode           Mode    `json:"mode"`             // as it works now
	Reason         string  `json:"reason,omitempty"` // why that is not as configured
	Folds          int     `json:"folds"`
	FalsePositives float64 `json:"false_positives"` // the rolling rate
}

// Status describes each of the cascade's tiers.
func (m *Monitor) Status(c *Cascade) (all []TierStatus) {
	for _, tier := range [...]Tier{L0, L1, L2, SemDeDup} {
		r := m.Tiers[tier]
		s := TierStatus{Tier: tier, Mode: c.options.mode(tier), Folds: r.Folds, FalsePositives: r.rate()}
		if s.Reason = c.canary.held(tier); s.Reason != "" {
			s.Mode = Off
		} else if r.Demoted && s.Mode == On {
			s.Mode, s.Reason = MarkOnly, "too many false positives"
		}
		all = append(all, s)
	}
	return all
}
