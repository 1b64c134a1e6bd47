package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/recap/recap/internal/memorycmd"
)

func runMemory(ctx context.Context, c *call) (err error) {
	var cmd memorycmd.Command
	c.storeFlag()
	c.flags.StringVar(&c.project, "project", ".", "the project's `folder`")
	c.flags.BoolVar(&cmd.All, "all", false, "list or search every project")
	c.flags.BoolVar(&cmd.History, "history", false, "list or search what is no longer current too")
	asJSON := c.jsonFlag()
	if cmd.Words, err = c.parse(0, -1); err != nil {
		return err
	}
	open := c.open
	if len(cmd.Words) > 0 && cmd.Words[0] == "save" {
		open = c.create
	}
	if slices.Equal(cmd.Words, []string{"review"}) { // no other action should wait for a model
		if c.options.Memory.Reviewer, err = c.config.Reviewer(nil); err != nil {
			return usageError(err.Error())
		}
	}
	if err := open(ctx); err != nil {
		return err
	}
	cmd.Project, cmd.Review = c.project, !c.options.Memory.NoReview
	result, err := cmd.Run(ctx, c.engine)
	if mistake, ok := errors.AsType[memorycmd.UsageError](err); ok {
		return usageError(mistake)
	} else if err != nil {
		return err
	}
	if *asJSON {
		return c.printJSON(result)
	}
	_, err = fmt.Fprintln(c.out, result)
	return err
}
