package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/recap/recap"
	"github.com/recap/recap/internal/text"
)

func runEmbed(ctx context.Context, c *call) error {
	c.storeFlag()
	status := c.flags.Bool("status", false, "only list the stored vectors")
	asJSON := c.jsonFlag()
	if _, err := c.parseAndOpen(ctx, 0, 0); err != nil {
		return err
	}
	if !*status {
		if err := c.embedAll(ctx); errors.Is(err, recap.ErrNoEmbedder) {
			return errors.New("set RECAP_EMBEDDING_URL to an embedding server on this machine")
		} else if err != nil {
			return err
		}
	}
	all, err := c.engine.Embeddings(ctx)
	if err != nil {
		return err
	}
	if *asJSON {
		return c.printJSON(map[string]any{"embeddings": all})
	}
	table := c.table()
	fmt.Fprintln(table, "SPACE\tDIMENSION\tMESSAGES\tVECTORS\tBYTES")
	for _, e := range all {
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\n", text.Line(e.Space, 200), e.Dimension, e.Messages, e.Vectors, e.Bytes)
	}
	return table.Flush()
}

func (c *call) embedAll(ctx context.Context) error {
	sessions, err := c.engine.Sessions(ctx, "")
	progress := c.progress("sessions", len(sessions))
	for i := 0; i < len(sessions) && err == nil; i++ {
		progress(i)
		err = c.engine.Embed(ctx, sessions[i].Key)
	}
	if err != nil {
		return err
	}
	return c.engine.Embed(ctx)
}

// embedImported waits for a new session's vectors, as this process will not be
// there to make them in the background. The import stands if that fails.
func (c *call) embedImported(ctx context.Context, key recap.Key) {
	if err := c.engine.Embed(ctx, key); err != nil && !errors.Is(err, recap.ErrNoEmbedder) {
		fmt.Fprintf(c.stderr, "recap import: %v; \"recap embed\" goes on from there\n", err)
	}
}

func runRelated(ctx context.Context, c *call) error {
	c.sessionFlags()
	all := c.flags.Bool("all", false, "look at other projects too")
	asJSON := c.jsonFlag()
	args, err := c.parseAndOpen(ctx, 2, -1)
	if err != nil {
		return err
	}
	info, err := c.session(ctx, args[0])
	if err != nil {
		return err
	}
	session, err := c.engine.Session(ctx, info.Key)
	if err != nil {
		return err
	}
	related, err := session.Related(ctx, strings.Join(args[1:], " "), *all)
	if err != nil {
		return err
	}
	if *asJSON {
		return c.printJSON(map[string]any{"related": append([]recap.Related{}, related...)})
	}
	for _, r := range related {
		fmt.Fprintf(c.out, "%v\n\n", r)
	}
	if len(related) == 0 {
		fmt.Fprintln(c.stderr, "No other summary bears on that.")
	}
	return nil
}

func runTopics(ctx context.Context, c *call) error {
	c.sessionFlags()
	asJSON := c.jsonFlag()
	if _, err := c.parseAndOpen(ctx, 0, 0); err != nil {
		return err
	}
	root, err := c.engine.Topics(ctx, c.project)
	if err != nil {
		return err
	}
	if *asJSON {
		return c.printJSON(root)
	}
	c.printTopic(root, "")
	return nil
}

func (c *call) printTopic(t recap.Topic, indent string) {
	fmt.Fprintf(c.out, "%s%s of %s\n", indent, text.Plural(t.Checkpoints, "checkpoint"), text.Plural(len(t.Sessions), "session"))
	for _, passage := range t.Summary {
		fmt.Fprintf(c.out, "%s> %s\n", indent, text.Clip(passage, 120))
	}
	for _, child := range t.Topics {
		c.printTopic(child, indent+"    ")
	}
}
