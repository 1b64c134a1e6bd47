package dedup

import "strings"

// An Excerpt is the start of a message, or any part that its repeats would have
// too. Comparing excerpts first saves reading most messages. It is not safe for
// concurrent use.
type Excerpt struct {
	text   string
	digits uint64
	lead   uint64 // zero until it is needed
}

// NewExcerpt prepares a text for comparison, in about a nanosecond for each byte.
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

func (e *Excerpt) leadHash() uint64 {
	const words, bytes = 3, 96
	if e.lead == 0 {
		var few [32]token
		e.lead = gistOf(few[:0], clean(e.text[:min(len(e.text), bytes)]), words)
	}
	return e.lead
}

// gistOf hashes the first n words of prose that every tier counts. It overlooks
// more than any tier does: all case and all ASCII symbols.
func gistOf(scratch []token, text string, n int) uint64 {
	h := uint64(1)
	for _, t := range ungrammar(simplify(readProse(tokenize(scratch, strings.ToLower(text))))) {
		if n > 0 && (t.word || len(t.text) > 1) {
			h, n = hashText(h, stem(t.text)), n-1
		}
	}
	return h
}

// MayRepeat is false only if no tier would confirm the two as repeats. Among many
// texts it is cheaper than [Cascade.Compare], which also scores near misses.
func (t *Text) MayRepeat(other *Text) bool {
	return t.kind == other.kind && (t.text == other.text || digitsOf(t.text) == digitsOf(other.text) && t.gistHash() == other.gistHash())
}

func (t *Text) gistHash() uint64 {
	if t.gist == 0 && t.literal {
		t.gist = t.hash()
	} else if t.gist == 0 {
		t.gist = hashText(gistOf(nil, t.text, len(t.text)), t.kind)
	}
	return t.gist
}
