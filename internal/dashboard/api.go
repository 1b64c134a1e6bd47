package dashboard

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/recap/recap"
	"github.com/recap/recap/internal/redact"
	"github.com/recap/recap/internal/text"
	"github.com/recap/recap/recall"
	"github.com/recap/recap/transcript"
)

const (
	pageMessages = 40
	messageRunes = 4000
)

type api struct {
	engine    *recap.Engine
	timelines timelines
}

func (a *api) register(mux *http.ServeMux) {
	mux.Handle("GET /api/overview", endpoint(a.overview))
	mux.Handle("GET /api/session", endpoint(a.session))
	mux.Handle("GET /api/originals", endpoint(a.originals))
	mux.Handle("GET /api/search", endpoint(a.search))
}

func endpoint[T any](answer func(context.Context, url.Values) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		value, err := answer(r.Context(), r.URL.Query())
		switch {
		case errors.Is(err, recap.ErrNotFound):
			http.Error(w, err.Error(), http.StatusNotFound)
		case err != nil:
			http.Error(w, redact.String(err.Error()), http.StatusUnprocessableEntity)
		default:
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(value) // fails only if the browser has gone
		}
	}
}

func keyOf(q url.Values) recap.Key { return recap.Key{Project: q.Get("project"), ID: q.Get("session")} }

func number(q url.Values, name string) int {
	n, _ := strconv.Atoi(q.Get(name)) // zero stands for the default
	return n
}

type checkpoint struct {
	Number  int           `json:"number"`
	Time    time.Time     `json:"time"`
	Reason  string        `json:"reason"`
	Path    string        `json:"path"`
	After   transcript.ID `json:"after"` // where the checkpoint before it ended
	Through transcript.ID `json:"through"`
	Summary string        `json:"summary,omitempty"` // of the chosen one only
}

type sessionPage struct {
	recap.Timeline
	Checkpoints []checkpoint `json:"checkpoints"`
}

func (a *api) session(ctx context.Context, q url.Values) (p sessionPage, err error) {
	if p.Timeline, err = a.engine.Timeline(ctx, keyOf(q)); err != nil {
		return p, err
	}
	compactions, err := a.engine.Compactions(ctx, keyOf(q))
	chosen := number(q, "checkpoint")
	if chosen < 1 || chosen > len(compactions) {
		chosen = len(compactions)
	}
	var after transcript.ID
	for _, c := range compactions {
		if after >= c.Through {
			after = 0
		}
		shown := checkpoint{Number: c.Seq, Time: c.Time, Reason: c.Reason, Path: c.Path, After: after, Through: c.Through}
		if c.Seq == chosen {
			shown.Summary = redact.String(c.Summary) // an adopted one may hold secrets
		}
		p.Checkpoints, after = append(p.Checkpoints, shown), c.Through
	}
	return p, err
}

type original struct {
	ID     transcript.ID     `json:"id"`
	Parent transcript.ID     `json:"parent"`
	Role   transcript.Role   `json:"role"`
	Origin transcript.Origin `json:"origin"`
	Time   time.Time         `json:"time,omitzero"`
	Text   string            `json:"text"`
}

// originals returns a message and those before it on its branch, oldest first.
func (a *api) originals(ctx context.Context, q url.Values) (page []original, _ error) {
	through := transcript.ID(number(q, "through"))
	from := min(through, max(through-pageMessages, transcript.ID(number(q, "after")), 0)+1)
	messages, err := a.engine.Messages(ctx, keyOf(q), from, through)
	for _, m := range slices.Backward(messages) {
		if len(page) == 0 || m.ID == page[len(page)-1].Parent {
			shown := text.ClipMiddle(redact.String(transcript.Render(m)), messageRunes)
			page = append(page, original{m.ID, m.Parent, m.Role, m.Origin, m.Time, shown})
		}
	}
	slices.Reverse(page)
	return page, err
}

func (a *api) search(ctx context.Context, q url.Values) (recall.Results, error) {
	query := recall.Query{Text: q.Get("q"), Scope: recall.ScopeAll, Limit: 20}
	if q.Has("project") {
		query.Scope = recall.ScopeProject
	}
	return a.engine.Search(ctx, recap.Key{Project: q.Get("project")}, query)
}
