package sidecar

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/recap/recap/dedup"
	"github.com/recap/recap/internal/text"
	"github.com/recap/recap/recall"
)

func (s *session) related(ctx context.Context, in invocation) (string, error) {
	query, all, err := s.query(ctx, in.args)
	if err != nil {
		return "", err
	}
	found, err := s.Related(ctx, query, all)
	if len(found) == 0 {
		return "No other checkpoint says anything about that.", err
	}
	var lines []string
	for _, r := range found {
		lines = append(lines, r.String())
	}
	return strings.Join(lines, "\n"), err
}

func (s *session) dedup(ctx context.Context, in invocation) (string, error) {
	var err error
	switch action, id := firstWord(in.args); action {
	case "":
	case "sweep":
		_, err = s.engine.Sweep(ctx, s.Key())
	case "reset":
		err = s.engine.RestoreTiers(ctx)
	case "wrong":
		var ref recall.Ref
		if ref, err = recall.ParseRef(id); err == nil {
			err = s.engine.NotDuplicate(ctx, s.Key(), ref.ID)
		}
	default:
		err = errors.New("want sweep, wrong #id or reset")
	}
	if err != nil {
		return "", err
	}
	report, err := s.duplicates(ctx)
	rows := []string{"tier\tmode\tfolds in the store\treported wrong"}
	for _, t := range report.Tiers {
		rows = append(rows, fmt.Sprintf("%s\t%s\t%d\t%.1f%% %s", t.Tier, t.Mode, t.Folds, 100*t.FalsePositives, t.Reason))
	}
	return fmt.Sprintf("%d of %s repeat a later one. A search shows each group once; nothing is deleted.\n%s",
		report.Folded, text.Plural(report.Messages, "message"), table(rows...)), err
}

// duplicates also renews the widget's rate.
func (s *session) duplicates(ctx context.Context) (dedup.Report, error) {
	report, err := s.engine.Duplicates(ctx, s.Key())
	if err == nil {
		s.dedupRate.Store(new(report.Rate()))
	}
	return report, err
}
