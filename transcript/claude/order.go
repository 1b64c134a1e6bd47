package claude

import (
	"slices"

	"github.com/recap/recap/transcript"
)

// An order keeps results next to their calls. Claude Code runs calls while the
// reply still streams, so a later piece of the reply can come between two
// results. Such a piece waits until the calls before it are answered. A quick
// tool's result can even be written before its call, and then waits for that.
type order struct {
	add func(transcript.Message)

	reply     string          // the provider's id of the last reply
	open      map[string]bool // its unanswered calls
	answering bool            // a result has followed its last piece
	waiting   []piece
	unasked   *piece // a result whose call has yet to be written
}

type piece struct {
	transcript.Message
	reply string
}

// clone frees a piece from the reader's scratch space.
func (p piece) clone() *piece {
	p.Parts = slices.Clone(p.Parts)
	return &p
}

// maxWaiting bounds the work of release.
const maxWaiting = 32

func (o *order) put(p piece) {
	isReply, isResult := p.Role == transcript.RoleAssistant, p.Has(transcript.KindResult)
	answers := o.answeredBy(p)
	continues := isReply && p.reply != "" && p.reply == o.reply
	if isResult && !answers && !o.answering && o.reply != "" && o.unasked == nil {
		o.unasked = p.clone()
		return
	}
	if !answers && !continues && o.unasked != nil { // the call is not going to come
		o.add(o.unasked.Message)
		o.unasked = nil
	}
	if !answers {
		early := continues && o.answering && len(o.open) > 0 || isResult && len(o.waiting) > 0
		if early && len(o.waiting) < maxWaiting {
			o.waiting = append(o.waiting, *p.clone())
			return
		}
		for len(o.waiting) > 0 { // the results are not going to come
			o.release()
		}
	}
	if isReply && !continues {
		o.reply, o.open = p.reply, map[string]bool{}
	}
	for _, part := range p.Parts {
		if part.Kind == transcript.KindCall && isReply {
			o.open[part.CallID] = true
		} else {
			delete(o.open, part.CallID)
		}
	}
	o.answering = !isReply
	o.add(p.Message)
	if result := o.unasked; result != nil && o.answeredBy(*result) {
		o.unasked = nil
		o.put(*result)
	} else if len(o.open) == 0 {
		o.release()
	}
}

func (o *order) answeredBy(p piece) bool {
	return slices.ContainsFunc(p.Parts, func(p transcript.Part) bool { return p.Kind == transcript.KindResult && o.open[p.CallID] })
}

func (o *order) release() {
	waiting := o.waiting
	o.waiting = nil
	clear(o.open)
	for _, p := range waiting {
		o.put(p)
	}
}
