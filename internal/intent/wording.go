package intent

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A wording is text made ready for matching: in lower case, without apostrophes
// or emphasis, each word between single spaces, and each pause a lone comma. A
// question ends in a lone question mark.
//
// Its methods take phrases separated by "|", which cost nothing until used.
type wording string

func normalize(s string) wording {
	b := append(make([]byte, 0, len(s)+8), ' ')
	mark := func(c byte) {
		if b[len(b)-1] != ' ' {
			b = append(b, ' ')
		}
		if c != ' ' && len(b) > 1 && b[len(b)-2] != ',' {
			b = append(b, c, ' ')
		}
	}
	for i, r := range s {
		switch {
		case 'a' <= r && r <= 'z':
			b = append(b, byte(r))
		case r == '\'' || r == '’' || r == '*' || r == '`':
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			b = utf8.AppendRune(b, unicode.ToLower(r))
		case strings.ContainsRune(",;:()!—，、；：（）。！\n", r), (r == '-' || r == '.') && strings.HasPrefix(s[i+1:], " "):
			mark(',')
		default:
			mark(' ')
		}
	}
	mark(' ')
	w := strings.TrimSuffix(string(b), ", ")
	if end := strings.TrimRight(s, " !*)\"”"); strings.HasSuffix(end, "?") || strings.HasSuffix(end, "？") {
		w += "? "
	}
	return wording(w)
}

func (w wording) question() bool { return strings.HasSuffix(string(w), " ? ") }

func (w wording) words() int { return strings.Count(string(w), " ") - 1 }

// has reports whether one of the phrases occurs as whole words.
func (w wording) has(phrases string) bool {
	_, ok := w.after(phrases)
	return ok
}

// after returns what follows one of the phrases.
func (w wording) after(phrases string) (wording, bool) {
	// Few phrases begin as some word does, and only those are searched for.
	var openings [8]uint64
	slot := func(a, b byte) uint { return (uint(a)*23 + uint(b)) % 512 }
	for i := 0; i+2 < len(w); i++ {
		if w[i] == ' ' {
			n := slot(w[i+1], w[i+2])
			openings[n/64] |= 1 << (n % 64)
		}
	}
	for phrases != "" {
		phrase := phrases
		if end := strings.IndexByte(phrases, '|'); end >= 0 {
			phrase, phrases = phrases[:end], phrases[end+1:]
		} else {
			phrases = ""
		}
		if len(phrase) > 1 {
			if n := slot(phrase[0], phrase[1]); openings[n/64]&(1<<(n%64)) == 0 {
				continue
			}
		}
		for rest := string(w); ; {
			i := strings.Index(rest, phrase)
			if i < 0 {
				break
			}
			starts := i > 0 && rest[i-1] == ' '
			if rest = rest[i+len(phrase):]; starts && strings.HasPrefix(rest, " ") {
				return wording(rest), true
			}
		}
	}
	return w, false
}

// cut removes one of the phrases from the start.
func (w wording) cut(phrases string) (wording, bool) {
	if len(w) < 3 {
		return w, false
	}
	// Searching the list for the first word is much faster than splitting it.
	first := w.first()
	for at := 0; ; at++ {
		i := strings.Index(phrases[at:], first)
		if i < 0 {
			return w, false
		}
		if at += i; at > 0 && phrases[at-1] != '|' {
			continue
		}
		phrase, _, _ := strings.Cut(phrases[at:], "|")
		if rest, ok := strings.CutPrefix(string(w[1:]), phrase); ok && strings.HasPrefix(rest, " ") {
			return wording(rest), true
		}
	}
}

func (w wording) starts(phrases string) bool {
	_, ok := w.cut(phrases)
	return ok
}

// without removes any run of the phrases from the start.
func (w wording) without(phrases string) wording {
	for more := true; more; {
		w, more = w.cut(phrases)
	}
	return w
}

func (w wording) first() string {
	word, _, _ := strings.Cut(strings.TrimPrefix(string(w), " "), " ")
	return word
}

// rest returns all but the first word.
func (w wording) rest() wording { return w[min(len(w), 1+len(w.first())):] }

// holds, opens and closes match within words, for scripts that do not space them.
func (w wording) holds(phrases string) bool { return matches(string(w), phrases, strings.Contains) }

func (w wording) opens(phrases string) bool {
	return matches(strings.TrimLeft(string(w), " "), phrases, strings.HasPrefix)
}

func (w wording) closes(phrases string) bool {
	return matches(strings.TrimRight(string(w), " "), phrases, strings.HasSuffix)
}

func matches(s, phrases string, match func(s, phrase string) bool) bool {
	for phrase := range strings.SplitSeq(phrases, "|") {
		if phrase != "" && match(s, phrase) {
			return true
		}
	}
	return false
}

// openers are the words with which a sentence clears its throat.
const openers = ",|ok|okay|alright|please|pls|also|and|but|btw|by the way|oh|hey|so|just|yes|yeah|no ,|well ,|actually|again|" +
	"remember to|remember that|remember|note|important|reminder|rule|one more thing|one rule|fyi|hmm|thanks|great|good|wait|omfg|dude"

// bare returns w without its openers.
func (w wording) bare() wording { return w.without(openers) }

// clauses yields each stretch from a pause or conjunction to the next pause,
// without its openers, and whether it opens the sentence or turns it with "but".
func (w wording) clauses() iter.Seq2[wording, bool] {
	return func(yield func(wording, bool) bool) {
		for rest, leads := w.bare(), true; len(rest) > 1; {
			end := strings.Index(string(rest), " , ") + 1
			if end == 0 {
				end = len(rest)
			}
			if !yield(rest[:end], leads) {
				return
			}
			// In "they hang and never return", the subject carries on.
			describes := rest.starts("the|it|they|this|these|those|that|my|our|there|i|we|both|some")
			for _, joint := range [...]string{" and ", " but "} {
				if i := strings.Index(string(rest[:end]), joint); i >= 0 && (!describes || rest[i+len(joint)-1:].starts("please|dont|do not")) {
					end = i + 1
				}
			}
			rest = rest[end-1:]
			leads = rest.without(",").starts("but|and|please|also")
			rest = rest.bare()
		}
	}
}
