package recall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/recap/recap/internal/linegrep"
	"github.com/recap/recap/internal/redact"
	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

// MaxPatternBytes is the longest expression that [History.Grep] takes.
const MaxPatternBytes = linegrep.MaxPatternBytes

// A Pattern asks for the messages that have a matching line.
type Pattern struct {
	// Expr is in RE2 syntax, or else is taken literally. It ignores case unless it
	// begins with (?-i).
	Expr string

	Scope  Scope
	Limit  int // the default is 30
	Offset int // hits to skip
}

const linesPerHit = 3

// Grep returns the messages that match a pattern, oldest first. It needs no index.
func (h *History) Grep(ctx context.Context, from store.Key, q Pattern) (Results, error) {
	began := time.Now()
	pattern, notes, err := compile(q.Expr)
	if err := cmp.Or(err, checkPage(q.Limit, q.Offset)); err != nil {
		return Results{}, err
	}
	spans, err := h.spans(ctx, from, q.Scope)
	if err != nil {
		return Results{}, err
	}
	end := q.Offset + cmp.Or(q.Limit, 30)
	hits, err := (&grep{h, pattern, end + 1}).all(ctx, spans)
	if err != nil {
		return Results{}, err
	}
	results := Results{Hits: hits[min(q.Offset, len(hits)):min(end, len(hits))], Notes: notes}
	if len(hits) > end {
		results.Next = end
	}
	h.log(ctx, "grep", began, q.Expr, results.Hits)
	return results, nil
}

func compile(expr string) (p *linegrep.Pattern, notes []string, err error) {
	if expr == "" {
		return nil, nil, badQuery("the pattern is empty")
	}
	if strings.Contains(expr, "\n") {
		return nil, nil, badQuery("the pattern has a line break, but it is matched against one line at a time")
	}
	p, err = linegrep.Compile(expr)
	if err != nil && !errors.Is(err, linegrep.ErrTooLarge) {
		notes = []string{redact.String(fmt.Sprintf("The pattern was taken literally: %.160v.", err))}
		p, err = linegrep.Literal(expr)
	}
	if err != nil {
		return nil, nil, badQuery("%v", err)
	}
	return p, notes, nil
}

// A span is a run of a session's messages, which one goroutine scans.
type span struct {
	session       store.Session
	reach         *reach
	from, through transcript.ID
}

const spanMessages = 1024

func (h *History) spans(ctx context.Context, from store.Key, scope Scope) (spans []span, _ error) {
	err := h.store.View(ctx, func(tx store.Tx) error {
		sessions, err := h.sessions(tx, from, scope)
		if err != nil {
			return err
		}
		for _, s := range sessions {
			r, err := h.reach(tx, s, scope)
			if err != nil {
				return err
			}
			for after := transcript.ID(0); after < s.Last; after += spanMessages {
				spans = append(spans, span{s, &r, after + 1, after + spanMessages})
			}
		}
		return nil
	})
	return spans, err
}

type grep struct {
	*History
	pattern *linegrep.Pattern
	enough  int // hits
}

// all scans the spans in order, as many at once as there are processors, since
// most of the work is decompression. Messages never change, so each span can
// have a snapshot of its own.
func (g *grep) all(ctx context.Context, spans []span) ([]Hit, error) {
	hits := []Hit{}
	for wave := range slices.Chunk(spans, runtime.GOMAXPROCS(0)) {
		found, errs := make([][]Hit, len(wave)), make([]error, len(wave))
		var scans sync.WaitGroup
		for i, s := range wave {
			scans.Go(func() {
				errs[i] = g.store.View(ctx, func(tx store.Tx) (err error) {
					found[i], err = g.scan(ctx, tx, s)
					return err
				})
			})
		}
		scans.Wait()
		hits = append(hits, slices.Concat(found...)...)
		if err := cmp.Or(errs...); err != nil || len(hits) >= g.enough {
			return hits, err
		}
	}
	return hits, nil
}

func (g *grep) scan(ctx context.Context, tx store.Tx, s span) (hits []Hit, _ error) {
	if _, err := g.archive.SessionByNum(tx, s.session.Num); errors.Is(err, store.ErrNotFound) {
		return nil, nil // deleted meanwhile
	}
	for m, err := range g.archive.Messages(tx, s.session, s.from, s.through) {
		if err := cmp.Or(err, ctx.Err()); err != nil || len(hits) == g.enough {
			return hits, err
		}
		shown, lines := g.match(&m)
		if lines == 0 {
			continue
		}
		id := s.reach.shownAs(m.ID, m.Role == transcript.RoleEdit)
		if id == 0 {
			continue
		}
		if id != m.ID {
			if m, err = g.archive.Message(tx, s.session, id); err != nil {
				return nil, err
			}
		}
		hit := describe(s.session, &m)
		hit.Snippet, hit.Lines = strings.Join(shown, "\n"), lines
		hits = append(hits, hit)
	}
	return hits, nil
}

// match looks only at redacted text, or a pattern could guess a secret a
// character at a time.
func (g *grep) match(m *transcript.Message) (shown []string, lines int) {
	for _, text := range searchable(m) {
		if !g.pattern.Possible(text) {
			continue
		}
		text = redact.String(text)
		for at := range g.pattern.Lines(text) {
			if lines++; lines <= linesPerHit {
				line := text[at.LineStart:at.LineEnd]
				shown = append(shown, around(line, at.Start-at.LineStart, at.End-at.LineStart, g.opts.SnippetWidth))
			}
		}
	}
	return shown, lines
}
