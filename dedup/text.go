package dedup

import (
	"slices"
	"strings"

	"github.com/recap/recap/transcript"
)

// A Text is a message prepared for comparison. It does its work on demand and
// keeps the results, so it is not safe for concurrent use.
type Text struct {
	text string
	// kind is what two messages must share besides their text: who speaks, and how
	// their calls ended. It is empty for a message that is never a repeat.
	kind string
	// literal is set for calls and their results, in which every word counts.
	literal bool

	views    [3][]token
	shingled []uint64
	gist     uint64
}

// Read prepares a message.
func Read(m transcript.Message) *Text {
	r := &Text{text: clean(transcript.Render(m)), kind: string(m.Role) + "/" + string(m.Origin)}
	for _, p := range m.Parts {
		switch p.Kind {
		case transcript.KindImage:
			return &Text{}
		case transcript.KindCall, transcript.KindResult, transcript.KindShell:
			r.literal = true
			r.kind += "/" + string(p.Outcome)
		}
	}
	if strings.TrimSpace(r.text) == "" || m.Role == transcript.RoleEdit {
		return &Text{}
	}
	return r
}

// tokens returns the text less what the tier overlooks.
func (r *Text) tokens(tier Tier) []token {
	if r.views[0] == nil {
		r.views[0] = tokenize(make([]token, 0, len(r.text)/3+1), r.text)
		if !r.literal {
			r.views[0] = readProse(r.views[0])
		}
	}
	if r.literal || tier == L0 {
		return r.views[0]
	}
	if r.views[1] == nil {
		r.views[1] = simplify(r.views[0])
	}
	if tier == L1 {
		return r.views[1]
	}
	if r.views[2] == nil {
		r.views[2] = ungrammar(slices.Clone(r.views[1]))
	}
	return r.views[2]
}

func (r *Text) shingles() []uint64 {
	if r.shingled == nil {
		r.shingled = shingleSet(r.text)
	}
	return r.shingled
}

// hash is equal for texts that L0 could confirm as repeats.
func (r *Text) hash() uint64 {
	h := hashText(0, r.kind)
	for _, t := range r.tokens(L0) {
		if !r.literal {
			t.text = strings.ToLower(t.text)
		}
		h = hashText(h, t.text)
	}
	return h
}
