package sidecar

import (
	"context"
	"errors"
	"fmt"

	"github.com/recap/recap/internal/dashboard"
	"github.com/recap/recap/internal/text"
)

// dashboard serves the page from this process, so that it ends with pi's session.
func (s *session) dashboard(ctx context.Context, in invocation) (_ string, err error) {
	switch in.args {
	case "", "start":
		if s.page == nil {
			s.page, err = dashboard.Start(ctx, s.engine, 0)
		}
	case "stop":
		err = s.stopDashboard()
	case "status":
	default:
		err = errors.New("want start, status or stop")
	}
	if s.page == nil {
		return "The dashboard is not running.", err
	}
	return "The dashboard is at " + s.page.URL, err
}

func (s *session) stopDashboard() (err error) {
	if s.page != nil {
		err, s.page = s.page.Close(), nil
	}
	return err
}

func (s *session) drift(ctx context.Context, _ invocation) (string, error) {
	stats, err := s.engine.Stats(ctx)
	rows := []string{"project\tsessions\tcheckpoints\tsaved\tdrift"}
	for _, p := range stats.Projects {
		rows = append(rows, fmt.Sprintf("%s\t%d\t%d\t%s\t%s", p.Project, p.Sessions, p.Checkpoints, text.Tokens(p.TokensSaved), text.Join(p.Drift, ", ")))
	}
	return fmt.Sprintf("%s\nThe store takes %s.", table(rows...), text.Bytes(stats.StoreBytes)), err
}
