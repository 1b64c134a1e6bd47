package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/recap/recap/internal/bucket"
	"github.com/recap/recap/internal/durable"
	"github.com/recap/recap/internal/redact"
	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

// A Reviewer points out lasting statements that review by wording misses. It is
// usually a model, see [AskModel], and can only choose among the user's sentences.
type Reviewer interface {
	// Review is given some turns of one session, oldest first. It must return
	// soon after ctx ends. After an error it is given the same turns again.
	Review(ctx context.Context, turns []Turn) ([]Proposal, error)
}

// ReviewerFunc makes a [Reviewer] of a function.
type ReviewerFunc func(context.Context, []Turn) ([]Proposal, error)

// Review calls f.
func (f ReviewerFunc) Review(ctx context.Context, turns []Turn) ([]Proposal, error) {
	return f(ctx, turns)
}

// A Turn is a user's message without its code, quotations and pasted text, and
// with secrets masked.
type Turn struct {
	Message   transcript.ID `json:"message"`
	Sentences []string      `json:"sentences"`
}

// A Proposal names a sentence to keep. It is dropped unless Quote is a sentence of
// that turn, or a part of exactly one. recap and not the quote sets the bounds of
// what is kept, so that no "never" can be cut off.
type Proposal struct {
	Message transcript.ID `json:"message"`
	Quote   string        `json:"quote"`
	Kind    Kind          `json:"kind"` // Preference, Decision or Fact
}

const (
	turnsPerCall = 20
	maxFailures  = 3 // sessions of one consultation, so that an outage is not tried on all
)

// Consult shows a Reviewer the turns of a project that it has not seen, and returns
// the number of statements that it added. No transaction is open while r runs.
func (b *Bank) Consult(ctx context.Context, project string, r Reviewer) (added int, _ error) {
	select {
	case b.consulting <- struct{}{}:
		defer func() { <-b.consulting }()
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	behind, err := b.sessions(ctx, project, func(s store.Session, mark bookmark) bool { return mark.Asked != s.Head })
	if err != nil {
		return 0, err
	}
	var failures []error
	for _, s := range slices.Backward(behind) { // the latest matter most
		for more := len(failures) < maxFailures; more; {
			n := 0
			n, more, err = b.consult(ctx, s, r)
			if added += n; err != nil && !errors.Is(err, store.ErrNotFound) { // deleted meanwhile
				failures = append(failures, err)
			}
		}
	}
	return added, cmp.Or(failures...)
}

// consult makes one call, and reports whether the session has more turns.
func (b *Bank) consult(ctx context.Context, s store.Session, r Reviewer) (added int, more bool, _ error) {
	messages, through, err := b.unseen(ctx, s)
	if err != nil {
		return 0, false, err
	}
	var turns []Turn
	for _, m := range messages {
		if said := sentences(m); len(said) > 0 {
			turns = append(turns, Turn{m.ID, said})
		}
	}
	var (
		proposals []Proposal
		failure   error
	)
	if len(turns) > 0 {
		if proposals, err = r.Review(ctx, turns); err != nil {
			failure = fmt.Errorf("memory reviewer: %w", err)
		}
	}
	if failure != nil && !errors.Is(failure, errNoAnswer) {
		return 0, false, failure
	}
	err = b.store.Update(ctx, func(tx store.Tx) error {
		s, err := b.archive.SessionByNum(tx, s.Num)
		if err != nil {
			return err
		}
		if added, err = b.accept(tx, s, quoted(messages, proposals)); err != nil {
			return err
		}
		mark, err := bookmarkOf(tx, s)
		if err != nil {
			return err
		}
		mark.Asked = through
		return bookmarks.PutJSON(tx, bucket.Key{s.Num}, mark)
	})
	if err != nil {
		return 0, false, err
	}
	return added, failure == nil && through != s.Head, failure
}

// unseen returns the next messages for a Reviewer, and how far they reach.
func (b *Bank) unseen(ctx context.Context, s store.Session) (messages []transcript.Message, through transcript.ID, _ error) {
	err := b.store.View(ctx, func(tx store.Tx) error {
		if _, err := b.archive.SessionByNum(tx, s.Num); err != nil {
			return err
		}
		mark, err := bookmarkOf(tx, s)
		if err != nil {
			return err
		}
		path, err := b.pathSince(tx, s, mark.Asked)
		if err != nil {
			return err
		}
		var seen []transcript.ID
		if path.whole { // what it saw last is on another branch
			links, err := b.archive.Links(tx, s, 0)
			if err != nil {
				return err
			}
			seen = store.NewBranch(links, min(mark.Asked, s.Last)).IDs
		}
		through = s.Head
		for _, id := range path.users {
			if _, ok := slices.BinarySearch(seen, id); ok {
				continue
			}
			if len(messages) == turnsPerCall {
				through = messages[len(messages)-1].ID
				break
			}
			m, err := b.archive.Message(tx, s, id)
			if err != nil {
				return err
			}
			if m.Human() {
				messages = append(messages, m)
			}
		}
		return nil
	})
	return messages, through, err
}

// accept admits the statements whose messages are still on the active branch.
func (b *Bank) accept(tx store.Tx, s store.Session, found []entry) (added int, _ error) {
	if len(found) == 0 {
		return 0, nil
	}
	if _, err := b.CatchUp(tx, s, nil); err != nil {
		return 0, err
	}
	before := found[0].Message - 1
	path, err := b.pathSince(tx, s, before)
	if err != nil {
		return 0, err
	}
	found = slices.DeleteFunc(found, func(e entry) bool { return !slices.Contains(path.users, e.Message) })
	err = b.draw(tx, s, before, func(l *ledger) (err error) {
		added, err = l.admit(s, found)
		return err
	})
	return added, err
}

func sentences(m transcript.Message) (said []string) {
	for _, sentence := range durable.Sentences(redact.String(m.Text())) {
		if utf8.RuneCountInString(sentence) <= MaxText {
			said = append(said, tidy(sentence))
		}
	}
	return said
}

// quoted returns the sentences that proposals quote.
func quoted(messages []transcript.Message, proposals []Proposal) (found []entry) {
	for _, m := range messages {
		said := sentences(m)
		for _, p := range proposals {
			kind, err := ParseKind(string(p.Kind))
			if p.Message != m.ID || err != nil || !strings.ContainsFunc(p.Quote, durable.IsWordRune) {
				continue
			}
			quote := tidy(p.Quote)
			has := slices.DeleteFunc(slices.Clone(said), func(s string) bool { return !strings.Contains(s, quote) })
			if slices.Contains(has, quote) {
				has = []string{quote}
			}
			if len(has) != 1 {
				continue
			}
			// Of "fix it and never push", review keeps the clause, and so that is what is forgotten.
			if clauses := durable.Statements(has[0]); len(clauses) == 1 {
				has[0] = clauses[0].Text
			}
			found = append(found, entry{Memory: Memory{Kind: kind, Text: has[0], Message: m.ID, Time: m.Time, Origin: Proposed}})
		}
	}
	return found
}
