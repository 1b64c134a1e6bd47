package recap

import (
	"cmp"
	"context"
	"strings"

	"github.com/recap/recap/compact"
	"github.com/recap/recap/internal/thread"
	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

// A View is what to send to the model.
type View struct {
	// Messages is a valid list that fits the limits. A host may append to it but
	// must not change its elements. Those that recap did not have to change are
	// the host's own, Native included.
	Messages []transcript.Message

	Tokens     int              // the expected size of the whole request
	Decision   compact.Decision // why there was or was not a compaction
	Compaction store.Compaction // the one in force, or the zero value

	// Compacted and Pruned say why the view does not extend the one before.
	Compacted, Pruned bool

	// Unfinished says that the view ends in the middle of the agent's work, so
	// that a host which paused to compact has to resume it. After a compaction
	// that the agent asked for, it says whether the agent wants another turn.
	Unfinished bool

	// Edited and Hints are the messages that this call shortened and the hints
	// that it added, for a host that mirrors them in a history of its own.
	Edited []transcript.ID
	Hints  []string

	// Slack is about how many tokens may arrive before such a host needs another view.
	Slack int

	// Faults describes what failed on the way without keeping the view from being made.
	Faults []string
}

// Prepare archives what is new in history and returns the view to send,
// compacting first if that is due.
//
// history is either all that was ever said, or the last view with what has been
// said since. If it differs from the archive at an earlier message, a new branch
// starts there. Leading system messages may change freely, and a beginning that
// is summarised may be left out.
//
// With a [TooLargeError] comes the smallest view that could be made.
func (s *Session) Prepare(ctx context.Context, history []transcript.Message, limits Limits) (View, error) {
	if err := s.begin(ctx); err != nil {
		return View{}, err
	}
	defer s.end()
	if err := s.thread.Sync(ctx, history); err != nil {
		return View{}, err
	}
	return s.prepare(ctx, limits, false)
}

// View is like [Session.Prepare] for the messages that are already archived.
func (s *Session) View(ctx context.Context, limits Limits) (View, error) {
	if err := s.begin(ctx); err != nil {
		return View{}, err
	}
	defer s.end()
	if err := s.thread.Refresh(ctx); err != nil {
		return View{}, err
	}
	return s.prepare(ctx, limits, false)
}

// Recover answers a provider's refusal of the last view for its size with a
// smaller view, and calls no model to make it. Each call gives a smaller one,
// until the error is a [TooLargeError]. Any other cause is returned as it is.
func (s *Session) Recover(ctx context.Context, cause error) (View, error) {
	if !transcript.Overflow(cause) {
		return View{}, cause
	}
	if err := s.begin(ctx); err != nil {
		return View{}, err
	}
	defer s.end()
	if s.meter.sent.estimate.Tokens == 0 { // another Session value made the view
		d, err := s.draft(ctx, s.meter.limits)
		if err != nil {
			return View{}, err
		}
		s.meter.send(d.v)
	}
	s.meter.overflowed()
	return s.prepare(ctx, s.meter.limits, true)
}

// A draft is a view in the making.
type draft struct {
	*Session
	v   thread.View
	out View
}

func (s *Session) draft(ctx context.Context, limits Limits) (*draft, error) {
	d := &draft{Session: s}
	if err := s.meter.set(limits); err != nil {
		return nil, err
	}
	if err := d.reload(ctx); err != nil {
		return nil, err
	}
	s.meter.observe(d.v)
	return d, nil
}

func (d *draft) fault(detail string) {
	d.out.Faults = append(d.out.Faults, d.Session.fault(detail))
}

func (d *draft) reload(ctx context.Context) (err error) {
	d.v, err = d.thread.View(ctx)
	return err
}

func (s *Session) prepare(ctx context.Context, limits Limits, refused bool) (View, error) {
	d, err := s.draft(ctx, limits)
	if err != nil {
		return View{}, err
	}
	d.out = s.untold
	defer func() {
		if s.untold = (View{}); d.out.Messages == nil {
			s.untold = View{Pruned: d.out.Pruned, Edited: d.out.Edited, Hints: d.out.Hints, Faults: d.out.Faults}
		}
	}()
	advice := d.advise()
	hint := advice.Hint
	order, err := d.decide(ctx, advice, refused)
	if err != nil {
		return View{}, err
	}
	if d.out.Decision.Compact && d.fixedFits() {
		if _, err := d.compact(ctx, order); err != nil {
			return View{}, err
		}
		hint = d.advise().Hint
	}
	if err := d.fit(ctx, order); err != nil {
		return View{}, err
	}
	if !d.fits() && (d.out.Decision.Compact || !limits.Manual) {
		view, err := d.finish(ctx)
		return view, cmp.Or(err, d.tooLarge())
	}
	if err := d.addHints(ctx, hint); err != nil {
		return View{}, err
	}
	d.out.Unfinished = d.unfinished()
	if order.reason == compact.ReasonAgent {
		d.out.Unfinished = advice.Continue
	}
	return d.finish(ctx)
}

// decide prunes, and then sets the decision and returns how to carry it out.
func (d *draft) decide(ctx context.Context, advice compact.Advice, refused bool) (order, error) {
	auto, err := d.auto()
	if err != nil {
		return order{}, err
	}
	retried := d.v.Decided
	if err := d.edit(ctx, d.engine.options.Prune.Previews(d.tail())); err != nil {
		return order{}, err
	}
	decision := &d.out.Decision
	if *decision = d.decision(auto); retried && decision.Reason == compact.ReasonThreshold {
		// The same request gets the same view, even if our own hint took it over the threshold.
		decision.Compact, decision.Reason = false, compact.ReasonTooSoon
	}
	o := order{compactor: d.engine.options.Compactor}
	switch {
	case refused || auto && d.cutOff():
		decision.Compact, decision.Reason = true, compact.ReasonOverflow
		o = order{halve: true}
	case advice.Compact:
		decision.Compact, decision.Reason = true, compact.ReasonAgent
		o.focus, o.summary, o.halve = advice.Focus, advice.Summary, true
	case decision.Compact:
		d.meter.relax()
	case auto:
		err = d.prune(ctx)
	}
	o.reason = decision.Reason
	return o, err
}

func (d *draft) decision(auto bool) compact.Decision {
	gauge := d.meter.gauge(d.v)
	gauge.Off = !auto
	return d.engine.options.Trigger.Decide(gauge)
}

// cutOff reports whether the last reply ran into the end of the window, rather
// than into a limit on its own length, with no compaction since.
func (d *draft) cutOff() bool {
	n := len(d.v.Tail)
	if n == 0 || d.v.Tail[n-1].Stop != transcript.StopLength || d.v.Tail[n-1].ID <= d.v.Compaction.At || d.v.End() <= d.v.Compaction.At {
		return false
	}
	reply := d.v.Tail[n-1]
	if used := reply.Usage.Prompt() + reply.Usage.Output; used >= d.meter.limits.window()*95/100 {
		return true
	}
	return strings.TrimSpace(reply.Text()) == "" && !reply.Has(transcript.KindCall)
}

func (d *draft) advise() compact.Advice {
	if d.advisor == nil {
		return compact.Advice{}
	}
	return d.advisor.Advise(compact.Situation{
		Recent: d.v.Since(d.v.Compaction.At), Epoch: d.prompts.epochWith(d.thread.Epoch(), d.meter.stored.Model),
		Tokens: d.meter.size(d.v).Tokens, Window: d.meter.limits.window(),
	})
}

// finish stores what is needed to send the same view again, and returns it.
func (d *draft) finish(ctx context.Context) (View, error) {
	if err := d.thread.Seal(ctx); err != nil {
		return View{}, err
	}
	if err := d.reload(ctx); err != nil {
		return View{}, err
	}
	if err := d.settle(ctx); err != nil {
		return View{}, err
	}
	if last := d.meter.sent; last.compaction != d.v.Compaction.Seq && d.thread.Branch().Contains(last.end) {
		d.out.Compacted = true // by a call that failed, or by another process
	}
	d.meter.send(d.v)
	d.out.Messages, d.out.Compaction, d.out.Tokens = d.thread.Rebind(), d.v.Compaction, d.meter.size(d.v).Tokens
	d.out.Slack = d.slack()
	return d.out, nil
}

func (d *draft) unfinished() bool {
	if len(d.v.Tail) == 0 {
		return d.out.Compacted
	}
	last := &d.v.Tail[len(d.v.Tail)-1]
	return last.Role != transcript.RoleAssistant || last.Stop == transcript.StopLength || last.Has(transcript.KindCall)
}

// settle records the view's size, and waits for the disk if it has to.
func (d *draft) settle(ctx context.Context) error {
	if err := d.storeReading(ctx, d.v, d.out.Decision.Threshold); err != nil {
		return err
	}
	return d.thread.Flush(ctx)
}
