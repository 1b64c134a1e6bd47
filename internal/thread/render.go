package thread

import (
	"math"
	"slices"

	"github.com/recap/recap/compact"
	"github.com/recap/recap/transcript"
)

// render extends the view to the end of the tail.
func (t *Thread) render() {
	v := &t.view
	for i := v.openTail + 1; i < len(t.tail); i++ {
		if t.tail[i].Role == transcript.RoleAssistant && t.tail[i-1].Role != transcript.RoleAssistant {
			t.renderRound(t.tail[v.openTail:i], t.tail[i].ID)
			v.addressed = v.addressed || slices.ContainsFunc(v.messages[v.open:], isUser)
			v.open, v.openTail, v.openID = len(v.messages), i, t.tail[i].ID
		}
	}
	t.renderRound(t.tail[v.openTail:], t.branch.Head()+1)
	v.rendered = len(t.tail)
}

func isUser(m transcript.Message) bool { return m.Role == transcript.RoleUser }

// renderRound replaces the view's last round. next is the id after the round.
func (t *Thread) renderRound(originals []transcript.Message, next transcript.ID) {
	v := &t.view
	round := slices.DeleteFunc(v.dress(originals, next), t.isAdopted)
	if v.addressed {
		round = transcript.RepairTail(round)
	} else {
		round = transcript.Repair(slices.Concat(v.messages[:v.lead], round))[v.lead:]
	}

	// Earlier callers may still hold the slice, so it is only ever appended to.
	kept := v.open
	for kept < len(v.messages) && kept-v.open < len(round) && sameContent(v.messages[kept], round[kept-v.open]) {
		kept++
	}
	if kept < len(v.messages) {
		v.messages, v.slots = slices.Clone(v.messages[:kept]), v.slots[:kept]
	}
	for i := kept - v.open; i < len(round); i++ {
		v.push(round[i], t.covers(round[i:], originals, next))
	}
}

// dress returns a round as it should be shown: pruned, with its notes, and
// without reasoning that a provider would now refuse.
func (v *view) dress(originals []transcript.Message, next transcript.ID) []transcript.Message {
	notes := v.notes[v.notesBefore(v.openID):v.notesBefore(next)]
	round := make([]transcript.Message, 0, len(originals)+len(notes))
	addNotesBefore := func(id transcript.ID) {
		for ; len(notes) > 0 && notes[0].at < id; notes = notes[1:] {
			m := transcript.User(notes[0].Text)
			m.Origin = notes[0].Origin
			round = append(round, m)
		}
	}
	for _, m := range originals {
		addNotesBefore(m.ID)
		m = v.edits.Apply(m)
		if slices.ContainsFunc(m.Parts, isSigned) && slices.ContainsFunc(v.unsigned, func(s span) bool { return s.first <= m.ID && m.ID <= s.last }) {
			m = transcript.WithoutReasoning(m)
		}
		round = append(round, m)
	}
	addNotesBefore(next)
	return round
}

func isSigned(p transcript.Part) bool { return p.Kind == transcript.KindReasoning && p.Opaque != "" }

// covers returns the last original that the view stands for with the first of
// rest, the messages that remain of a round.
func (t *Thread) covers(rest, originals []transcript.Message, next transcript.ID) transcript.ID {
	v, m := &t.view, &rest[0]
	from := max(v.end(), t.tree.lead())
	i, ok := find(originals, m.ID)
	_, amended := t.branch.Edits[m.ID]
	if ok && !amended && m.Parent == from && sameContent(*m, originals[i]) {
		return m.ID
	}

	// It also stands for whatever was merged or dropped before the next one shown.
	shown := transcript.ID(math.MaxInt)
	for j := range rest[1:] {
		if id := rest[j+1].ID; id != 0 {
			shown = min(shown, id)
		}
	}
	covers := max(from, m.ID)
	if skipped := t.between(covers, min(shown, next)-1); len(skipped) > 0 {
		covers = skipped[len(skipped)-1]
	}
	return t.place(v, *m, from, covers)
}

// place makes m lead from one original to another, unless it already leads
// somewhere on the branch, and returns where it leads.
func (t *Thread) place(v *view, m transcript.Message, from, to transcript.ID) transcript.ID {
	digest := m.Digest()
	if known, ok := t.tree.follow(step{from, digest}); ok && known >= m.ID && t.branch.Contains(known) {
		return known
	}
	s := madeStep{From: from, To: to, Content: digest[:]}
	if m.ID == 0 {
		s.Origin = m.Origin
	}
	v.unsaved = append(v.unsaved, s)
	return to
}

func (v *view) push(m transcript.Message, covers transcript.ID) {
	s := slot{compact.Weigh(m), covers}
	if n := len(v.slots); n > 0 {
		s.total = s.total.Plus(v.slots[n-1].total)
	}
	v.messages, v.slots = append(v.messages, m), append(v.slots, s)
}
