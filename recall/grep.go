package recall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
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
	g := grep{
		History: h, pattern: pattern, skip: q.Offset, limit: cmp.Or(q.Limit, 30),
		hits: []Hit{},
	}
	err = h.store.View(ctx, func(tx store.Tx) error {
		sessions, err := h.sessions(tx, from, q.Scope)
		for i := 0; err == nil && !g.more && i < len(sessions); i++ {
			err = g.scan(ctx, tx, sessions[i], q.Scope)
		}
		return err
	})
	if err != nil {
		return Results{}, err
	}
	results := Results{Hits: g.hits, Notes: notes}
	if g.more {
		results.Next = q.Offset + g.limit
	}
	h.log(ctx, "grep", began, q.Expr, g.hits)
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

// A grep is a page being filled.
type grep struct {
	*History
	pattern     *linegrep.Pattern
	skip, limit int
	hits        []Hit
	more        bool
}

func (g *grep) scan(ctx context.Context, tx store.Tx, s store.Session, scope Scope) error {
	r, err := g.reach(tx, s, scope)
	if err != nil {
		return err
	}
	for m, err := range g.archive.Messages(tx, s, 1, s.Last) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		shown, lines := g.match(&m)
		if lines == 0 {
			continue
		}
		id := r.shownAs(m.ID, m.Role == transcript.RoleEdit)
		if id == 0 {
			continue
		}
		if g.skip > 0 {
			g.skip--
			continue
		}
		if g.more = len(g.hits) == g.limit; g.more {
			return nil
		}
		if id != m.ID {
			if m, err = g.archive.Message(tx, s, id); err != nil {
				return err
			}
		}
		hit := describe(s, &m)
		hit.Snippet, hit.Lines = strings.Join(shown, "\n"), lines
		g.hits = append(g.hits, hit)
	}
	return nil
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
