package main

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/recap/recap"
	"github.com/recap/recap/internal/text"
	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

// sessionFlags defines the flags of a command that lists sessions or calls session.
func (c *call) sessionFlags() {
	c.storeFlag()
	c.flags.StringVar(&c.project, "project", "", "look only at the sessions of this `folder`")
}

// session finds the session with the given id, or with the only one that begins so.
func (c *call) session(ctx context.Context, id string) (store.Session, error) {
	found, err := c.engine.Sessions(ctx, c.project)
	if err != nil {
		return store.Session{}, err
	}
	exact := slices.ContainsFunc(found, func(s store.Session) bool { return s.ID == id })
	found = slices.DeleteFunc(found, func(s store.Session) bool { return s.ID != id && (exact || id == "" || !strings.HasPrefix(s.ID, id)) })
	switch len(found) {
	case 0:
		return store.Session{}, fmt.Errorf("session %q: %w; \"recap sessions\" lists them", id, recap.ErrNotFound)
	case 1:
		return found[0], nil
	}
	return store.Session{}, fmt.Errorf("%q names %d sessions; give more of the id, or --project", id, len(found))
}

func runSessions(ctx context.Context, c *call) error {
	c.sessionFlags()
	asJSON := c.jsonFlag()
	if _, err := c.parseAndOpen(ctx, 0, 0); err != nil {
		return err
	}
	sessions, err := c.engine.Sessions(ctx, c.project)
	if err != nil {
		return err
	}
	slices.SortStableFunc(sessions, func(a, b store.Session) int { return b.Updated.Compare(a.Updated) })
	if *asJSON {
		rows := []map[string]any{}
		for _, s := range sessions {
			rows = append(rows, map[string]any{"id": s.ID, "project": s.Project, "messages": s.Last, "compactions": s.Compactions, "updated": s.Updated})
		}
		return c.printJSON(map[string]any{"sessions": rows})
	}
	table := c.table()
	fmt.Fprintln(table, "SESSION\tMESSAGES\tCOMPACTIONS\tUPDATED\tPROJECT")
	for _, s := range sessions {
		fmt.Fprintf(table, "%s\t%d\t%d\t%s\t%s\n", text.Line(s.ID, 200), s.Last, s.Compactions, minute(s.Updated), text.Line(s.Project, 200))
	}
	return table.Flush()
}

func runHistory(ctx context.Context, c *call) error {
	c.sessionFlags()
	args, err := c.parseAndOpen(ctx, 1, 2)
	if err != nil {
		return err
	}
	session, err := c.session(ctx, args[0])
	if err != nil {
		return err
	}
	compactions, err := c.engine.Compactions(ctx, session.Key)
	if err != nil {
		return err
	}
	if len(args) == 2 {
		n, err := strconv.Atoi(args[1])
		if err != nil || n < 1 || n > len(compactions) {
			return fmt.Errorf("compaction %q of a session that has %d: %w", args[1], len(compactions), recap.ErrNotFound)
		}
		_, err = fmt.Fprintln(c.out, compactions[n-1].Summary)
		return err
	}
	table := c.table()
	fmt.Fprintln(table, "NUMBER\tTIME\tMESSAGES\tREASON\tCOMPACTOR\tTOKENS")
	for _, k := range compactions {
		tokens := ""
		if k.TokensBefore > 0 {
			tokens = fmt.Sprintf("%d to %d", k.TokensBefore, k.TokensAfter)
		}
		fmt.Fprintf(table, "%d\t%s\t%v-%v\t%s\t%s\t%s\n", k.Seq, minute(k.Time), k.From, k.Through, k.Reason, k.Path, tokens)
	}
	return table.Flush()
}

func runShow(ctx context.Context, c *call) error {
	c.sessionFlags()
	asJSON := c.jsonFlag()
	args, err := c.parseAndOpen(ctx, 1, 1)
	if err != nil {
		return err
	}
	id, span, ranged := strings.Cut(args[0], "#")
	session, err := c.session(ctx, id)
	if err != nil {
		return err
	}
	from, through := transcript.ID(1), session.Last
	if ranged {
		if from, through, err = text.Range[transcript.ID](span); err != nil {
			return usageError(err.Error())
		}
	}
	messages, err := c.engine.Messages(ctx, session.Key, from, through)
	for _, m := range messages {
		if *asJSON {
			err = c.printJSON(m)
		} else {
			_, err = fmt.Fprintf(c.out, "%s\n%s\n\n", strings.TrimSpace(fmt.Sprintf("%v %s %s", m.ID, m.Role, minute(m.Time))), transcript.Render(m))
		}
	}
	return err
}

func minute(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Local().Format("2006-01-02 15:04")
}

func runVersion(_ context.Context, c *call) error {
	if _, err := c.parse(0, 0); err != nil {
		return err
	}
	_, err := fmt.Fprintln(c.out, "recap", version())
	return err
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return "(unknown)"
}
