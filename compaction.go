package recap

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/recap/recap/compact"
	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

// CompactOptions describe a compaction that the host or its user asks for.
type CompactOptions struct {
	// Focus says what to keep above all.
	Focus string

	// Summary, if set, is used word for word in place of the Compactor's text. If
	// it is too long the error wraps [compact.ErrBudget].
	Summary string

	// Through is the last message to summarise, for a host that chooses the cut
	// itself. If that would part a call from a result, even one still to come,
	// the cut moves back. By default the newer half of the view is kept, or less.
	Through transcript.ID

	// Reason is recorded with the compaction; [compact.ReasonManual] by default.
	// For [compact.ReasonOverflow] no model is called.
	Reason compact.Reason

	// Limits are those of the last view by default.
	Limits Limits
}

// An Outcome is the result of [Session.Compact].
type Outcome struct {
	// Applied is false if there was nothing new to summarise.
	Applied bool

	// Compaction is the one in force now, if there is any.
	store.Compaction

	// Faults describes each step that failed on the way to the summary.
	Faults []string
}

// Compact summarises the earlier part of the archived history now.
func (s *Session) Compact(ctx context.Context, options CompactOptions) (Outcome, error) {
	if err := s.begin(ctx); err != nil {
		return Outcome{}, err
	}
	defer s.end()
	if err := s.checkOnBranch(options.Through); err != nil {
		return Outcome{}, err
	}
	d, err := s.draft(ctx, s.meter.orLast(options.Limits))
	if err != nil {
		return Outcome{}, err
	}
	d.out.Decision = d.decision(true)
	o := order{
		reason: cmp.Or(options.Reason, compact.ReasonManual), focus: options.Focus, halve: true,
		summary: options.Summary, byUser: true, again: options.Summary != "",
	}
	if o.reason != compact.ReasonOverflow {
		o.compactor = s.engine.options.Compactor
	}
	if options.Through != 0 {
		o.ownCut, o.through = true, d.v.Whole(options.Through)
	}
	outcome, err := d.compact(ctx, o)
	if err != nil {
		return Outcome{}, err
	}
	if err := d.settle(ctx); err != nil {
		return Outcome{}, err
	}
	s.acknowledge()
	return outcome, nil
}

// acknowledge notes that the host knows of the compaction in force, so that the
// next view does not report it.
func (s *Session) acknowledge() { s.meter.sent.compaction = s.thread.Active().Seq }

// compact carries out an order. If another process compacts the branch
// meanwhile, its summary stands.
func (d *draft) compact(ctx context.Context, o order) (Outcome, error) {
	head, active := d.thread.Branch().Head(), d.v.Compaction
	budget := d.budget()
	if !o.ownCut {
		o.through = d.cut(budget, o.halve)
	}
	if done := d.v.Covers(d.v.Start); o.through <= done {
		if !o.again || active.Summary == "" {
			if d.out.Decision.Reason == compact.ReasonThreshold {
				d.out.Decision.Reason = compact.ReasonNoChange
			}
			return Outcome{Compaction: active}, nil
		}
		o.through = done
	}
	req, err := d.request(ctx, o.through)
	if err != nil {
		return Outcome{}, err
	}
	req.Budget = budget
	summary, err := d.summarizeUnlocked(ctx, o, req)
	if err != nil {
		return Outcome{}, err
	}
	for _, fault := range summary.Story.Faults {
		d.fault(fault)
	}

	c, state, err := record(summary, req.State, o.reason)
	if err != nil {
		return Outcome{}, err
	}
	if err := d.reload(ctx); err != nil { // Append may have run meanwhile
		return Outcome{}, err
	}
	if c.At, c.Through = head, o.through; d.thread.Branch().Contains(head) {
		c.At = max(d.v.End(), o.through)
	}
	kept := d.v.Total().Minus(d.v.Weight(d.v.Through(o.through)))
	c.TokensBefore = d.meter.size(d.v).Tokens
	c.TokensAfter = d.meter.calibration.Tokens(d.meter.estimate(d.v, d.v.Lead).Plus(weighText(c.Summary)).Plus(kept).Tokens)
	err = d.thread.Commit(ctx, active.Seq, c, state)
	if errors.Is(err, store.ErrStale) {
		d.out.Compacted = true
		err = d.reload(ctx)
		return Outcome{Compaction: d.v.Compaction}, err
	}
	if err != nil {
		return Outcome{}, err
	}
	d.committed(ctx, c)
	err = d.reload(ctx)
	return Outcome{Applied: true, Compaction: d.v.Compaction, Faults: d.out.Faults}, err
}

// summarizeUnlocked lets tools and Append go on while a Compactor runs.
func (d *draft) summarizeUnlocked(ctx context.Context, o order, req compact.Request) (compact.Summary, error) {
	d.mu.Unlock()
	defer d.mu.Lock()
	return o.summarize(ctx, req)
}

// committed makes what has left the view searchable, and tells of the compaction.
func (d *draft) committed(ctx context.Context, c store.Compaction) {
	e, info := d.engine, d.thread.Info()
	d.out.Compacted = true
	if err := e.index(ctx, info); err != nil {
		d.fault(err.Error()) // the next search tries again
	}
	e.archived(info)
	e.publish(compactedEvent(d.key, c))
}

func compactedEvent(key Key, c store.Compaction) Event {
	return Event{
		Kind: EventCompacted, Session: key, Time: c.Time, Detail: strings.TrimSuffix(c.Reason+": "+c.Path, ": "),
		TokensBefore: c.TokensBefore, TokensAfter: c.TokensAfter,
	}
}

// budget returns the size of the next summary, in estimated tokens.
func (d *draft) budget() compact.Budget {
	m := &d.meter
	b := d.engine.options.budget(m.limits.window())
	b.Tokens = min(b.Tokens, m.calibration.Estimated(m.calibration.Overhead+b.Tokens))
	room := m.room(m.capacity(), d.v, d.v.Lead).Share(50)
	b.Tokens = max(0, min(b.Tokens, room.Tokens, room.Bytes/4))
	return b
}

// cut returns the last message to summarise, such that the summary and the rest
// reach at most half way to the threshold.
func (d *draft) cut(budget compact.Budget, halve bool) transcript.ID {
	v, decision := d.v, d.out.Decision
	limit := d.meter.room(d.meter.between(v, decision.Threshold, 50), v, v.Lead)
	limit.Tokens -= min(budget.Tokens, budget.Runes/2)
	if halve {
		limit.Tokens = min(limit.Tokens, v.Total().Minus(v.Weight(v.Start)).Tokens/2)
	}
	return v.Covers(v.Start + d.engine.options.Keep.Cut(v.Messages[v.Start:], limit, decision.Band()))
}
