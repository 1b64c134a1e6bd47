package main

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/recap/recap"
	"github.com/recap/recap/internal/dashboard"
	"github.com/recap/recap/internal/text"
)

func runStatus(ctx context.Context, c *call) error {
	c.storeFlag()
	asJSON := c.jsonFlag()
	if _, err := c.parseAndOpen(ctx, 0, 0); err != nil {
		return err
	}
	stats, err := c.engine.Stats(ctx)
	if err != nil {
		return err
	}
	if *asJSON {
		return c.printJSON(stats)
	}
	fmt.Fprintf(c.out, "The store in %s takes %s for %s of messages.\n\n", c.dir, text.Bytes(stats.StoreBytes), text.Bytes(stats.Bytes))
	table := c.table()
	fmt.Fprintln(table, "PROJECT\tSESSIONS\tMESSAGES\tCHECKPOINTS\tTOKENS SAVED\tREPEATS\tUPDATED\tDRIFT")
	for _, p := range stats.Projects {
		printTotals(table, cmp.Or(text.Line(p.Project, 200), "(none)"), p.Totals)
		fmt.Fprintf(table, "%s\t%s\n", minute(p.Updated), text.Join(p.Drift, ", "))
	}
	printTotals(table, "all", stats.Totals)
	fmt.Fprintln(table)
	return table.Flush()
}

func printTotals(w io.Writer, name string, t recap.Totals) {
	repeats := "-"
	if t.Compared > 0 {
		repeats = fmt.Sprintf("%.1f%%", 100*t.DedupRate())
	}
	fmt.Fprintf(w, "%s\t%d\t%d\t%d\t%d\t%s\t", name, t.Sessions, t.Messages, t.Checkpoints, t.TokensSaved, repeats)
}

func runDashboard(ctx context.Context, c *call) error {
	c.storeFlag()
	port := c.flags.Int("port", 0, "the loopback port (default a free one)")
	if _, err := c.parseAndOpen(ctx, 0, 0); err != nil {
		return err
	}
	server, err := dashboard.Start(ctx, c.engine, *port)
	if err != nil {
		return err
	}
	defer server.Close()
	fmt.Fprintln(c.out, server.URL)
	if err := c.raw.Flush(); err != nil {
		return err
	}
	fmt.Fprintln(c.stderr, "Open that address in a browser. Press Ctrl-C to stop.")
	<-ctx.Done()
	return nil
}
