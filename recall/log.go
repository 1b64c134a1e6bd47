package recall

import (
	"context"
	"log/slog"
	"time"

	"github.com/recap/recap/internal/redact"
)

// log records how long an operation took and, if tracing is on, its content.
func (h *History) log(ctx context.Context, operation string, began time.Time, query string, hits []Hit) {
	if !h.opts.Logger.Enabled(ctx, slog.LevelDebug) {
		return
	}
	attrs := []slog.Attr{slog.Duration("took", time.Since(began)), slog.Int("hits", len(hits))}
	if h.opts.Trace {
		found := make([]string, len(hits))
		for i, hit := range hits {
			found[i] = Ref{hit.Session, hit.ID}.String() + " " + hit.Snippet
		}
		attrs = append(attrs, slog.String("query", redact.String(query)), slog.Any("found", found))
	}
	h.opts.Logger.LogAttrs(ctx, slog.LevelDebug, "recall "+operation, attrs...)
}
