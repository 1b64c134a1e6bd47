package recap

import (
	"cmp"
	"context"
	"slices"

	"github.com/recap/recap/compact"
	"github.com/recap/recap/internal/thread"
	"github.com/recap/recap/transcript"
)

// A meter measures views in the provider's tokens, against the host's limits.
// The trigger and the cut both use it, so they cannot disagree.
type meter struct {
	limits        Limits
	offered       []transcript.Tool
	system, tools compact.Weight // estimated
	ceiling       compact.Weight // learned from overflows; zero where there was none
	calibration   transcript.Calibration

	sent     request       // the last that was made
	observed transcript.ID // the last reply whose usage was looked at
	stored   gauge         // the last reading that went to the store
}

// A request is what is remembered of a view that the host was given.
type request struct {
	end        transcript.ID
	compaction int
	estimate   compact.Weight
}

// A gauge is a [Reading] as stored, with what a restarted session needs to go on measuring.
type gauge struct {
	Tokens      int                    `json:"tokens"`
	Window      int                    `json:"window"`
	Reserve     int                    `json:"reserve,omitempty"`
	Threshold   int                    `json:"threshold"`
	Model       string                 `json:"model,omitempty"`
	Calibration transcript.Calibration `json:"calibration,omitzero"`
}

func (s *Session) restoreMeter() error {
	m := &s.meter
	_, err := s.thread.Latest(kindGauge, &m.stored)
	m.limits, m.calibration = Limits{Window: m.stored.Window, Reserve: m.stored.Reserve}, m.stored.Calibration
	return err
}

// storeReading stores the size of a request if it has moved by 2% of the window,
// or across the threshold.
func (s *Session) storeReading(ctx context.Context, v thread.View, threshold int) error {
	m := &s.meter
	g := gauge{m.size(v).Tokens, m.limits.window(), m.limits.Reserve, threshold, m.stored.Model, m.calibration}
	if i := lastReply(v); i >= 0 {
		g.Model = cmp.Or(v.Messages[i].Model, g.Model)
	}
	moved := max(g.Tokens-m.stored.Tokens, m.stored.Tokens-g.Tokens)
	crossed := (g.Tokens >= g.Threshold) != (m.stored.Tokens >= m.stored.Threshold)
	if moved < g.Window/50 && !crossed && g.Window == m.stored.Window && g.Model == m.stored.Model {
		return nil
	}
	if err := s.thread.Mark(ctx, kindGauge, 0, g); err != nil {
		return err
	}
	m.stored = g
	return nil
}

// Report tells the session what the provider counted for the last view. It is
// needed only if the replies that the host passes in do not carry their Usage.
func (s *Session) Report(usage transcript.Usage) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.meter.calibration.Observe(s.meter.sent.estimate.Tokens, usage.Prompt())
}

func (m *meter) orLast(limits Limits) Limits {
	if limits.Window == 0 {
		return m.limits
	}
	return limits
}

func (m *meter) set(limits Limits) error {
	if err := limits.check(); err != nil {
		return err
	}
	if limits.window() != m.limits.window() {
		m.ceiling = compact.Weight{}
	}
	m.limits, m.system, m.tools = limits, weighText(limits.System), limits.weighTools(m.offered)
	return nil
}

// send remembers a view as the last request.
func (m *meter) send(v thread.View) {
	m.sent = request{v.End(), v.Compaction.Seq, m.estimate(v, len(v.Messages))}
}

// observe learns from the usage of the view's last reply.
func (m *meter) observe(v thread.View) {
	i := lastReply(v)
	if i < 0 || v.Messages[i].ID == m.observed {
		return
	}
	reply := &v.Messages[i]
	m.observed = reply.ID
	estimate, reported := m.estimate(v, i).Tokens, reply.Usage.Prompt()
	switch {
	case reported == 0 || reply.ID <= v.Changed:
	case m.sent.end == v.Covers(i):
		m.calibration.Observe(m.sent.estimate.Tokens, reported)
	case reported > m.calibration.Tokens(estimate):
		// The request was not ours and may have held less, so it can only warn.
		m.calibration.Observe(estimate, reported)
	}
}

