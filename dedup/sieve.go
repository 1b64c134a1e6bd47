package dedup

import (
	"slices"
	"strings"
)

// An Excerpt is the start of a message, or any part that its repeats would have
// too. Comparing excerpts first saves reading most messages. It is not safe for
// concurrent use.
type Excerpt struct {
	text   string
	digits uint64
	lead   uint64 // zero until it is needed
}

// NewExcerpt takes about a nanosecond for each byte.
func NewExcerpt(text string) Excerpt { return Excerpt{text: text, digits: digitsOf(text)} }

// MayRepeat reports whether the two have the same digits and begin alike.
func (e *Excerpt) MayRepeat(other *Excerpt) bool {
	return e.digits == other.digits && (e.text == other.text || e.leadHash() == other.leadHash())
}

// digitsOf hashes a text's digits, which no tier lets change.
func digitsOf(text string) (h uint64) {
	if strings.Contains(text, "\x1b[") {
		text = clean(text)
	}
	for i := range len(text) {
		if digit := text[i] - '0'; digit < 10 {
			h = h*31 + uint64(digit) + 1
		}
	}
	return h
}

// leadHash hashes the first words that every tier counts.
func (e *Excerpt) leadHash() uint64 {
	const words, bytes = 3, 96
	if e.lead == 0 {
		var few [32]token
		tokens := ungrammar(simplify(readProse(tokenize(few[:0], clean(e.text[:min(len(e.text), bytes)])))))
		tokens = slices.DeleteFunc(tokens, func(t token) bool { return !t.word && len(t.text) == 1 })
		e.lead = 1
		for _, t := range tokens[:min(len(tokens), words)] {
			e.lead = hashText(e.lead, stem(strings.ToLower(t.text)))
		}
	}
	return e.lead
}

// MayRepeat is false only if no tier would confirm the two as repeats. Among many
// texts it is cheaper than [Cascade.Compare], which also scores near misses.
func (r *Text) MayRepeat(other *Text) bool {
	return r.kind == other.kind && (r.text == other.text || digitsOf(r.text) == digitsOf(other.text) && r.gistHash() == other.gistHash())
}

func (r *Text) gistHash() uint64 {
	if r.gist == 0 {
		r.gist = r.hash(L2)
	}
	return r.gist
}
