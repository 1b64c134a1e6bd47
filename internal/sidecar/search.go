package sidecar

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/recap/recap/internal/text"
	"github.com/recap/recap/recall"
)

// search shows what the agent's own tool finds.
func (s *session) search(ctx context.Context, in invocation) (string, error) {
	query, all, err := s.query(ctx, in.args)
	if err != nil {
		return "", err
	}
	scope := recall.ScopeProject
	if all {
		scope = recall.ScopeAll
	}
	args, _ := json.Marshal(map[string]any{"query": query, "scope": scope, "limit": 5}) // strings and a number
	return s.run(ctx, recall.ToolRecall, args)
}

// recall puts the hits into the context, where the user sees them too.
func (s *session) recall(ctx context.Context, in invocation) (string, error) {
	hits, err := s.search(ctx, in)
	if err == nil {
		in.Message = &message{CustomType: hintType, Content: text.Printable(hits), Display: true}
	}
	return "", err
}

// query reads "[--all] [words]". Without words it is the user's last prompt.
func (s *session) query(ctx context.Context, args string) (query string, all bool, err error) {
	if flag, rest := firstWord(args); flag == "--all" {
		all, args = true, rest
	}
	if args != "" {
		return args, all, nil
	}
	for n := s.mirror.leaf; n != nil; n = n.parent {
		if n.human {
			prompt, err := s.engine.Messages(ctx, s.Key(), n.at, n.at)
			if err != nil {
				return "", false, err
			}
			return text.Head(prompt[0].Text(), 1000), all, nil
		}
	}
	return "", false, errors.New("give some words to look for")
}
