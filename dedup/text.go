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

// NewText prepares a message for comparison.
func NewText(m transcript.Message) *Text {
	t := &Text{text: clean(transcript.Render(m)), kind: string(m.Role) + "/" + string(m.Origin)}
	for _, p := range m.Parts {
		switch p.Kind {
		case transcript.KindImage:
			return &Text{}
		case transcript.KindCall, transcript.KindResult, transcript.KindShell:
			t.literal = true
			t.kind += "/" + string(p.Outcome)
		}
	}
	if strings.TrimSpace(t.text) == "" || m.Role == transcript.RoleEdit {
		return &Text{}
	}
	return t
}

// tokens returns the text less what the tier overlooks.
func (t *Text) tokens(tier Tier) []token {
	if t.views[0] == nil {
		t.views[0] = tokenize(make([]token, 0, len(t.text)/3+1), t.text)
		if !t.literal {
			t.views[0] = readProse(t.views[0])
		}
	}
	if t.literal || tier == L0 {
		return t.views[0]
	}
	if t.views[1] == nil {
		t.views[1] = simplify(t.views[0])
	}
	if tier == L1 {
		return t.views[1]
	}
	if t.views[2] == nil {
		t.views[2] = ungrammar(slices.Clone(t.views[1]))
	}
	return t.views[2]
}

func (t *Text) shingles() []uint64 {
	if t.shingled == nil {
		t.shingled = shingleSet(t.text)
	}
	return t.shingled
}

// hash is equal for texts that L0 could confirm as repeats.
func (t *Text) hash() uint64 {
	h := hashText(0, t.kind)
	for _, word := range t.tokens(L0) {
		if !t.literal {
			word.text = strings.ToLower(word.text)
		}
		h = hashText(h, word.text)
	}
	return h
}
