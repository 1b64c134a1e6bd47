package thread

import (
	"context"
	"slices"

	"github.com/recap/recap/compact"
	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

// A View is what the model would be sent now. It is valid until the Thread
// changes, except for Messages, whose elements are never written again.
type View struct {
	Messages   []transcript.Message
	Lead       int              // how many of them are system text
	Start      int              // where the messages after the summary begin
	Compaction store.Compaction // the one in force, or the zero value

	// Tail holds the originals of the messages from Start on, and Edits what
	// stands in the place of their pruned parts.
	Tail  []transcript.Message
	Edits compact.Edits

	// Changed was the last message when the view last changed other than by growing.
	Changed transcript.ID

	// Decided says that a note or pruning was added with no message since, so
	// that this request has been prepared before.
	Decided bool

	slots []slot
}

// A slot describes one message of a view.
type slot struct {
	total  compact.Weight // of the view up to and with this message
	covers transcript.ID  // the last original that the view up to here stands for
}

// Weight returns the estimated weight of the first n messages.
func (v View) Weight(n int) compact.Weight {
	if n == 0 {
		return compact.Weight{}
	}
	return v.slots[n-1].total
}

// Total returns the estimated weight of the view.
func (v View) Total() compact.Weight { return v.Weight(len(v.Messages)) }

// Covers returns the last original that the first n messages stand for.
func (v View) Covers(n int) transcript.ID {
	if n == 0 {
		return 0
	}
	return v.slots[n-1].covers
}

// End returns the last original that the view stands for. It is before the
// head if the history ends in replies that cannot be sent.
func (v View) End() transcript.ID { return v.Covers(len(v.Messages)) }

// Through returns how many messages stand for the originals up to id.
func (v View) Through(id transcript.ID) int {
	n, _ := slices.BinarySearchFunc(v.slots, id+1, func(s slot, id transcript.ID) int { return int(s.covers - id) })
	return max(n, v.Start)
}

// Whole returns the last original up to id after which no call awaits a result.
func (v View) Whole(id transcript.ID) transcript.ID {
	n := v.Through(id)
	open := n < len(v.Messages) && v.Messages[n].Role == transcript.RoleTool
	if n == len(v.Messages) { // the results that Repair made up may yet arrive
		for i := n - 1; i >= v.Start && v.Messages[i].Role == transcript.RoleTool; i-- {
			open = open || v.Messages[i].ID == 0
		}
	}
	if !open {
		return id
	}
	for n--; v.Messages[n].Role == transcript.RoleTool; {
		n--
	}
	return v.Covers(n)
}

// Since returns the originals that arrived after id and are not summarised.
func (v View) Since(id transcript.ID) []transcript.Message { return After(v.Tail, id) }

// A view is built round by round, a round being a reply and all that answers
// it. Only the last round can change, so a turn costs nothing for the others.
type view struct {
	messages    []transcript.Message
	slots       []slot
	lead, start int

	open      int           // where the last round begins in messages
	openTail  int           // and in the tail
	openID    transcript.ID // its first id
	rendered  int           // how much of the tail is in messages; -1 if the last round changed
	addressed bool          // the rounds before the last hold a user's message

	notes    []Note // in order of place
	edits    compact.Edits
	unsigned []span        // where reasoning was signed against a prefix that has since changed
	changed  transcript.ID // the end of the last of them
	reshaped transcript.ID // where the last note or pruning was added
	unsaved  []madeStep
}

func (v *view) invalidate(spans ...span) {
	v.unsigned = append(v.unsigned, spans...)
	for _, s := range spans {
		v.changed = max(v.changed, s.last)
	}
}

// A span is the messages from first to last.
type span struct{ first, last transcript.ID }

func (v *view) end() transcript.ID { return View{Messages: v.messages, slots: v.slots}.End() }

func (v *view) decided() bool {
	for i := range slices.Backward(v.messages) {
		if id := v.messages[i].ID; id != 0 {
			return v.reshaped >= id
		}
	}
	return false
}

// reopen notes a change at a message, and reports whether that is in the last round.
func (v *view) reopen(id transcript.ID) bool {
	v.rendered = -1
	return id >= v.openID
}

// View returns the current view.
func (t *Thread) View(ctx context.Context) (View, error) {
	if t.stale {
		if err := t.refill(ctx); err != nil {
			return View{}, err
		}
	}
	v := &t.view
	if v.rendered != len(t.tail) {
		t.render()
	}
	return View{
		Messages: slices.Clip(v.messages), Lead: v.lead, Start: v.start, Compaction: t.active,
		Tail: slices.Clip(t.tail), Edits: v.edits, Changed: v.changed, Decided: v.decided(), slots: v.slots,
	}, nil
}

// Seal is called on the current view before it is sent. It stores what is
// needed to send the same again and to know it when a host passes it back.
func (t *Thread) Seal(ctx context.Context) error {
	v := &t.view
	if n := len(v.messages); n > v.start {
		// Repair closes a list that ends in a reply, but would not once more follows.
		if last := v.messages[n-1]; last.ID == 0 && last.Role == transcript.RoleUser && !v.hasNote(last.Text()) {
			if err := t.AddNote(ctx, Note{Text: last.Text(), Origin: last.Origin}); err != nil {
				return err
			}
			if _, err := t.View(ctx); err != nil {
				return err
			}
		}
	}
	if len(v.unsaved) == 0 {
		return nil
	}
	if err := t.Mark(ctx, kindSteps, 0, v.unsaved); err != nil {
		return err
	}
	v.unsaved = nil
	return nil
}

// hasNote reports whether the last message, which has the given text, is a note.
func (v *view) hasNote(text string) bool {
	n, before := len(v.notes), View{slots: v.slots}.Covers(len(v.messages)-1)
	return n > 0 && v.notes[n-1].Text == text && v.notes[n-1].at >= before
}

// newView returns a view of the system text and the summary, ready for the tail.
func (t *Thread) newView() view {
	v := view{rendered: -1, edits: compact.Edits{}}
	v.invalidate(t.amended...)
	for _, s := range t.journal.unsigned {
		if t.reach(s.first-1) != 0 {
			v.invalidate(s)
		}
	}
	for _, m := range transcript.RepairTail(t.system) {
		v.push(m, t.tree.lead())
	}
	v.lead = len(v.messages)
	if t.active.Summary != "" {
		summary := transcript.User(t.active.Summary)
		summary.Origin = transcript.OriginSummary
		v.push(summary, t.place(&v, summary, t.tree.lead(), t.active.Through))
		v.invalidate(span{0, t.active.At})
		v.addressed = true
	}
	v.start, v.open = len(v.messages), len(v.messages)
	for _, note := range t.journal.notes {
		t.addNote(&v, note)
	}
	for _, p := range t.journal.prunes {
		t.addPrune(&v, p)
	}
	return v
}

func (t *Thread) addNote(v *view, note Note) {
	if note.Compaction == t.active.Seq && t.holds(note.at) {
		v.notes = slices.Insert(v.notes, v.notesBefore(note.at+1), note)
		v.reshaped = max(v.reshaped, note.at)
	}
}

func (v *view) notesBefore(id transcript.ID) int {
	n, _ := slices.BinarySearchFunc(v.notes, id, func(n Note, id transcript.ID) int { return int(n.at - id) })
	return n
}

func (t *Thread) addPrune(v *view, p prune) {
	if v.edits == nil || p.at <= t.active.Through || t.reach(p.at) == 0 {
		return
	}
	v.edits.Add(p.edits...)
	v.invalidate(p.span())
	v.reshaped = max(v.reshaped, p.at)
}

// amendments returns the spans from each edited message to its edit.
func amendments(messages []transcript.Message) []span {
	var spans []span
	for i := range messages {
		if edit := &messages[i]; edit.Role == transcript.RoleEdit {
			s := span{edit.ID, edit.ID}
			for j := i - 1; j >= 0; j-- {
				if messages[j].Alias == edit.Target {
					s.first = messages[j].ID
					break
				}
			}
			spans = append(spans, s)
		}
	}
	return spans
}
