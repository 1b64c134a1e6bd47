package twophase

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/recap/recap/internal/redact"
	"github.com/recap/recap/internal/text"
	"github.com/recap/recap/transcript"
)

const (
	maxModels     = 8
	maxStrikes    = 3 // poor answers in a row before a model is given up
	defaultWindow = 32_000
	leastWindow   = 1500 // holds the instructions, an answer and a little input
	faultRunes    = 160
	maxAnswer     = 64 << 10 // bytes; many times what is asked for
)

// A question is a prompt cut to one model's window.
type question struct {
	prompt transcript.Prompt

	// accept takes in an answer, or says why it is of no use.
	accept func(answer string) error
}

// A chain is an ordered list of models for one phase of one compaction.
type chain struct {
	phase          string
	links          []*link
	timeout, delay time.Duration
	bill           *bill
}

// A link is a model with what this compaction has learnt of it.
type link struct {
	Model
	mu      sync.Mutex
	strikes int
}

// chains returns the chains of the two phases. If they have the same models,
// one that failed in the first is not tried again in the second.
func (c Compactor) chains(b *bill) (intent, verdict chain) {
	intent = chain{"intent", links(c.Models), c.Timeout, c.RetryDelay, b}
	verdict = intent
	verdict.phase = "verdict"
	if len(c.VerdictModels) > 0 {
		verdict.links = links(c.VerdictModels)
	}
	return intent, verdict
}

func links(models []Model) []*link {
	var all []*link
	for i, m := range models[:min(len(models), maxModels)] {
		if m.Name == "" {
			m.Name = fmt.Sprint("model ", i+1)
		}
		orDefault(&m.Window, defaultWindow)
		all = append(all, &link{Model: m})
	}
	return all
}

// state returns the model's window, and whether it is still worth asking.
func (l *link) state() (window int, alive bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.Window, l.strikes < maxStrikes
}

func (l *link) update(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
}

// alive reports whether there is any point in asking.
func (c chain) alive(ctx context.Context) bool {
	return ctx.Err() == nil && slices.ContainsFunc(c.links, func(l *link) bool {
		_, alive := l.state()
		return alive
	})
}

// ask goes down the chain until an answer is accepted, and reports whether one was.
func (c chain) ask(ctx context.Context, compose func(window int) question) bool {
	return slices.ContainsFunc(c.links, func(l *link) bool { return c.try(ctx, l, compose) })
}

func (c chain) try(ctx context.Context, l *link, compose func(window int) question) bool {
	for retried := false; ; {
		window, alive := l.state()
		if !alive || ctx.Err() != nil {
			return false
		}
		if window < leastWindow {
			c.fail(l, fmt.Errorf("a window of %d tokens is under the least of %d", window, leastWindow), maxStrikes)
			return false
		}
		q := compose(window)
		reply, err := c.call(ctx, l.Ask, q.prompt)
		switch {
		case ctx.Err() != nil:
			return false
		case err == nil:
			if err := q.read(reply); err != nil {
				c.fail(l, err, 1)
				return false
			}
			l.update(func() { l.strikes = 0 })
			return true
		case transcript.Overflow(err):
			c.fail(l, err, 0)
			l.update(func() { l.Window = min(l.Window, min(window, promptTokens(q.prompt)+q.prompt.MaxTokens)/2) })
		case transient(err) && !retried:
			c.fail(l, err, 0)
			retried = true
			select {
			case <-time.After(c.delay):
			case <-ctx.Done():
			}
		default:
			c.fail(l, err, maxStrikes)
			return false
		}
	}
}

func (c chain) fail(l *link, err error, strikes int) {
	l.update(func() { l.strikes += strikes })
	c.bill.fault(c.phase + ", " + l.Name + ": " + err.Error())
}

// call asks one model, which is the host's code and may run on our goroutine.
func (c chain) call(ctx context.Context, ask transcript.Model, p transcript.Prompt) (reply transcript.Message, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("the model function panicked: %v", r)
		}
	}()
	if ask == nil {
		return reply, errors.New("the model has no Ask function")
	}
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	reply, err = ask(ctx, p)
	if err == nil && reply.Usage == (transcript.Usage{}) {
		reply.Usage = transcript.Usage{Input: promptTokens(p), Output: transcript.Estimate(reply)}
	}
	c.bill.add(reply.Usage)
	if err != nil && ctx.Err() != nil {
		err = fmt.Errorf("no answer in %v: %w", c.timeout, ctx.Err())
	}
	return reply, err
}

func (q question) read(reply transcript.Message) error {
	answer := reply.Text()
	if _, after, ok := strings.Cut(answer, "</think>"); ok { // local servers leave reasoning in the text
		answer = after
	}
	switch {
	case reply.Stop != "":
		return fmt.Errorf("the answer was cut off (%s)", reply.Stop)
	case strings.TrimSpace(answer) == "":
		return errors.New("the answer was blank")
	case len(answer) > maxAnswer:
		return fmt.Errorf("the answer has %d bytes, over the limit of %d", len(answer), maxAnswer)
	}
	return q.accept(answer)
}

// transient reports whether the same request may well succeed in a moment.
func transient(err error) bool {
	wording := strings.NewReplacer("_", " ", "-", " ").Replace(strings.ToLower(err.Error()))
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(wording, p) })
	}
	if errors.Is(err, context.Canceled) || says("quota", "billing", "balance", "usage limit") {
		return false // even with status 429
	}
	if e, ok := errors.AsType[*transcript.StatusError](err); ok && e.Status != 0 {
		return e.Status == 408 || e.Status == 425 || e.Status == 429 || e.Status >= 500
	}
	return says("overload", "rate limit", "too many requests", "server error", "unavailable", "bad gateway",
		"timeout", "timed out", "deadline exceeded", "connection", "eof")
}

// A bill is what a compaction spent, and what went wrong.
type bill struct {
	mu     sync.Mutex
	usage  transcript.Usage
	faults []string
}

func (b *bill) add(u transcript.Usage) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.usage = b.usage.Plus(u)
}

// fault records a fault once. Providers echo keys in their errors.
func (b *bill) fault(s string) {
	s = text.Line(redact.String(s), faultRunes)
	b.mu.Lock()
	defer b.mu.Unlock()
	if !slices.Contains(b.faults, s) {
		b.faults = append(b.faults, s)
	}
}
