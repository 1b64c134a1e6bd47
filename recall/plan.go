package recall

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/recap/recap/internal/postings"
	"github.com/recap/recap/internal/redact"
	"github.com/recap/recap/internal/terms"
)

// A plan is a query in terms.
type plan struct {
	terms   []term
	wanted  []concept // empty if any term will do
	all     bool
	refused concept
	periods []period
	notes   []string
}

type term struct {
	hash   terms.Hash
	weight float32 // in the query; zero if the term only serves a condition

	// Set by ranking:
	list   []postings.Posting // with each Count turned into the term's strength there
	rarity float32
}

// A concept is satisfied by any of its wordings, and a wording by all its terms.
type (
	concept []wording
	wording []int
)

// How much a term counts, beside 1 for a word of the query.
const (
	pieceWeight = 0.5 // a part of a compound, relative to the compound
	nameWeight  = 0.3 // an identifier spelled by only some of the words
	weakWeight  = 0.2 // grammar, or one character of a longer run
)

const (
	maxTerms     = 256
	maxNameWords = 6 // the longest identifier that is guessed from its words
)

func newPlan(q Query, now time.Time) (*plan, error) {
	words := q.Words()
	if n := len(words) + len(strings.Join(q.Exclude, " ")); n > MaxQueryBytes {
		return nil, badQuery("it takes %d bytes, over the limit of %d", n, MaxQueryBytes)
	}
	if words == "" {
		return nil, badQuery("it is empty")
	}
	p := &plan{all: q.All, periods: findPeriods(words, now)}
	p.addText(redact.String(q.Text))
	for _, alternatives := range q.Concepts {
		if c := p.concept(alternatives, true); c != nil {
			p.wanted = append(p.wanted, c)
		}
	}
	if q.All || len(p.wanted) > 0 { // each word of the text is then a concept too
		for word := range terms.Words(redact.String(q.Text)) {
			if w := p.require(nil, word); w != nil {
				p.wanted = append(p.wanted, concept{w})
			}
		}
	}
	if len(p.terms) == 0 {
		p.notes = append(p.notes, "The query has only common words and punctuation, which are not indexed. Grep finds those.")
	}
	p.refused = p.concept(q.Exclude, false)
	if len(p.terms) > maxTerms {
		return nil, badQuery("it has %d distinct terms, over the limit of %d", len(p.terms), maxTerms)
	}
	return p, nil
}

func (p *plan) concept(alternatives []string, counts bool) (c concept) {
	for _, text := range alternatives {
		text = redact.String(text)
		var w wording
		for word := range terms.Words(text) {
			w = p.require(w, word)
		}
		if w == nil {
			p.notes = append(p.notes, fmt.Sprintf("Ignored %.40q, which has only common words and punctuation.", text))
			continue
		}
		if c = append(c, w); counts {
			p.addText(text)
		}
	}
	return c
}

// add returns the index of a term, raising its weight to the given one.
func (p *plan) add(text string, weight float32) int {
	hash := terms.HashOf(text)
	i := slices.IndexFunc(p.terms, func(t term) bool { return t.hash == hash })
	if i < 0 {
		i, p.terms = len(p.terms), append(p.terms, term{hash: hash})
	}
	p.terms[i].weight = max(p.terms[i].weight, weight)
	return i
}

func (p *plan) addText(text string) {
	var plain []string
	for word := range terms.Words(strings.ReplaceAll(text, redact.Mask, " ")) {
		p.addWord(word, 1)
		if strings.ContainsFunc(word, func(r rune) bool { return r == '/' || r == '.' || terms.Unspaced(r) }) {
			word = ""
		}
		plain = append(plain, word)
	}
	p.guessNames(plain)
}

func (p *plan) addWord(word string, weight float32) {
	own, pieces := terms.Split(word, nil)
	switch {
	case terms.Filler(own):
		p.add(own, weight*weakWeight)
	case own != "":
		p.add(own, weight)
	}
	if terms.IsPair(word) {
		// A Chinese word may be one character, whose pairs then match by luck.
		for _, piece := range pieces {
			if r, _ := utf8.DecodeRuneInString(piece); unicode.Is(unicode.Han, r) && !terms.Filler(piece) && len(p.terms) < maxTerms/4 {
				p.add(piece, weight*weakWeight)
			}
		}
		return
	}
	if own != "" {
		weight *= pieceWeight
	}
	for _, piece := range pieces {
		p.addWord(piece, weight)
	}
}

// guessNames adds the identifiers that neighbouring words would spell, so that
// "split amount" prefers splitAmount to the two words apart. In a long query
// only runs without a stop word are tried. An empty word breaks a run.
func (p *plan) guessNames(words []string) {
	short := len(words) <= maxNameWords
	for from := range words {
		for to := from + 1; to <= min(from+maxNameWords, len(words)); to++ {
			last := words[to-1]
			if last == "" || len(p.terms) >= maxTerms/4 || !short && (to-from > 3 || terms.Stop(strings.ToLower(last))) {
				break
			}
			if to-from > 1 {
				if name := terms.Name(strings.Join(words[from:to], "")); name != "" {
					p.add(name, guessWeight(to-from, len(words)))
				}
			}
		}
	}
}

func guessWeight(words, inQuery int) float32 {
	if words == inQuery {
		return 1
	}
	return nameWeight
}

// require appends the terms that a message must have to contain a word. A path
// or a dotted name may be part of a longer one, but a number must be whole.
func (p *plan) require(w wording, word string) wording {
	own, pieces := terms.Split(word, nil)
	if own != "" && (!strings.ContainsAny(own, "/.") || strings.Trim(own, "0123456789.") == "") {
		return append(w, p.add(own, 0))
	}
	for _, piece := range pieces {
		w = p.require(w, piece)
	}
	return w
}

// admits reports whether the message with the given passages meets the conditions.
func (p *plan) admits(first, end uint32) bool {
	has := func(c concept) bool {
		return slices.ContainsFunc(c, func(w wording) bool {
			return !slices.ContainsFunc(w, func(i int) bool { return len(within(p.terms[i].list, first, end)) == 0 })
		})
	}
	switch {
	case has(p.refused):
		return false
	case p.all:
		return !slices.ContainsFunc(p.wanted, func(c concept) bool { return !has(c) })
	}
	return len(p.wanted) == 0 || slices.ContainsFunc(p.wanted, has)
}

// within returns the postings of the passages from first to before end.
func within(list []postings.Posting, first, end uint32) []postings.Posting {
	list = list[seek(list, first):]
	return list[:seek(list[:min(len(list), int(end-first))], end)]
}

// seek returns the number of postings before a passage.
func seek(list []postings.Posting, passage uint32) int {
	lo, hi := 0, len(list)
	for lo < hi {
		if mid := int(uint(lo+hi) >> 1); list[mid].Doc < passage {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	return lo
}
