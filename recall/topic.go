package recall

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/recap/recap/internal/terms"
	"github.com/recap/recap/internal/text"
)

// A topic is what a prompt is about, in units that mean the same in every
// script, so that one floor serves them all. Counting terms would not: half the
// pairs of a Chinese sentence straddle two words and can never match.
type topic struct {
	units []unit
	rare  int // the greatest spread of a rare unit
}

// A unit is a word, or a character of an unspaced script.
type unit struct {
	terms  []int   // of the plan, any of which shows it
	words  float32 // how much of a word it is
	rarity float32
	spread int  // how many passages have it
	name   bool // an identifier or a path, which is telling by itself
}

func (r *ranking) topicOf(prompt string) topic {
	var t []unit
	for word := range terms.Words(terms.Normal(prompt)) {
		if first, _ := utf8.DecodeRuneInString(word); terms.Unspaced(first) {
			t = r.appendCharacters(t, word)
		} else {
			t = r.appendWord(t, word)
		}
	}
	return topic{t, max(rareCount, r.passages/rareShare)}
}

func (r *ranking) appendWord(t []unit, word string) []unit {
	own, pieces := terms.Split(word, nil)
	if own != "" && !terms.Chatter(own) {
		u, known := r.unit(1, own)
		if u.name = len(pieces) > 0 || strings.ContainsAny(own, "0123456789") && len(own) > 5; known || len(pieces) == 0 {
			return append(t, u)
		}
	}
	for _, piece := range pieces {
		t = r.appendWord(t, piece)
	}
	return t
}

// appendCharacters adds the characters that can be part of a word of substance.
func (r *ranking) appendCharacters(t []unit, run string) []unit {
	for phrase := range terms.Phrases(run) {
		previous := ""
		for i, c := range phrase {
			pairs, pair := []string{}, text.Head(phrase[i:], 2)
			if previous != "" {
				pairs = append(pairs, previous)
			}
			if previous = pair; terms.IsPair(pair) || pair == phrase {
				pairs = append(pairs, pair)
			}
			words := float32(0.5)
			if !unicode.In(c, unicode.Han, unicode.Hangul) {
				words = 0.25 // a letter rather than a syllable with a meaning
			}
			u, _ := r.unit(words, pairs...)
			t = append(t, u)
		}
	}
	return t
}

// unit returns the unit that any of some terms shows, and whether any is in the
// corpus. An absent one counts as rare, since no excerpt can speak of it.
func (r *ranking) unit(words float32, spellings ...string) (u unit, known bool) {
	most := 0
	for _, spelling := range spellings {
		hash := terms.HashOf(spelling)
		if i := slices.IndexFunc(r.terms, func(t term) bool { return t.hash == hash }); i >= 0 {
			u.terms, most = append(u.terms, i), max(most, len(r.terms[i].list))
		}
	}
	u.words, u.rarity, u.spread = words, r.rarity(max(most, 1)), most
	return u, most > 0
}

// A term is rare in up to rareCount passages, or one in rareShare.
const (
	rareCount = 4
	rareShare = 25
)

// metBy reports whether a text with the given terms is about the topic. It is if
// it has a rare name of it, or enough of its weight in two words of which one is
// rare, or in one that is very rare. Code and logs meet words by chance, and need more.
func (t topic) metBy(has func(term int) bool, k kind, floor float64) bool {
	var words, allWords, weight, allWeight float32
	spread, named := math.MaxInt, false
	for _, u := range t.units {
		allWords, allWeight = allWords+u.words, allWeight+u.words*u.rarity
		if slices.ContainsFunc(u.terms, has) {
			words, weight = words+u.words, weight+u.words*u.rarity
			spread, named = min(spread, u.spread), named || u.name && u.spread <= t.rare
		}
	}
	share := float64(weight / allWeight)
	switch {
	case named:
		return share >= floor/2
	case !k.speech() && share < floor+(1-floor)/4:
		return false
	case words < 2:
		return words == allWords && spread <= rareCount
	}
	return share >= floor && spread <= t.rare
}
