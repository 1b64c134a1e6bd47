package thread

import (
	"cmp"
	"context"
	"slices"

	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

const (
	// ReasonImport marks a checkpoint of an imported file. No model was ever sent
	// its summary, so it shapes no view.
	ReasonImport = "import"

	// ReasonAdopted marks a summary that the host got elsewhere. An empty one
	// undoes the compactions before it.
	ReasonAdopted = "adopted"
)

// isAdopted reports whether m is the host's record of an adopted summary.
func (t *Thread) isAdopted(m transcript.Message) bool {
	return m.Origin == transcript.OriginSummary && slices.ContainsFunc(t.compactions, func(c store.Compaction) bool {
		return c.Reason == ReasonAdopted && c.Summary == m.Text()
	})
}

// Commit stores a compaction and the state that goes with it. base is the Seq of
// the one that was in force when work on it began; if another is in force now,
// the error is [store.ErrStale].
func (t *Thread) Commit(ctx context.Context, base int, c store.Compaction, state []byte) error {
	if err := t.unsignBeyond(ctx, c.At); err != nil {
		return err
	}
	c.Time = t.now()
	err := t.update(ctx, func(tx store.Tx, info *store.Session) error {
		if t.Active().Seq != base {
			return store.ErrStale
		}
		c.Seq = info.Compactions + 1
		return t.archive.Commit(tx, info, info.Compactions, c, state)
	})
	if err != nil {
		return err
	}
	t.compactions, t.stale = append(t.compactions, c), true
	t.epoch++
	return nil
}

// Flush waits for the disk if anything has left the view since it last did. That
// includes the work of other processes, and of a call that failed half way.
func (t *Thread) Flush(ctx context.Context) error {
	removals := len(t.compactions) + len(t.journal.prunes)
	if removals == t.flushed {
		return nil
	}
	if err := t.store.Sync(ctx); err != nil {
		return err
	}
	t.flushed = removals
	return nil
}

// reach returns the message of the branch from which a compaction or pruning
// applies that was made at the given head, or zero if it does not apply.
//
// It outlasts a revision of what followed the last reply: a prompt that is typed
// again, or a reminder that the host moves to the end of every request. It does
// not apply to a branch that left before that head arrived, nor past a marked
// message, since a summary holds what was declared there.
func (t *Thread) reach(head transcript.ID) transcript.ID {
	id := head
	for id != 0 && !t.branch.Contains(id) {
		link := &t.tree.links[id-1]
		if link.Role == transcript.RoleAssistant || link.Role == transcript.RoleEdit || t.journal.marked[id] {
			return 0
		}
		id = link.Parent
	}
	if len(t.between(id, head)) > 0 {
		return 0
	}
	return id
}

// Applies reports whether a compaction holds for the branch.
func (t *Thread) Applies(c store.Compaction) bool {
	return c.Reason != ReasonImport && t.reach(c.At) >= max(1, c.Through)
}

// applying returns the compactions that hold for the branch, in its order.
func (t *Thread) applying() (found []*store.Compaction) {
	for i, c := range t.compactions {
		if t.Applies(c) {
			found = append(found, &t.compactions[i])
		}
	}
	slices.SortStableFunc(found, func(a, b *store.Compaction) int { return cmp.Compare(t.reach(a.At), t.reach(b.At)) })
	return found
}

// Lineage returns the compactions that led to the branch's view, oldest first.
func (t *Thread) Lineage() (lineage []store.Compaction) {
	for _, c := range t.applying() {
		if c.Reason == ReasonAdopted {
			lineage = slices.DeleteFunc(lineage, func(undone store.Compaction) bool { return undone.Through >= c.Through })
		}
		if c.Summary != "" {
			lineage = append(lineage, *c)
		}
	}
	return lineage
}

// Active returns the latest compaction in force, or the zero value.
func (t *Thread) Active() store.Compaction {
	if !t.stale {
		return t.active
	}
	if all := t.applying(); len(all) > 0 {
		return *all[len(all)-1]
	}
	return store.Compaction{}
}

// Amends reports whether an edit that arrived after the compaction changed a
// message that it had summarised.
func (t *Thread) Amends(c store.Compaction) bool {
	if len(t.branch.Edits) == 0 {
		return false
	}
	then := store.NewBranch(t.tree.links, c.At).Edits
	for target, edit := range t.branch.Edits {
		if was, ok := then[target]; target <= c.Through && (!ok || was != edit) {
			return true
		}
	}
	return false
}
