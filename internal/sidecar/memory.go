package sidecar

import (
	"context"
	"slices"
	"strings"

	"github.com/recap/recap/internal/memorycmd"
)

func (s *session) memory(ctx context.Context, in invocation) (string, error) {
	cmd := memorycmd.Command{Project: s.Key().Project, Words: strings.Fields(in.args), Review: s.config.Reviews()}
	if len(cmd.Words) == 0 || cmd.Words[0] != "save" { // what is saved may name any flag
		cmd.All, cmd.History = slices.Contains(cmd.Words, "--all"), slices.Contains(cmd.Words, "--history")
		cmd.Words = slices.DeleteFunc(cmd.Words, func(word string) bool { return word == "--all" || word == "--history" })
	}
	result, err := cmd.Run(ctx, s.engine)
	return result.String(), err
}
