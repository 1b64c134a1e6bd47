package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/recap/recap/internal/memorycmd"
)

func runMemory(ctx context.Context, c *call) (err error) {
	var cmd memorycmd.Command
	c.storeFlag()
	c.flags.StringVar(&cmd.Project, "project", ".", "the project's `folder`")
	c.flags.BoolVar(&cmd.All, "all", false, "list or search every project")
	c.flags.BoolVar(&cmd.History, "history", false, "list or search what is no longer current too")
	asJSON := c.jsonFlag()
	if cmd.Words, err = c.parse(0, -1); err != nil {
		return err
	}
	// Any other name may be a host's own, or a folder of another system.
	if first, _, _ := strings.Cut(filepath.ToSlash(cmd.Project), "/"); first == "." || first == ".." {
		here, err := os.Getwd()
		if err != nil {
			return err
		}
		cmd.Project = filepath.Join(here, cmd.Project)
	}
	open := c.open
	if len(cmd.Words) > 0 && cmd.Words[0] == "save" {
		open = c.create
	}
	if err := open(ctx); err != nil {
		return err
	}
	cmd.Review = !c.options.Memory.NoReview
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
