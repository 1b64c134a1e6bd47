package intent

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Wording is text made ready for matching: in lower case, without apostrophes
// or emphasis, each word between single spaces, and each pause a lone comma. A
// question ends in a lone question mark.
//
// Its methods take phrases separated by "|", which cost nothing until used.
type Wording string

// Normalize returns the wording of s.
func Normalize(s string) Wording {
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
	w := strings.Replace(strings.TrimSuffix(string(b), ", "), " never , ever ", " never ", 1)
	if end := strings.TrimRight(s, " !*)\"”"); strings.HasSuffix(end, "?") || strings.HasSuffix(end, "？") {
		w += "? "
	}
	return Wording(w)
}

// Question reports whether w ends in a question mark.
func (w Wording) Question() bool { return strings.HasSuffix(string(w), " ? ") }

// Words counts the words and pauses.
func (w Wording) Words() int { return strings.Count(string(w), " ") - 1 }

// Has reports whether one of the phrases occurs as whole words.
func (w Wording) Has(phrases string) bool {
	_, ok := w.After(phrases)
	return ok
}

// After returns what follows one of the phrases.
func (w Wording) After(phrases string) (Wording, bool) {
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
				return Wording(rest), true
			}
		}
	}
	return w, false
}

// Cut removes one of the phrases from the start.
func (w Wording) Cut(phrases string) (Wording, bool) {
	if len(w) < 3 {
		return w, false
	}
	// Searching the list for the first word is much faster than splitting it.
	first := w.First()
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
			return Wording(rest), true
		}
	}
}

// Starts reports whether w begins with one of the phrases.
func (w Wording) Starts(phrases string) bool {
	_, ok := w.Cut(phrases)
	return ok
}

// Without removes any run of the phrases from the start.
func (w Wording) Without(phrases string) Wording {
	for more := true; more; {
		w, more = w.Cut(phrases)
	}
	return w
}

// First returns the first word.
func (w Wording) First() string {
	word, _, _ := strings.Cut(strings.TrimPrefix(string(w), " "), " ")
	return word
}

// Rest returns all but the first word.
func (w Wording) Rest() Wording { return w[min(len(w), 1+len(w.First())):] }

// Holds is like [Wording.Has] but matches within words, for scripts that do not
// space them.
func (w Wording) Holds(phrases string) bool { return matches(string(w), phrases, strings.Contains) }

// Opens is like [Wording.Holds] at the start of w.
func (w Wording) Opens(phrases string) bool {
	return matches(strings.TrimLeft(string(w), " "), phrases, strings.HasPrefix)
}

// Closes is like [Wording.Holds] at the end of w.
func (w Wording) Closes(phrases string) bool {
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

// Bare returns w without its openers.
func (w Wording) Bare() Wording { return w.Without(openers) }

// clauses yields each stretch from a pause or conjunction to the next pause,
// without its openers, and whether it opens the sentence or turns it with "but".
func (w Wording) clauses() iter.Seq2[Wording, bool] {
	return func(yield func(Wording, bool) bool) {
		for rest, leads := w.Bare(), true; len(rest) > 1; {
			end := strings.Index(string(rest), " , ") + 1
			if end == 0 {
				end = len(rest)
			}
			if !yield(rest[:end], leads) {
				return
			}
			// In "they hang and never return", the subject carries on.
			describes := rest.Starts("the|it|they|this|these|those|that|my|our|there|i|we|both|some")
			for _, joint := range [...]string{" and ", " but "} {
				if i := strings.Index(string(rest[:end]), joint); i >= 0 && (!describes || rest[i+len(joint)-1:].Starts("please|dont|do not")) {
					end = i + 1
				}
			}
			rest = rest[end-1:]
			leads = rest.Without(",").Starts("but|and|please|also")
			rest = rest.Bare()
		}
	}
}
