package compact

import (
	"encoding/json"
	"slices"

	"github.com/recap/recap/transcript"
)

// An Edit puts a short text in the place of one part of a message. It changes
// the view only: the archive keeps the original.
type Edit struct {
	ID   transcript.ID `json:"id"`
	Part int           `json:"part"` // an index into the original's parts
	Text string        `json:"text"`
}

// Edits holds the edits in force, by message. Of two for one part, the later wins.
type Edits map[transcript.ID][]Edit

// Add puts edits in force.
func (e Edits) Add(edits ...Edit) {
	for _, edit := range edits {
		e[edit.ID] = append(e[edit.ID], edit)
	}
}

// Apply returns an original message as the view shows it. Calls and results
// keep their pairing, and reasoning, which may be signed, goes whole.
func (e Edits) Apply(m transcript.Message) transcript.Message {
	if len(e[m.ID]) == 0 {
		return m
	}
	parts := make([]transcript.Part, 0, len(m.Parts))
	into := -1 // the part that takes in further text
	for i, original := range m.Parts {
		p, edited := e.part(m.ID, i, original)
		switch {
		case edited && original.Kind == transcript.KindReasoning:
			continue
		case p.Kind == transcript.KindText && into >= 0 && (edited || m.Role == transcript.RoleUser):
			// Not every provider takes text beside a result, and a second text of
			// a user's message would be decoded as another message of theirs.
			parts[into].Text += "\n" + p.Text
			continue
		case p.Kind == transcript.KindResult, p.Kind == transcript.KindText && m.Role == transcript.RoleUser:
			into = len(parts)
		}
		parts = append(parts, p)
	}
	m.Parts, m.Native = parts, nil
	return m
}

// part returns the i'th part of a message as it stands, given its original.
func (e Edits) part(id transcript.ID, i int, p transcript.Part) (_ transcript.Part, edited bool) {
	for _, edit := range slices.Backward(e[id]) {
		if edit.Part == i {
			return replace(p, edit.Text), true
		}
	}
	return p, false
}

func replace(p transcript.Part, text string) transcript.Part {
	switch p.Kind {
	case transcript.KindText, transcript.KindResult, transcript.KindShell:
		p.Text = text
	case transcript.KindCall:
		args, _ := json.Marshal(map[string]string{"omitted": text}) // strings always encode
		p.Args = string(args)
	default:
		p = transcript.Part{Kind: transcript.KindText, Text: text}
	}
	return p
}

// A piece is one part of a message that an edit could shorten.
type piece struct {
	id       transcript.ID
	index    int
	original *transcript.Part
	weight   Weight // as it stands
	edited   bool
}

func (e Edits) piece(m *transcript.Message, i int) piece {
	p, edited := e.part(m.ID, i, m.Parts[i])
	return piece{id: m.ID, index: i, original: &m.Parts[i], weight: weighPart(p), edited: edited}
}

// edit returns the edit that puts text in the piece's place, and what it saves.
func (p piece) edit(text string) (Edit, Weight) {
	return Edit{p.id, p.index, text}, p.weight.Minus(weighPart(replace(*p.original, text)))
}

func weighPart(p transcript.Part) Weight {
	return Weigh(transcript.Message{Parts: []transcript.Part{p}})
}
