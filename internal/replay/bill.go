package replay

import "github.com/recap/recap/transcript"

// Prices in hundredths of a plain input token.
const (
	plainPrice      = 100
	cacheReadPrice  = 10
	cacheWritePrice = 125
)

type bill int64

func (b *bill) request(cached, fresh int) {
	*b += bill(cached)*cacheReadPrice + bill(fresh)*cacheWritePrice
}
func (b *bill) plain(tokens int) { *b += bill(tokens) * plainPrice }
func (b *bill) total() int       { return int(*b / plainPrice) }

// masking bills an agent that never summarises, and on every request hides all
// results but the last few.
type masking struct {
	keep   int
	bill   bill
	tokens int      // of the next request
	cached int      // how many of them the last request began with
	shown  []result // oldest first
	hidden int      // tokens taken out so far
}

type result struct {
	offset int // tokens before it, had nothing been hidden
	saving int
}

func (m *masking) add(message transcript.Message) {
	if message.Has(transcript.KindResult) {
		mask := transcript.Result("", "[masked]", transcript.OutcomeUnknown)
		m.shown = append(m.shown, result{m.tokens + m.hidden, max(0, transcript.Estimate(message)-transcript.Estimate(mask))})
	}
	m.tokens += transcript.Estimate(message)
}

func (m *masking) request() {
	for ; len(m.shown) > m.keep; m.shown = m.shown[1:] {
		oldest := m.shown[0]
		m.cached = min(m.cached, oldest.offset-m.hidden)
		m.tokens, m.hidden = m.tokens-oldest.saving, m.hidden+oldest.saving
	}
	m.bill.request(m.cached, m.tokens-m.cached)
	m.cached = m.tokens
}
