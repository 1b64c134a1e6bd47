package sidecar

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/recap/recap/compact"
	"github.com/recap/recap/internal/text"
	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

// pageRunes is how much of the originals one command shows or restores.
const pageRunes = 16_000

// checkpoints returns the compactions of pi's branch, oldest first. Each is From
// where the one before ended.
func (s *session) checkpoints(ctx context.Context) ([]store.Compaction, error) {
	stored, err := s.engine.Compactions(ctx, s.Key())
	var found []store.Compaction
	for n := s.mirror.leaf; n.summary != nil; n = n.summary.entry.parent {
		c := store.Compaction{Summary: n.summary.text, Through: n.summary.through()}
		made := func(o store.Compaction) bool { return o.Path != "" && o.Through == c.Through && o.Summary == c.Summary }
		if i := slices.IndexFunc(stored, made); i >= 0 {
			c = stored[i]
		}
		found = append(found, c)
	}
	slices.Reverse(found)
	var through transcript.ID
	for i := range found {
		found[i].From, through = min(through+1, found[i].Through), found[i].Through
	}
	return found, err
}

// checkpoint finds one by its number in the history. The default is the latest.
func (s *session) checkpoint(ctx context.Context, name string) (store.Compaction, error) {
	all, err := s.checkpoints(ctx)
	if err != nil {
		return store.Compaction{}, err
	}
	n, _ := strconv.Atoi(name)
	if name == "" || name == "recent" {
		n = len(all)
	}
	if n < 1 || n > len(all) {
		return store.Compaction{}, fmt.Errorf("no such checkpoint; this branch has %d", len(all))
	}
	return all[n-1], nil
}

func (s *session) history(ctx context.Context, _ invocation) (string, error) {
	all, err := s.checkpoints(ctx)
	if len(all) == 0 {
		return "This branch has no checkpoint yet.", err
	}
	rows := []string{"\tmessages\treason\tcompactor\ttokens\ttime"}
	for i, c := range all {
		row := fmt.Sprintf("%d\t%v-%v\t", i+1, c.From, c.Through)
		if c.Path == "" {
			row += "adopted\t\t\t"
		} else {
			row += fmt.Sprintf("%s\t%s\t%s → %s\t%s", c.Reason, c.Path, text.Tokens(c.TokensBefore), text.Tokens(c.TokensAfter), c.Time.Local().Format(time.DateTime))
		}
		rows = append(rows, row)
	}
	return table(rows...), err
}

func (s *session) summary(ctx context.Context, in invocation) (string, error) {
	c, err := s.checkpoint(ctx, in.args)
	return c.Summary, err
}

func (s *session) view(ctx context.Context, in invocation) (string, error) {
	page, rest, err := s.originals(ctx, in.args, compact.Budget{Runes: pageRunes, Tokens: pageRunes})
	if rest != "" {
		page += "\nMore: /recap view " + rest
	}
	return page, err
}

// restore takes at most half of the room before the threshold, so that it does
// not bring on the next compaction.
func (s *session) restore(ctx context.Context, in invocation) (string, error) {
	status, err := s.Status(ctx, s.limits())
	if err != nil {
		return "", err
	}
	room := (status.Decision.Threshold - status.Tokens) / 2
	if room < 200 {
		return "", errors.New("the context is too full; compact it first")
	}
	page, rest, err := s.originals(ctx, in.args, compact.Budget{Runes: 4 * pageRunes, Tokens: room})
	if err != nil {
		return "", err
	}
	in.Message = &message{CustomType: "recap-restore", Content: "The user restored these earlier messages. They are history, not new requests.\n\n" + page}
	if rest != "" {
		return "Restored as much as fits. The rest: /recap restore " + rest, nil
	}
	return "Restored. The agent sees the messages with your next prompt.", nil
}

// originals quotes the branch's messages that a checkpoint or a range of ids
// names, as far as the budget goes, and returns the range of the rest.
func (s *session) originals(ctx context.Context, which string, budget compact.Budget) (page, rest string, err error) {
	from, through, err := s.span(ctx, which)
	if err != nil {
		return "", "", err
	}
	messages, err := s.branchFrom(ctx, from)
	for _, m := range messages {
		if m.ID > through {
			break
		}
		if m.Role == transcript.RoleSystem {
			continue
		}
		quoted := fmt.Sprintf("%v %s\n> %s\n", m.ID, m.Role, strings.ReplaceAll(transcript.Render(m), "\n", "\n> "))
		if !budget.Fits(quoted) {
			if page != "" {
				return page, fmt.Sprintf("%v-%v", m.ID, through), nil
			}
			quoted = budget.Clip(quoted) + "\n"
		}
		page, budget = page+quoted, budget.Less(quoted)
	}
	if err == nil && page == "" {
		err = fmt.Errorf("this branch has no message from %v to %v", from, through)
	}
	return page, "", err
}

func (s *session) span(ctx context.Context, which string) (from, through transcript.ID, err error) {
	if !strings.HasPrefix(which, "#") {
		c, err := s.checkpoint(ctx, which)
		return c.From, c.Through, err
	}
	return text.Range[transcript.ID](which)
}

// branchFrom returns the branch from the given message on, with pi's edits applied.
func (s *session) branchFrom(ctx context.Context, from transcript.ID) (branch []transcript.Message, err error) {
	nodes := s.mirror.entries(max(from, 1) - 1)
	if len(nodes) == 0 {
		return nil, nil
	}
	first := nodes[0].at
	messages, err := s.engine.Messages(ctx, s.Key(), first, s.mirror.head)
	if err != nil {
		return nil, err
	}
	for _, n := range nodes {
		m := messages[n.at-first]
		m.Alias = n.id
		branch = append(branch, m)
	}
	return transcript.ApplyEdits(branch), nil
}
