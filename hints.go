package recap

import (
	"context"
	"slices"

	"github.com/recap/recap/compact"
	"github.com/recap/recap/internal/thread"
	"github.com/recap/recap/transcript"
)

// A prompt is a person's new message, to which features may add a hint.
type prompt struct {
	place
	session *Session // locked
	message transcript.Message
	view    thread.View
	band    compact.Band

	// given holds the Refs of the notes ever given on this branch, each with
	// whether its note is still in view.
	given map[string]bool

	// resumed says that this is the first prompt since the session was opened or
	// the branch changed.
	resumed bool

	// budget is the most that a hint may take. A longer one is dropped.
	budget compact.Budget
}

// prompts is what a session remembers of the last prompt.
type prompts struct {
	last transcript.ID

	model  string
	models int // how often the model has changed
}

// epochWith returns a number that changes with the thread's epoch and the model.
func (p *prompts) epochWith(epoch int, model string) int {
	if model != p.model {
		if p.model != "" {
			p.models++
		}
		p.model = model
	}
	return epoch + p.models
}

// addHints puts notes at the end of the view, where they stay until the next
// compaction: the features' for a new prompt, and then the advisor's.
func (d *draft) addHints(ctx context.Context, advice string) error {
	for _, m := range slices.Backward(d.v.Tail) {
		if m.Role == transcript.RoleAssistant || m.ID == d.prompts.last {
			break
		}
		if m.Human() {
			if err := d.answer(ctx, m); err != nil {
				return err
			}
			break
		}
	}
	usage := thread.Note{Text: advice, Source: "usage", For: d.v.End()}
	given := func(n thread.Note) bool { // before a restart, which the advisor does not remember
		return n.Source == usage.Source && n.For == usage.For && n.Compaction == d.v.Compaction.Seq
	}
	if advice == "" || len(d.v.Tail) == 0 || slices.ContainsFunc(d.thread.Notes(), given) {
		return nil
	}
	_, err := d.addNote(ctx, usage)
	return err
}

// answer adds each feature's hint for a prompt.
func (d *draft) answer(ctx context.Context, m transcript.Message) error {
	p := &prompt{place: d.placeLocked(), session: d.Session, message: m, band: d.out.Decision.Band(), given: map[string]bool{}}
	p.resumed = !p.branch.Contains(d.prompts.last)
	notes := d.thread.Notes()
	for _, note := range notes {
		p.give(note, note.Compaction == d.v.Compaction.Seq)
	}
	for _, f := range d.engine.features {
		if f.hint == nil || slices.ContainsFunc(notes, func(n thread.Note) bool { return n.For == m.ID && n.Source == f.name }) {
			continue
		}
		p.view, p.budget = d.v, d.hintBudget()
		note, err := f.hint(ctx, p)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			d.fault(f.name + " hint: " + err.Error())
			continue
		}
		note.Source, note.For = f.name, m.ID
		added, err := d.addNote(ctx, note)
		if err != nil {
			return err
		}
		if added {
			p.give(note, true)
		}
	}
	d.prompts.last = m.ID
	return nil
}

func (p *prompt) give(note thread.Note, inView bool) {
	for _, ref := range note.Refs {
		p.given[ref] = inView
	}
}

// hintBudget allows a hint a twentieth of the window, if that much is free.
func (d *draft) hintBudget() compact.Budget {
	room := d.meter.room(d.meter.capacity(), d.v, len(d.v.Messages)).Minus(weighText("."))
	return compact.Budget{Runes: max(0, room.Bytes/5), Tokens: max(0, min(room.Tokens, d.meter.limits.window()/20))}
}

func (d *draft) addNote(ctx context.Context, note thread.Note) (added bool, _ error) {
	if note.Text == "" || !d.hintBudget().Fits(note.Text) {
		return false, nil
	}
	note.Origin = transcript.OriginHint
	if err := d.thread.AddNote(ctx, note); err != nil {
		return false, err
	}
	d.out.Hints = append(d.out.Hints, note.Text)
	d.engine.publish(Event{Kind: EventHinted, Session: d.key, Detail: note.Source})
	return true, d.reload(ctx)
}
