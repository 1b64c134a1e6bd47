package twophase

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/recap/recap/internal/terms"
	"github.com/recap/recap/transcript"
)

// How much of a claim's wording a message must hold, in percent. A model that
// names its source may paraphrase more freely than one that does not.
const (
	citedSupport   = 40
	uncitedSupport = 70
	leastWords     = 2
)

// Sources are the messages that a model was shown, against which its claims are
// checked.
type sources struct {
	passages []passage
	words    []wordSet
}

func newSources(chunk []passage) sources {
	s := sources{chunk, make([]wordSet, len(chunk))}
	for i, p := range chunk {
		s.words[i] = words(p.text)
	}
	return s
}

// support returns the message that bears a claim out: one that it cites, or else
// the best of the others. Citing the user is not enough to speak as the user.
func (s sources) support(c claim) (passage, bool) {
	claimed, values := words(c.text), values(c.text)
	if len(claimed) < leastWords || loops(c.text) || echoes(c.text) {
		return passage{}, false
	}
	var best passage
	bestScore := 0
	for i, p := range s.passages {
		score, cited := claimed.within(s.words[i]), slices.Contains(c.cited, p.id)
		if score < citedSupport || score < uncitedSupport && !cited || !s.hold(i, c.cited, values) {
			continue
		}
		if p.role == transcript.RoleUser && s.borrows(claimed, i) {
			p.role = roleMixed
		} else if cited {
			score += 100
		}
		if score > bestScore {
			best, bestScore = p, score
		}
	}
	return best, bestScore > 0 && !reverses(c.text, best.text)
}

// borrows reports whether a claim takes most of a clause from another author,
// with two words or more that the user's passage i does not have.
func (s sources) borrows(claimed wordSet, i int) bool {
	foreign := maps.Clone(claimed)
	maps.DeleteFunc(foreign, func(word string, _ struct{}) bool { _, own := s.words[i][word]; return own })
	for j, p := range s.passages {
		if p.role == transcript.RoleUser || foreign.shared(s.words[j]) < 2 {
			continue
		}
		for _, clause := range clauseEnds().Split(p.text, -1) {
			if said := words(clause); foreign.shared(said) >= 2 && said.within(claimed) > 50 {
				return true
			}
		}
	}
	return false
}

// hold reports whether each value stands in passage i, or in another that is
// cited and has the same author.
func (s sources) hold(i int, cited []transcript.ID, values []string) bool {
	for _, v := range values {
		if !hasValue(s.passages[i].text, v) && !slices.ContainsFunc(s.passages, func(p passage) bool {
			return p.role == s.passages[i].role && slices.Contains(cited, p.id) && hasValue(p.text, v)
		}) {
			return false
		}
	}
	return true
}

// reverses reports whether a claim copies a clause of the source but adds or
// drops a negation. Freer wording cannot be judged, and passes.
func reverses(claim, source string) bool {
	claimed, reversed := words(negations().ReplaceAllString(claim, " ")), false
	for _, clause := range clauseEnds().Split(source, -1) {
		if said := words(negations().ReplaceAllString(clause, " ")); claimed.within(said) == 100 {
			if negations().MatchString(clause) == negations().MatchString(claim) {
				return false
			}
			reversed = reversed || said.within(claimed) >= uncitedSupport
		}
	}
	return reversed
}

var (
	negations = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b(?:not|no|never|cannot|without|avoid|\w+n['’]t)\b|不要|禁止|不|别|没|ない|ません|않|마세요`)
	})
	clauseEnds = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[.,;:!?]\s|[\n。，；！？]`) })
)

// A wordSet holds the terms of a text: stems, without stop words.
type wordSet map[string]struct{}

func words(s string) wordSet {
	set := wordSet{}
	for _, term := range terms.Of(s) {
		set[term] = struct{}{}
	}
	return set
}

// spaced reports whether r is part of a word in a script that marks words.
func spaced(r rune) bool {
	return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && !terms.Unspaced(r)
}

// within returns the percentage of w that other holds.
func (w wordSet) within(other wordSet) int { return 100 * w.shared(other) / max(1, len(w)) }

func (w wordSet) shared(other wordSet) (n int) {
	for word := range w {
		if _, ok := other[word]; ok {
			n++
		}
	}
	return n
}

// sameWords reports whether two notes differ only in order and punctuation.
// Short words count here: "not" is one.
func sameWords(a, b string) bool {
	set := func(s string) map[string]bool {
		all := map[string]bool{}
		for word := range strings.FieldsSeq(strings.ToLower(s)) {
			all[strings.TrimFunc(word, unicode.IsPunct)] = true
		}
		return all
	}
	return maps.Equal(set(a), set(b))
}

// values returns what must be exact in a claim: numbers, paths, flags, and names
// that no sentence would contain by chance.
func values(s string) []string {
	var found []string
	for i, part := range strings.Split(s, "`") {
		code := i%2 == 1
		for word := range strings.FieldsFuncSeq(part, func(r rune) bool { return !spaced(r) && !strings.ContainsRune("_./-", r) }) {
			flag := strings.HasPrefix(word, "--")
			if word = strings.Trim(word, "./-"); word != "" && (code || flag || isValue(word)) {
				found = append(found, word)
			}
		}
	}
	return found
}

func isValue(word string) bool {
	if slices.Contains([]string{"e.g", "i.e", "and/or"}, word) {
		return false
	}
	_, size := utf8.DecodeRuneInString(word)
	return strings.ContainsAny(word, digits+"_./") || strings.ContainsFunc(word[size:], unicode.IsUpper) && strings.ContainsFunc(word, unicode.IsLower)
}

// hasValue reports whether v stands in s whole: 30 is not in 300, nor in 1.30.
func hasValue(s, v string) bool {
	for at := 0; ; at++ {
		i := strings.Index(s[at:], v)
		if i < 0 {
			return false
		}
		at += i
		before, _ := utf8.DecodeLastRuneInString(s[:at])
		after, _ := utf8.DecodeRuneInString(s[at+len(v):])
		if !isNumber(v[len(v)-1:]) || !isNumber(v[:1]) {
			if !spaced(before) && !spaced(after) {
				return true
			}
		} else if !continuesNumber(s, at-1, -1) && !continuesNumber(s, at+len(v), 1) {
			return true // a unit may follow: 30 is in 30s
		}
	}
}

// continuesNumber reports whether a digit stands at s[i], or one step past a point there.
func continuesNumber(s string, i, step int) bool {
	if 0 <= i && i < len(s) && s[i] == '.' {
		i += step
	}
	return 0 <= i && i < len(s) && isNumber(s[i:i+1])
}

// loops reports whether a line mostly repeats itself, as small models' lines do.
func loops(s string) bool {
	const gram = 8
	runes := []rune(s)
	seen := map[[gram]rune]bool{}
	for i := 0; i+gram <= len(runes); i++ {
		seen[[gram]rune(runes[i:])] = true
	}
	return len(runes) > 5*gram && len(seen) < len(runes)*6/10
}

// echoes reports whether a line hands back our instructions or our tags.
func echoes(s string) bool {
	return strings.Contains(s, "#ID") || strings.Contains(intentInstructions, strings.TrimRight(s, ". ")) ||
		slices.ContainsFunc(strings.Split(s, "<")[1:], opensTag)
}
