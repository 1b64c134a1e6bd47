package dedup

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/recap/recap/internal/bucket"
	"github.com/recap/recap/store"
)

// The false-positive rate rolls over folds rather than minutes, since a person
// may notice a mistake long after it was made.
const (
	rateWindow  = 200
	rateMinimum = 20 // folds before the rate means anything
)

// ErrNotFolded means that a message reported as no repeat was never taken for one.
var ErrNotFolded = errors.New("was not folded")

// health is each tier's record, for the whole store.
type health map[Tier]*tierHealth

type tierHealth struct {
	Folds   int
	Reports []int // what Folds was at each recent report
	Demoted bool
}

func loadHealth(tx store.Tx) (health, error) {
	h := health{}
	return h, healthBucket.GetJSON(tx, bucket.Key{0}, &h)
}

func (h health) save(tx store.Tx) error { return healthBucket.PutJSON(tx, bucket.Key{0}, h) }

func (h health) tier(t Tier) *tierHealth {
	if h[t] == nil {
		h[t] = new(tierHealth)
	}
	return h[t]
}

// apply turns a demoted tier's fold into a mark.
func (h health) apply(v Verdict) Verdict {
	if v.Outcome == Folded && h.tier(v.Tier).Demoted {
		v.Outcome = Marked
	}
	return v
}

func (t *tierHealth) rate() float64 {
	t.Reports = slices.DeleteFunc(t.Reports, func(at int) bool { return at <= t.Folds-rateWindow })
	return float64(len(t.Reports)) / float64(max(1, min(t.Folds, rateWindow)))
}

// A TierStatus says how a tier is doing.
type TierStatus struct {
	Tier           Tier    `json:"tier"`
	Mode           Mode    `json:"mode"`             // as it works now
	Reason         string  `json:"reason,omitempty"` // why that is not as configured
	Folds          int     `json:"folds"`
	FalsePositives float64 `json:"false_positives"` // the rolling rate
}

func (h health) status(c *Cascade) (all []TierStatus) {
	for _, tier := range [...]Tier{L0, L1, L2, SemDeDup} {
		t := h.tier(tier)
		s := TierStatus{Tier: tier, Mode: c.options.mode(tier), Folds: t.Folds, FalsePositives: t.rate()}
		if s.Reason = c.canary.held(tier); s.Reason != "" {
			s.Mode = Off
		} else if t.Demoted && s.Mode == On {
			s.Mode, s.Reason = MarkOnly, "too many false positives"
		}
		all = append(all, s)
	}
	return all
}

// Reject reports that a message was wrongly folded, with an earlier or a later
// one. It is never folded again. Reject returns the tiers that the report has
// dropped to [MarkOnly]; repeating a report changes nothing.
func (j *Journal) Reject(ctx context.Context, message Ref) (demoted []Tier, _ error) {
	if err := j.Backfill(ctx, message.Session); err != nil {
		return nil, err
	}
	err := j.store.Update(ctx, func(tx store.Tx) error {
		all, err := decisionsOf(tx, message.Session)
		if err != nil {
			return err
		}
		all = slices.DeleteFunc(all, func(d Decision) bool { return d.Outcome != Folded || d.Earlier != message && d.Later != message })
		if len(all) == 0 {
			return fmt.Errorf("message %v %w", message.ID, ErrNotFolded)
		}
		h, err := loadHealth(tx)
		if err != nil {
			return err
		}
		for _, tier := range [...]Tier{L0, L1, L2, SemDeDup} {
			if !slices.ContainsFunc(all, func(d Decision) bool { return d.Tier == tier && !d.Reported }) {
				continue
			}
			t := h.tier(tier)
			t.Reports = append(t.Reports, t.Folds)
			if !t.Demoted && t.Folds >= rateMinimum && t.rate() > j.cascade.options.falsePositives(tier) {
				t.Demoted, demoted = true, append(demoted, tier)
			}
		}
		return errors.Join(keptBucket.Put(tx, message.key(), []byte{1}), h.save(tx))
	})
	return demoted, err
}

// Restore lets the demoted tiers fold again, with a clean record. Reported
// messages stay unfolded.
func (j *Journal) Restore(ctx context.Context) error {
	return j.store.Update(ctx, func(tx store.Tx) error {
		h, err := loadHealth(tx)
		if err != nil {
			return err
		}
		for tier := range h {
			h[tier] = &tierHealth{Folds: h.tier(tier).Folds}
		}
		return h.save(tx)
	})
}
