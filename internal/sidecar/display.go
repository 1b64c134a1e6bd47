package sidecar

import (
	"context"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/recap/recap"
	"github.com/recap/recap/compact"
	"github.com/recap/recap/internal/text"
)

// widget returns the lines above pi's editor.
func (s *session) widget(ctx context.Context) ([]string, error) {
	if s.config.NoWidget {
		return []string{}, nil
	}
	status, err := s.Status(ctx, s.limits())
	fields := []string{
		"recap " + release(s.server.Version),
		status.Decision.Band().String(),
		s.trigger(status),
		text.Tokens(status.Tokens) + "/" + text.Tokens(status.Window),
		text.Plural(s.mirror.leaf.checkpoints(), "checkpoint"),
		text.Tokens(status.TokensSaved) + " saved",
		fmt.Sprint("turn ", status.Turns),
	}
	if rate := s.dedupRate.Load(); rate != nil {
		fields = append(fields, fmt.Sprintf("dedup %.0f%%", 100**rate))
	}
	return []string{strings.Join(fields, " · ")}, err
}

// release shortens the version of a build between releases to its commit.
func release(version string) string {
	version, _, _ = strings.Cut(version, "+")
	if parts := strings.Split(version, "-"); len(parts) > 2 {
		return text.Head(parts[len(parts)-1], 7)
	}
	return strings.Trim(version, "()")
}

// trigger names the state of automatic compaction.
func (s *session) trigger(status recap.Status) string {
	switch d := status.Decision; {
	case s.config.ManualOnly:
		return "manual"
	case !status.Auto:
		return "off"
	case d.Compact:
		return "● ready"
	case d.Band() >= compact.BandHigh:
		return "◐ armed"
	}
	return "○ idle"
}

// table aligns rows whose cells are divided by tabs.
func table(rows ...string) string {
	var b strings.Builder
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	fmt.Fprint(w, strings.Join(rows, "\n"))
	_ = w.Flush() // into memory
	return b.String()
}

func (e *effects) inform(s string) { e.notify("info", s) }
func (e *effects) warn(s string)   { e.notify("warning", s) }

// notify shows a text, which may be archived output and must not drive the terminal.
func (e *effects) notify(level, s string) {
	e.Notices = append(e.Notices, notice{level, text.Printable(s)})
}