// lastReply returns the index of the view's last assistant message, or -1.
func lastReply(v thread.View) int {
	for i := range slices.Backward(v.Messages) {
		if v.Messages[i].Role == transcript.RoleAssistant {
			return i
		}
	}
	return -1
}

// estimate returns the estimated weight of a request with the view's first n messages.
func (m *meter) estimate(v thread.View, n int) compact.Weight {
	return v.Weight(n).Plus(m.system).Plus(m.tools)
}

// measure is like estimate, in the provider's tokens.
func (m *meter) measure(v thread.View, n int) compact.Weight {
	w := m.estimate(v, n)
	w.Tokens = m.calibration.Tokens(w.Tokens)
	return w
}

func (m *meter) size(v thread.View) compact.Weight { return m.measure(v, len(v.Messages)) }

func (m *meter) capacity() compact.Weight {
	c := m.limits.capacity()
	return compact.Weight{
		Tokens: min(c.Tokens, cmp.Or(m.ceiling.Tokens, c.Tokens)),
		Bytes:  min(c.Bytes, cmp.Or(m.ceiling.Bytes, c.Bytes)),
	}
}

// room returns the estimated weight that a request of the given size leaves
// after the view's first n messages. It is negative if they exceed it.
func (m *meter) room(size compact.Weight, v thread.View, n int) compact.Weight {
	size.Tokens = m.calibration.Estimated(size.Tokens)
	return size.Minus(m.estimate(v, n))
}

// between returns the size that lies the given percentage of the way from a
// request without messages to the given tokens and the capacity's bytes.
func (m *meter) between(v thread.View, tokens, percent int) compact.Weight {
	fixed := m.measure(v, v.Lead)
	return fixed.Plus(compact.Weight{Tokens: tokens, Bytes: m.capacity().Bytes}.Minus(fixed).Share(percent))
}

func (m *meter) gauge(v thread.View) compact.Gauge {
	size := m.size(v)
	return compact.Gauge{
		Size: size, Capacity: m.capacity(), Fixed: m.measure(v, v.Lead).Tokens,
		Compacted: v.Compaction.Seq > 0, Grown: size.Tokens - m.measure(v, v.Through(v.Compaction.At)).Tokens,
	}
}

// overflowed lowers the capacity below the request that the provider refused.
func (m *meter) overflowed() {
	sent := m.sent.estimate
	if sent.Bytes > 16*sent.Tokens { // only images weigh so much
		m.ceiling.Bytes = sent.Bytes / 2
	} else {
		m.ceiling.Tokens = max(1, m.calibration.Tokens(sent.Tokens)*85/100)
	}
}

// relax raises the ceiling a little, since a refusal may have had a passing cause.
func (m *meter) relax() {
	if m.ceiling = m.ceiling.Share(110); m.ceiling.Tokens > m.limits.window() {
		m.ceiling.Tokens = 0
	}
	m.ceiling.Bytes = min(m.ceiling.Bytes, m.limits.capacity().Bytes)
}

// tooLarge blames the largest part of a view that does not fit. rest names what
// follows the system text, and is empty if that is not to blame.
func (m *meter) tooLarge(v thread.View, rest string) error {
	err := &TooLargeError{Request: m.size(v), Capacity: m.capacity()}
	for _, part := range [...]TooLargeError{
		{Part: rest, Size: v.Total().Minus(v.Weight(v.Lead))},
		{Part: "system text", Size: m.system.Plus(v.Weight(v.Lead))},
		{Part: "tool definitions", Size: m.tools},
		{Part: "overhead that the provider reported", Size: compact.Weight{Tokens: m.calibration.Overhead}},
	} {
		if err.Part == "" || part.Size.Tokens > err.Size.Tokens {
			err.Part, err.Size = part.Part, part.Size
		}
	}
	m.ceiling = compact.Weight{} // the host has to change something, so start afresh
	return err
}
