package main

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"

	"github.com/recap/recap"
	"github.com/recap/recap/internal/replay"
	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/sessionfile"
)

// read reads a session file, and reports the lines that it had to skip or mend.
func (c *call) read(path string) (*transcript.File, error) {
	file, err := sessionfile.Open(path)
	if err != nil {
		return nil, err
	}
	for _, problem := range file.Problems {
		fmt.Fprintf(c.stderr, "recap %s: %s: %v\n", c.name, path, problem)
	}
	return file, nil
}

// readBranch chooses the compactor, and returns the active branch of the file
// that is the command's argument.
func (c *call) readBranch() ([]transcript.Message, error) {
	c.compactorFlags()
	args, err := c.parse(1, 1)
	if err != nil {
		return nil, err
	}
	if err := c.chooseCompactor(); err != nil {
		return nil, err
	}
	file, err := c.read(args[0])
	if err != nil {
		return nil, err
	}
	messages := file.Active()
	if len(messages) == 0 {
		return nil, fmt.Errorf("%s holds no messages", args[0])
	}
	return messages, nil
}

func runCompact(ctx context.Context, c *call) error {
	defer debug.SetGCPercent(debug.SetGCPercent(400)) // nearly all that it allocates lives to the end
	focus := c.flags.String("focus", "", "what to keep above all")
	c.flags.IntVar(&c.options.SummaryLength, "length", cmp.Or(c.options.SummaryLength, 8192), "the most `characters` that the summary may take")
	messages, err := c.readBranch()
	if err != nil {
		return err
	}
	if c.options.SummaryLength <= 0 {
		return usageError("--length must be positive")
	}
	c.options.SummaryLength-- // the final line feed counts
	summary, err := recap.Summarize(ctx, messages, *focus, &c.options)
	if err != nil {
		return err
	}
	c.reportStory(summary.Story)
	_, err = fmt.Fprintln(c.out, summary.Text)
	return err
}

func runReplay(ctx context.Context, c *call) error {
	window := c.flags.Int("window", 200_000, "the model's context window in `tokens`")
	c.flags.BoolVar(&c.options.Prune.Off, "no-prune", c.options.Prune.Off, "leave all tool output in view until it is summarised")
	asJSON := c.jsonFlag()
	messages, err := c.readBranch()
	if err != nil {
		return err
	}
	if *window <= 0 {
		return usageError("--window must be positive")
	}
	r, err := replay.Run(ctx, messages, *window, c.options, c.progress("messages", len(messages)))
	if err != nil {
		return err
	}
	if *asJSON {
		return c.printJSON(r)
	}
	table := c.table()
	fmt.Fprintf(table, "Requests\t%d\nCompactions\t%d\nPrune batches\t%d\nRe-reads\t%d\nPrefix breaks\t%d\nLargest request\t%d tokens\n",
		r.Requests, r.Compactions, r.Prunes, r.Rereads, r.PrefixBreaks, r.MaxTokens)
	share := func(cost int) int { return 100 * cost / max(1, r.CostUncompacted) }
	fmt.Fprintf(table, "Cost\t%d tokens (%d%%)\n  if masking old results\t%d tokens (%d%%)\n  if never compacting\t%d tokens\n",
		r.Cost, share(r.Cost), r.CostMasked, share(r.CostMasked), r.CostUncompacted)
	return table.Flush()
}

func runImport(ctx context.Context, c *call) error {
	c.storeFlag()
	paths, err := c.parse(1, -1)
	if err != nil {
		return err
	}
	if err := c.create(ctx); err != nil {
		return err
	}
	progress, failed := c.progress("files", len(paths)), 0
	for done, path := range paths {
		progress(done)
		file, err := c.read(path)
		if err != nil && len(paths) == 1 {
			return err
		} else if err != nil { // one bad file does not hold up the others
			fmt.Fprintf(c.stderr, "recap import: %v\n", err)
			failed++
			continue
		}
		key, err := c.engine.Import(ctx, file)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		fmt.Fprintln(c.out, key.ID)
		c.embedImported(ctx, key)
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d files could not be read", failed, len(paths))
	}
	return nil
}

func runExport(ctx context.Context, c *call) error {
	c.sessionFlags()
	args, err := c.parseAndOpen(ctx, 1, 1)
	if err != nil {
		return err
	}
	session, err := c.session(ctx, args[0])
	if err != nil {
		return err
	}
	return c.engine.Export(ctx, session.Key, c.raw)
}
