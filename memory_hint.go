package recap

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/recap/recap/compact"
	"github.com/recap/recap/internal/thread"
	"github.com/recap/recap/memory"
	"github.com/recap/recap/store"
)

// memoryRef begins the name by which a note refers to a memory.
const memoryRef = "memory "

func (e *Engine) memoryHint(ctx context.Context, p *prompt) (note thread.Note, _ error) {
	if err := e.reviewIfDue(ctx, p); err != nil || e.options.Memory.NoHints {
		return note, err
	}
	var given []int
	for ref, inView := range p.given {
		if number, ok := strings.CutPrefix(ref, memoryRef); ok && inView {
			id, _ := strconv.Atoi(number)
			given = append(given, id)
		}
	}
	found, err := e.memory.Note(ctx, p.info.Project, memory.Prompt{
		Session: p.info.ID, Text: p.message.Text(), View: p.view.Messages, Given: given, Fits: p.budget.Fits,
	}, e.options.Memory.Limits)
	note.Text = found.Text
	for _, id := range found.IDs {
		note.Refs = append(note.Refs, memoryRef+strconv.Itoa(id))
	}
	return note, err
}

// reviewIfDue reviews the whole project, since another session may have ended
// between two reviews.
func (e *Engine) reviewIfDue(ctx context.Context, p *prompt) error {
	o := &e.options.Memory
	if o.NoReview {
		return nil
	}
	share := [...]int{compact.BandLow: 10, compact.BandMedium: 7, compact.BandHigh: 5, compact.BandUltra: 3, compact.BandMega: 2}[p.band]
	if !p.resumed {
		if due, err := e.memory.Due(ctx, p.info, p.view.Tail, max(1, o.Interval*share/10)); !due || err != nil {
			return err
		}
	}
	added, err := e.memory.Review(ctx, p.info.Project)
	e.memoryEvent(p.info.Key, "found", added)
	if c := e.memory.consulting; c != nil {
		c.add(p.info.Key)
	}
	return err
}

// eraseNotes takes memories out of the stored notes that gave them to sessions.
func (e *Engine) eraseNotes(tx store.Tx, project string, gone []memory.Memory) error {
	if len(gone) == 0 {
		return nil
	}
	sessions, err := e.archive.Sessions(tx, project)
	if err != nil {
		return err
	}
	for _, info := range sessions {
		marks, err := e.archive.Marks(tx, info, 0)
		if err != nil {
			return err
		}
		for _, mark := range marks {
			var note thread.Note
			if json.Unmarshal(mark.Data, &note) != nil || !erase(&note, gone) {
				continue // a mark of another kind, or a note of other things
			}
			if mark.Data, err = json.Marshal(note); err != nil {
				return err
			}
			if err := e.archive.ReplaceMark(tx, info, mark); err != nil {
				return err
			}
		}
	}
	return nil
}

func erase(note *thread.Note, gone []memory.Memory) (erased bool) {
	for _, m := range gone {
		if i := slices.Index(note.Refs, memoryRef+strconv.Itoa(m.ID)); i >= 0 {
			note.Text, note.Refs, erased = memory.Erase(note.Text, i), slices.Delete(note.Refs, i, i+1), true
		}
	}
	return erased
}
