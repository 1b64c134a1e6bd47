package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/recap/recap"
	"github.com/recap/recap/internal/text"
	"github.com/recap/recap/recall"
)

// A lookup is a search or a grep from the command line.
type lookup struct {
	*call
	sessionID     string
	all, asJSON   bool
	limit, offset int

	from  recap.Key
	scope recall.Scope
}

func runSearch(ctx context.Context, c *call) error {
	l := newLookup(c, 10)
	return l.run(ctx, -1, func(words string) (recall.Results, error) {
		return c.engine.Search(ctx, l.from, recall.Query{Text: words, Scope: l.scope, Limit: l.limit, Offset: l.offset})
	})
}

func runGrep(ctx context.Context, c *call) error {
	l := newLookup(c, 30)
	return l.run(ctx, 1, func(expr string) (recall.Results, error) {
		return c.engine.Grep(ctx, l.from, recall.Pattern{Expr: expr, Scope: l.scope, Limit: l.limit, Offset: l.offset})
	})
}

func newLookup(c *call, limit int) *lookup {
	l := &lookup{call: c}
	c.storeFlag()
	c.flags.StringVar(&c.project, "project", "", "look at the sessions of this `folder` (default the current one)")
	c.flags.StringVar(&l.sessionID, "session", "", "look only at the current branch of the session with this `id`")
	c.flags.BoolVar(&l.all, "all", false, "look at every project")
	c.flags.BoolVar(&l.asJSON, "json", false, "print JSON")
	c.flags.IntVar(&l.limit, "limit", limit, "print at most this `number` of hits")
	c.flags.IntVar(&l.offset, "offset", 0, "skip this `number` of hits")
	return l
}

// run answers the arguments, of which there may be so many, or else, for "-",
// each line of standard input.
func (l *lookup) run(ctx context.Context, most int, find func(string) (recall.Results, error)) error {
	args, err := l.parse(1, most)
	if err != nil {
		return err
	}
	if err := l.resolve(ctx); err != nil {
		return err
	}
	if query := strings.Join(args, " "); query != "-" {
		results, err := find(query)
		if err != nil {
			return err
		}
		return l.print(results)
	}
	var refused error
	lines := bufio.NewScanner(l.stdin)
	lines.Buffer(nil, 1<<20)
	for n := 1; lines.Scan(); n++ {
		results, err := find(lines.Text())
		if errors.Is(err, recall.ErrQuery) {
			// It still gets its line, so that answers stay aligned with queries.
			if results = (recall.Results{Hits: []recall.Hit{}, Notes: []string{err.Error()}}); refused == nil && strings.TrimSpace(lines.Text()) != "" {
				refused = fmt.Errorf("line %d: %w", n, err)
			}
		} else if err != nil {
			return err
		}
		if err = l.print(results); !l.asJSON {
			fmt.Fprintln(l.out)
		}
		if err := errors.Join(err, l.raw.Flush()); err != nil {
			return err
		}
	}
	return errors.Join(lines.Err(), refused)
}

// resolve opens the store and works out the scope from the flags.
func (l *lookup) resolve(ctx context.Context) error {
	switch {
	case l.limit < 1:
		return usageError("--limit must be at least 1")
	case l.all && (l.project != "" || l.sessionID != ""):
		return usageError("--all cannot be combined with --project or --session")
	case !l.all && l.sessionID == "":
		l.project = cmp.Or(l.project, ".")
	}
	if err := l.open(ctx); err != nil {
		return err
	}
	switch {
	case l.all:
		l.scope = recall.ScopeAll
		return nil
	case l.sessionID != "":
		session, err := l.session(ctx, l.sessionID)
		l.from, l.scope = session.Key, recall.ScopeBranch
		return err
	}
	l.from, l.scope = recap.Key{Project: l.project}, recall.ScopeProject
	sessions, err := l.engine.Sessions(ctx, l.project)
	if err == nil && len(sessions) == 0 {
		return fmt.Errorf("the project %s has no sessions; name another with --project, or use --all", l.project)
	}
	return err
}

func (l *lookup) print(results recall.Results) error {
	if l.asJSON {
		return l.printJSON(results)
	}
	for _, hit := range results.Hits {
		fmt.Fprintf(l.out, "%s%v  %s  %s", text.Line(hit.Session, 200), hit.ID, hit.Role, minute(hit.Time))
		if l.all {
			fmt.Fprintf(l.out, "  %s", text.Line(hit.Project, 200))
		}
		if len(hit.Repeats) > 0 {
			fmt.Fprintf(l.out, "  also %s", text.Line(strings.ReplaceAll(fmt.Sprint(hit.Repeats), hit.Session+"#", "#"), 100))
		}
		fmt.Fprintf(l.out, "\n    %s\n", strings.ReplaceAll(hit.Snippet, "\n", "\n    "))
	}
	err := l.raw.Flush()
	for _, note := range results.Notes {
		fmt.Fprintln(l.stderr, note)
	}
	if results.Next > 0 {
		fmt.Fprintf(l.stderr, "More with --offset %d.\n", results.Next)
	}
	return err
}
