package recap

import (
	"context"
	"fmt"
	"slices"

	"github.com/recap/recap/compact"
)

func (d *draft) tail() compact.Tail {
	return compact.Tail{Messages: d.v.Tail, Edits: d.v.Edits, Tools: d.engine.options.Tools}
}

// prune applies a batch of pruning if one pays. It looks only when the last
// round has taken the view past a tenth of the threshold, so most turns cost nothing.
func (d *draft) prune(ctx context.Context) error {
	threshold, reply := d.out.Decision.Threshold, lastReply(d.v)
	if reply < d.v.Start || d.v.Decided || d.v.Changed >= d.v.End() {
		return nil
	}
	size, step := d.meter.size(d.v).Tokens, d.pruneStep()
	if d.meter.measure(d.v, reply).Tokens/step == size/step {
		return nil
	}
	// Expect as many requests as lead up to the threshold at the pace so far, but
	// no more than there have been, since the session may end first.
	requests := (len(d.v.Messages) - d.v.Start) / 2
	grown := max(1, size-d.meter.measure(d.v, d.v.Start).Tokens)
	expected := min(requests*(threshold-size)/grown, len(d.thread.Branch().IDs)/2)
	return d.edit(ctx, d.engine.options.Prune.Prune(d.tail(), expected))
}

func (d *draft) pruneStep() int { return max(1, d.out.Decision.Threshold/10) }

// slack returns how far the view is from the next look at pruning, from the
// threshold, and from a preview of a result with two characters to a token.
func (d *draft) slack() int {
	const most = 8000 // an advisor's hints should not come much later than this
	size, step := d.out.Tokens, d.pruneStep()
	return max(0, min(step-size%step, d.out.Decision.Threshold-size, d.engine.options.Prune.Longest()/2, most))
}

func (d *draft) edit(ctx context.Context, edits []compact.Edit) error {
	if len(edits) == 0 {
		return nil
	}
	before, seen := d.meter.size(d.v).Tokens, d.meter.sent.end
	if i := lastReply(d.v); i >= 0 {
		seen = max(seen, d.v.Messages[i].ID)
	}
	for _, edit := range edits {
		d.out.Pruned = d.out.Pruned || edit.ID <= seen
		if !slices.Contains(d.out.Edited, edit.ID) {
			d.out.Edited = append(d.out.Edited, edit.ID)
		}
	}
	if err := d.thread.Prune(ctx, edits); err != nil {
		return err
	}
	if err := d.reload(ctx); err != nil {
		return err
	}
	d.engine.publish(Event{
		Kind: EventPruned, Session: d.key, Detail: fmt.Sprintf("%d parts", len(edits)),
		TokensBefore: before, TokensAfter: d.meter.size(d.v).Tokens,
	})
	return nil
}

// fit makes the view small enough where the kept messages alone are too large.
// Each step gives up more than the last, and none is taken twice.
func (d *draft) fit(ctx context.Context, o order) error {
	decision := d.out.Decision
	if !decision.Compact || !d.fixedFits() {
		return nil
	}
	// Ending well below the threshold is what keeps compaction from looping.
	if err := d.shrink(ctx, d.meter.between(d.v, decision.Threshold, 75), false); err != nil || d.fits() {
		return err
	}
	if err := d.shrink(ctx, d.meter.between(d.v, d.meter.capacity().Tokens, 90), true); err != nil || d.fits() {
		return err
	}
	_, err := d.compact(ctx, order{reason: o.reason, focus: o.focus, ownCut: true, through: d.v.End(), again: true})
	return err
}

// fixedFits reports whether the parts that recap cannot change leave room for a conversation.
func (d *draft) fixedFits() bool {
	return minRoom.Within(d.meter.room(d.meter.capacity(), d.v, d.v.Lead))
}

// minRoom is what the shortest useful summary and one message take.
var minRoom = compact.Weight{Tokens: 200, Bytes: 1000}

func (d *draft) tooLarge() error {
	switch {
	case !d.fixedFits() && d.meter.measure(d.v, d.v.Lead).Tokens == 0:
		return d.meter.tooLarge(d.v, "conversation, which cannot be made shorter")
	case !d.fixedFits():
		return d.meter.tooLarge(d.v, "")
	case !d.out.Decision.Compact:
		return d.meter.tooLarge(d.v, "history, as automatic compaction is off")
	}
	return d.meter.tooLarge(d.v, "summary")
}

func (d *draft) fits() bool { return d.meter.size(d.v).Within(d.meter.capacity()) }

func (d *draft) shrink(ctx context.Context, size compact.Weight, words bool) error {
	if d.meter.size(d.v).Within(size) {
		return nil
	}
	excess := compact.Weight{}.Minus(d.meter.room(size, d.v, len(d.v.Messages)))
	return d.edit(ctx, d.tail().Shrink(excess, words))
}
