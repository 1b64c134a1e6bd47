package repeats

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/recap/recap/dedup"
	"github.com/recap/recap/internal/bucket"
	"github.com/recap/recap/store"
)

func loadMonitor(tx store.Tx) (m dedup.Monitor, _ error) {
	err := monitorBucket.GetJSON(tx, bucket.Key{0}, &m)
	return m, err
}

func saveMonitor(tx store.Tx, m dedup.Monitor) error {
	return monitorBucket.PutJSON(tx, bucket.Key{0}, m)
}

// Reject reports that a message was wrongly folded, with an earlier or a later
// one. It is never folded again. Reject returns the tiers that the report has
// dropped to marking only; repeating a report changes nothing.
func (j *Journal) Reject(ctx context.Context, message dedup.Ref) (demoted []dedup.Tier, _ error) {
	if err := j.Backfill(ctx, message.Session); err != nil {
		return nil, err
	}
	err := j.store.Update(ctx, func(tx store.Tx) error {
		all, err := decisionsOf(tx, message.Session)
		if err != nil {
			return err
		}
		all = slices.DeleteFunc(all, func(d dedup.Decision) bool {
			return d.Outcome != dedup.Folded || d.Earlier != message && d.Later != message
		})
		if len(all) == 0 {
			return fmt.Errorf("message %v %w", message.ID, dedup.ErrNotFolded)
		}
		monitor, err := loadMonitor(tx)
		if err != nil {
			return err
		}
		counted := map[dedup.Tier]bool{}
		for _, d := range all {
			if d.Reported || counted[d.Tier] {
				continue
			}
			if counted[d.Tier] = true; monitor.Wrong(j.Cascade, d.Tier) {
				demoted = append(demoted, d.Tier)
			}
		}
		return errors.Join(keptBucket.Put(tx, keyOf(message), []byte{1}), saveMonitor(tx, monitor))
	})
	return demoted, err
}

// Restore lets the demoted tiers fold again, with a clean record. Reported
// messages stay unfolded.
func (j *Journal) Restore(ctx context.Context) error {
	return j.store.Update(ctx, func(tx store.Tx) error {
		monitor, err := loadMonitor(tx)
		if err != nil {
			return err
		}
		monitor.Restore()
		return saveMonitor(tx, monitor)
	})
}
