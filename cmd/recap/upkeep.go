package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/recap/recap"
	"github.com/recap/recap/internal/text"
)

func runDelete(ctx context.Context, c *call) error {
	c.sessionFlags()
	ids, err := c.parseAndOpen(ctx, 1, -1)
	if err != nil {
		return err
	}
	sessions, err := c.engine.Sessions(ctx, c.project)
	if err != nil {
		return err
	}
	named := map[string][]recap.Key{} // by the whole id, as this cannot be undone
	for _, s := range sessions {
		named[s.ID] = append(named[s.ID], s.Key)
	}
	var keys []recap.Key
	for _, id := range ids {
		switch n := len(named[id]); {
		case n == 0:
			return fmt.Errorf("session %q: %w; give its whole id, as \"recap sessions\" lists it", id, recap.ErrNotFound)
		case n > 1:
			return fmt.Errorf("%d projects have a session %q; choose one with --project", n, id)
		}
		keys = append(keys, named[id]...)
	}
	if err := c.engine.Delete(ctx, keys...); err != nil {
		return err
	}
	for _, key := range keys {
		fmt.Fprintln(c.out, "Deleted", text.Line(key.ID, 200))
	}
	return nil
}

func runGC(ctx context.Context, c *call) error {
	var options recap.GCOptions
	c.storeFlag()
	c.flags.StringVar(&c.project, "project", "", "expire only the sessions of this `folder`")
	c.flags.BoolVar(&options.DryRun, "dry-run", false, "list what would expire, and change nothing")
	c.flags.Func("older-than", "delete the sessions without a new message for this `period`, such as 90d or 12h", func(s string) (err error) {
		options.Retention, err = parsePeriod(s)
		return err
	})
	if _, err := c.parseAndOpen(ctx, 0, 0); err != nil {
		return err
	}
	options.Project = c.project
	report, err := c.engine.GC(ctx, options)
	verb := "Deleted"
	if options.DryRun {
		verb = "Would delete"
	}
	table := c.table()
	for _, s := range report.Expired {
		fmt.Fprintf(table, "%s %s\t%s\t%s\t%s\n", verb, text.Line(s.ID, 200), text.Plural(int(s.Last), "message"), minute(s.Updated), text.Line(s.Project, 200))
	}
	if err := errors.Join(err, table.Flush()); err != nil {
		return err
	}
	if len(report.Expired) == 0 {
		fmt.Fprintln(c.out, "No session has expired.")
	}
	if !options.DryRun {
		fmt.Fprintf(c.out, "The store took %s and now takes %s.\n", text.Bytes(report.SizeBefore), text.Bytes(report.SizeAfter))
	}
	return nil
}

// parsePeriod reads a positive duration, which may also be given in whole days.
func parsePeriod(s string) (time.Duration, error) {
	if days, ok := strings.CutSuffix(s, "d"); ok {
		if n, err := strconv.ParseUint(days, 10, 32); err == nil {
			s = fmt.Sprintf("%dh", 24*n)
		}
	}
	period, err := time.ParseDuration(s)
	switch {
	case err != nil || period <= 0:
		return 0, errors.New("want a positive period such as 90d or 12h")
	case strings.HasSuffix(s, "m") && !strings.Contains(s, "h"):
		// Taking "6m" for minutes would delete nearly everything.
		return 0, errors.New("m could mean minutes or months; give days (180d) or hours (0.5h)")
	}
	return period, nil
}

func runCheck(ctx context.Context, c *call) error {
	c.storeFlag()
	if _, err := c.parseAndOpen(ctx, 0, 0); err != nil {
		return err
	}
	faults, err := c.engine.Check(ctx)
	if err != nil {
		return err
	}
	for _, fault := range faults {
		fmt.Fprintln(c.out, fault)
	}
	if len(faults) > 0 {
		return errors.New(`the store has faults; "recap rebuild" mends derived data, and the database or the archive needs a backup`)
	}
	_, err = fmt.Fprintln(c.out, "The store is sound.")
	return err
}

func runRebuild(ctx context.Context, c *call) error {
	c.storeFlag()
	if _, err := c.parseAndOpen(ctx, 0, 0); err != nil {
		return err
	}
	if err := c.engine.Rebuild(ctx); err != nil {
		return err
	}
	_, err := fmt.Fprintln(c.out, "The derived data is rebuilt.")
	return err
}

func runBackup(ctx context.Context, c *call) error {
	c.storeFlag()
	args, err := c.parseAndOpen(ctx, 1, 1)
	if err != nil {
		return err
	}
	if err := c.engine.Backup(ctx, args[0]); err != nil {
		return err
	}
	_, err = fmt.Fprintln(c.out, "Copied the store to", args[0])
	return err
}
