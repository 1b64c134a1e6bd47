package main

import (
	"context"
	"fmt"

	"github.com/recap/recap/dedup"
	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

func runDedup(ctx context.Context, c *call) error {
	c.sessionFlags()
	list := c.flags.Bool("list", false, "print each decision")
	sweep := c.flags.Bool("sweep", false, "first run the offline pass, which also folds a message into a later one that holds all of it")
	wrong := c.flags.Int("wrong", 0, "report that the message with this `id` was wrongly folded")
	reset := c.flags.Bool("reset", false, "let the tiers that reports have demoted fold again")
	asJSON := c.jsonFlag()
	args, err := c.parseAndOpen(ctx, 1, 1)
	if err != nil {
		return err
	}
	session, err := c.session(ctx, args[0])
	if err == nil && *reset {
		err = c.engine.RestoreTiers(ctx)
	}
	if err == nil && *sweep {
		_, err = c.engine.Sweep(ctx, session.Key)
	}
	if err == nil && *wrong != 0 {
		err = c.engine.NotDuplicate(ctx, session.Key, transcript.ID(*wrong))
	}
	if err != nil {
		return err
	}
	report, err := c.engine.Duplicates(ctx, session.Key)
	if err != nil {
		return err
	}
	if *asJSON {
		return c.printJSON(report)
	}
	fmt.Fprintf(c.out, "%d of %d messages (%.1f%%) are folded into a later one.\n\n", report.Folded, report.Messages, 100*report.Rate())
	table := c.table()
	fmt.Fprintln(table, "TIER\tMODE\tFOLDS IN THE STORE\tFALSE POSITIVES")
	for _, t := range report.Tiers {
		fmt.Fprintf(table, "%s\t%s\t%d\t%.1f%%\t%s\n", t.Tier, t.Mode, t.Folds, 100*t.FalsePositives, t.Reason)
	}
	if err := table.Flush(); err != nil || !*list {
		return err
	}
	return c.printDecisions(ctx, session, report.Decisions)
}

func (c *call) printDecisions(ctx context.Context, own store.Session, decisions []dedup.Decision) error {
	sessions, err := c.engine.Sessions(ctx, "")
	if err != nil {
		return err
	}
	names := map[int]string{}
	for _, s := range sessions {
		if s.Num != own.Num {
			names[s.Num] = s.ID
		}
	}
	table := c.table()
	fmt.Fprintln(table, "\nEARLIER\tLATER\tTIER\tSCORE\tOUTCOME")
	for _, d := range decisions {
		outcome := string(d.Outcome)
		if d.Difference != "" {
			outcome += ": " + string(d.Difference)
		} else if d.Reported {
			outcome = "reported as no repeat"
		}
		fmt.Fprintf(table, "%s%v\t%s%v\t%s\t%.2f\t%s\n", names[d.Earlier.Session], d.Earlier.ID, names[d.Later.Session], d.Later.ID, d.Tier, d.Score, outcome)
	}
	return table.Flush()
}
