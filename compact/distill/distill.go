// Package distill summarises a conversation without calling a model.
//
// It writes the story from the checkpoint: what the user asked and what came of
// it, decisions, the agent's plan, where the work stopped, and the files and
// names that the agent is likely to want again. All of it is quoted or counted,
// never paraphrased, and the same state gives the same bytes however many
// compactions led to it.
package distill

import (
	"context"
	"strings"

	"github.com/recap/recap/checkpoint"
	"github.com/recap/recap/compact"
	"github.com/recap/recap/internal/layout"
)

// Compactor writes the story from the checkpoint. The zero value is ready to use.
type Compactor struct{}

var _ compact.Extractor = Compactor{}

// Extractive implements [compact.Extractor].
func (Compactor) Extractive() {}

// Compact implements [compact.Compactor]. It reads the request's messages only to
// find passages on the focus, or if there is no State.
func (Compactor) Compact(ctx context.Context, req compact.Request) (compact.Result, error) {
	s := req.State
	if s == nil || s.Last == 0 {
		s = new(checkpoint.State)
		s.Fold(nil, req.Messages...)
	}
	focus := newFocus(req.Focus)
	found, err := focus.passages(ctx, req.Messages)
	if err != nil {
		return compact.Result{}, err
	}

	p := &layout.Page{Room: layout.Size(req.Budget)}
	inherited := inheritedSection(p, s)
	requests := requestsSection(p, s, focus, req.Protected)
	decisions := decisionsSection(p, s)
	plan := planSection(p, s)
	passages := p.AddFirst("## On the focus", found)
	progress := progressSection(p, s, req.Protected)
	reads := readsSection(p, &s.Ledger, focus)
	names := focusFirst(focus, s.Names.Ranked(), func(n checkpoint.Name) string { return n.Text })
	signatures := signaturesSection(p, names)

	// What the agent cannot do without comes first. Then room is set aside for
	// names, and each part grows in turn.
	requests.Grow(2, 100)
	progress.Grow(1, 30)
	passages.Grow(layout.All, 25)
	requests.Grow(layout.All, 25)
	plan.Grow(layout.All, 12)
	progress.Grow(layout.All, 12)
	requests.Grow(essentialRequests, 50)

	whole, protected := p.Room, layout.SizeOf(req.Protected)
	if len(names) > 0 {
		p.Room = whole.Minus(whole.Plus(protected).Share(namesPercent).Min(whole.Minus(p.Used()).Share(75)))
	}
	inherited.Grow(layout.All, 25)
	requests.Grow(essentialRequests, 65)
	progress.Grow(layout.All, 25)
	decisions.Grow(3, 12)
	reads.Grow(layout.All, 12)
	signatures.Grow(layout.All, 20)
	plan.Grow(layout.All, 30)
	requests.Grow(layout.All, 55)
	progress.Grow(layout.All, 35)
	decisions.Grow(layout.All, 20)
	for _, section := range [...]*layout.Section{requests, progress, inherited, signatures, reads} {
		section.Grow(layout.All, 100)
	}

	// The quarter is of the summary as it turns out, not of its budget.
	p.Room = whole
	p.Room.Runes = min(whole.Runes, p.Used().Runes+(p.Used().Runes+protected.Runes)*namesPercent/(100-namesPercent))
	namesSection(p, names, req.Protected+p.String()).Grow(layout.All, 100)

	story := strings.TrimSpace(p.String())
	if story == "" {
		story = "Nothing more to tell."
	}
	return compact.Result{Text: req.Budget.Clip(story), Path: "distill"}, ctx.Err()
}
