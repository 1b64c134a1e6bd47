package recap

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/recap/recap/store"
)

// Delete removes a session for good: its messages and summaries, all that was
// derived from them, and their traces in the store's files. What a fork or another
// session also holds stays. An open [Session] of it can archive nothing more.
//
// Removing the traces rewrites the whole store. To delete many sessions, name
// them in one call, which then removes all of them or none.
func (e *Engine) Delete(ctx context.Context, keys ...Key) error {
	_, err := e.remove(ctx, func(tx store.Tx) (sessions []store.Session, _ error) {
		seen := map[Key]bool{}
		for _, key := range keys {
			info, err := e.archive.Session(tx, key)
			if err != nil {
				return nil, err
			}
			if !seen[key] {
				seen[key], sessions = true, append(sessions, info)
			}
		}
		return sessions, nil
	})
	if err != nil {
		return err
	}
	return e.purge(ctx)
}

// remove deletes the sessions that pick chooses, in the same transaction.
func (e *Engine) remove(ctx context.Context, pick func(store.Tx) ([]store.Session, error)) (sessions []store.Session, err error) {
	err = e.store.Update(ctx, func(tx store.Tx) (err error) {
		if sessions, err = pick(tx); err != nil {
			return err
		}
		for _, info := range sessions {
			for _, f := range e.features {
				if f.forget == nil {
					continue
				}
				if err := f.forget(tx, info); err != nil {
					return fmt.Errorf("removing %s from %s: %w", info.ID, f.name, err)
				}
			}
			if err := e.archive.Delete(tx, info); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, info := range sessions {
		e.publish(Event{Kind: EventDeleted, Session: info.Key})
	}
	return sessions, nil
}

// purge makes deletions last and removes their traces.
func (e *Engine) purge(ctx context.Context) error {
	if purger, ok := e.store.(store.Purger); ok {
		if err := purger.Purge(ctx); err != nil {
			return fmt.Errorf("deleted data may remain in the store's files until gc succeeds: %w", err)
		}
	}
	return e.store.Sync(ctx)
}

// GCOptions say what [Engine.GC] removes. The zero value removes no session.
type GCOptions struct {
	// Retention, if set, expires the sessions to which no message has been added
	// for longer than this. Importing a file counts as adding its new messages.
	Retention time.Duration

	Project string // expire only in this project
	DryRun  bool   // report what would expire, and change nothing
}

// A GCReport says what [Engine.GC] did.
type GCReport struct {
	Expired []store.Session

	// The size of the store in bytes, if it is a [store.Sizer].
	SizeBefore, SizeAfter int64
}

// GC deletes expired sessions as [Engine.Delete] does, and gives free space back
// to the system. It touches no store whose own integrity check fails.
func (e *Engine) GC(ctx context.Context, options GCOptions) (report GCReport, err error) {
	if options.Retention < 0 {
		return report, fmt.Errorf("recap: the retention period %v is negative", options.Retention)
	}
	faults, err := e.checkStore(ctx)
	if err != nil {
		return report, err
	}
	if len(faults) > 0 {
		return report, fmt.Errorf("%w: %s", store.ErrCorrupt, faults[0])
	}
	if report.SizeBefore, err = e.storeSize(ctx); err != nil {
		return report, err
	}
	report.SizeAfter = report.SizeBefore

	cutoff := e.options.Now().Add(-options.Retention)
	expired := func(info store.Session) bool { return options.Retention > 0 && info.Updated.Before(cutoff) }
	sessions, err := e.Sessions(ctx, options.Project)
	if err != nil {
		return report, err
	}
	for _, info := range sessions {
		switch {
		case !expired(info):
		case options.DryRun:
			report.Expired = append(report.Expired, info)
		default:
			// A transaction each lets other writers in, who may have resumed the session.
			gone, err := e.remove(ctx, func(tx store.Tx) ([]store.Session, error) {
				info, err := e.archive.SessionByNum(tx, info.Num)
				if errors.Is(err, ErrNotFound) || err == nil && !expired(info) {
					return nil, nil
				}
				return []store.Session{info}, err
			})
			if report.Expired = append(report.Expired, gone...); err != nil {
				return report, err
			}
		}
	}
	if options.DryRun {
		return report, nil
	}
	if err := e.purge(ctx); err != nil {
		return report, err
	}
	report.SizeAfter, err = e.storeSize(ctx)
	return report, err
}

func (e *Engine) storeSize(ctx context.Context) (int64, error) {
	if sizer, ok := e.store.(store.Sizer); ok {
		return sizer.Size(ctx)
	}
	return 0, nil
}

// Check reads the whole store and describes each fault that it finds: in the
// database, in the archive, and in what is derived from it. [Engine.Rebuild]
// mends the last kind. Check changes nothing, and writers carry on meanwhile.
func (e *Engine) Check(ctx context.Context) (faults []string, err error) {
	if faults, err = e.checkStore(ctx); len(faults) > 0 || err != nil {
		return faults, err // all else would only repeat these
	}
	return read(ctx, e, func(tx store.Tx) ([]string, error) {
		faults, err := e.archive.Verify(tx)
		if len(faults) > 0 || err != nil {
			return faults, err
		}
		for _, f := range e.features {
			if f.verify == nil {
				continue
			}
			found, err := f.verify(tx)
			if errors.Is(err, store.ErrCorrupt) {
				found = append(found, err.Error())
			} else if err != nil {
				return nil, fmt.Errorf("checking %s: %w", f.name, err)
			}
			for _, fault := range found {
				faults = append(faults, f.name+": "+fault)
			}
		}
		return faults, nil
	})
}

func (e *Engine) checkStore(ctx context.Context) ([]string, error) {
	if checker, ok := e.store.(store.Checker); ok {
		return checker.Check(ctx)
	}
	return nil, nil
}

// Rebuild discards all that can be derived from the archive again, such as the
// search index, and derives it anew. The store stays in use meanwhile. If Rebuild
// is interrupted, each session catches up when it is next needed.
func (e *Engine) Rebuild(ctx context.Context) error {
	err := e.store.Update(ctx, func(tx store.Tx) error {
		for _, f := range e.features {
			if f.reset == nil {
				continue
			}
			if err := f.reset(tx); err != nil {
				return fmt.Errorf("resetting %s: %w", f.name, err)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	sessions, err := e.Sessions(ctx, "")
	if err != nil {
		return err
	}
	for _, info := range sessions {
		switch err := e.index(ctx, info); {
		case errors.Is(err, ErrNotFound): // deleted meanwhile
		case err != nil:
			return fmt.Errorf("rebuilding %s: %w", info.ID, err)
		default:
			e.archived(info)
		}
	}
	return e.store.Sync(ctx)
}

// Backup writes a consistent copy of the store to dir, which [Open] can then open.
// Writers carry on meanwhile. It never replaces a store, and fails with
// [errors.ErrUnsupported] if the store is no [store.Backuper].
func (e *Engine) Backup(ctx context.Context, dir string) error {
	backuper, ok := e.store.(store.Backuper)
	if !ok {
		return fmt.Errorf("backing up a %T: %w", e.store, errors.ErrUnsupported)
	}
	return backuper.Backup(ctx, dir)
}
