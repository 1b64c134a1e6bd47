package sidecar

import (
	"context"
	"fmt"
	"strings"
	"text/tabwriter"
	"unicode"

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
		tokens(status.Tokens) + "/" + tokens(status.Window),
		plural(s.mirror.leaf.checkpoints(), "checkpoint"),
		tokens(status.TokensSaved) + " saved",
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

// tokens rounds a count: 950, 9.5k, 95k, 9.5m.
func tokens(n int) string {
	switch {
	case n < 1000:
		return fmt.Sprint(n)
	case n < 9950:
		return fmt.Sprintf("%.1fk", float64(n)/1e3)
	case n < 999_500:
		return fmt.Sprintf("%.0fk", float64(n)/1e3)
	}
	return fmt.Sprintf("%.1fm", float64(n)/1e6)
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// table aligns rows whose cells are divided by tabs.
func table(rows ...string) string {
	var b strings.Builder
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	fmt.Fprint(w, strings.Join(rows, "\n"))
	_ = w.Flush() // into memory
	return b.String()
}

func (e *effects) inform(text string) { e.Notices = append(e.Notices, notice{"info", printable(text)}) }
func (e *effects) warn(text string) {
	e.Notices = append(e.Notices, notice{"warning", printable(text)})
}

// printable removes what would let archived output drive the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}
