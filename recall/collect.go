package recall

import (
	"context"
	"iter"

	"github.com/recap/recap/internal/postings"
	"github.com/recap/recap/internal/redact"
	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

// maxRepeats is how many repeats of a hit are named.
const maxRepeats = 20

// A collector turns ranked passages into hits, folding those that repeat.
type collector struct {
	*History
	*corpus
	repeats func(store.Tx, []Hit, Hit) (int, error)

	hits   []Hit
	places []uint32 // the passage of each hit
	unread []bool   // the hit was filled in from a twin
	texts  map[twins]Hit
}

// Passages that are twins have the same text, so only one needs to be read.
type twins struct {
	fingerprint, passage uint32
	length               uint16
	kind                 kind
}

// collect returns the first n hits, and reports whether more candidates remain.
func (h *History) collect(ctx context.Context, c *corpus, ranked iter.Seq[scored], r Refinement, n int) (hits []Hit, more bool, err error) {
	k := collector{History: h, corpus: c, repeats: r.Repeats, texts: map[twins]Hit{}}
	for candidate := range ranked {
		if err = ctx.Err(); err == nil {
			more, err = k.add(candidate, len(k.hits) < n)
		}
		if err != nil {
			return nil, false, err
		}
		if more {
			break
		}
	}
	for i, hit := range k.hits {
		if k.unread[i] {
			s, at := c.sourceOf(k.places[i])
			if k.hits[i], err = h.read(c.tx, s, at); err != nil {
				return nil, false, err
			}
			k.hits[i].Score, k.hits[i].Holder, k.hits[i].Repeats = hit.Score, hit.Holder, hit.Repeats
		}
	}
	return k.hits, more, nil
}

// add folds a candidate into a hit or makes it one, and reports whether it is
// left over for want of room.
func (k *collector) add(candidate scored, room bool) (leftOver bool, err error) {
	s, at := k.sourceOf(candidate.passage)
	m := s.messageOf(at)
	key := twins{m.fingerprint, at - m.first, s.passages[at].length, s.passages[at].kind}
	hit, twin := k.texts[key]
	switch {
	case twin:
		hit.ID, hit.Num, hit.Session, hit.Project = s.shown(at), s.Num, s.ID, s.Project
	case !room:
		return true, nil
	default:
		if hit, err = k.read(k.tx, s, at); err != nil {
			return false, err
		}
		k.texts[key] = hit
	}
	hit.Score, hit.Holder = float64(candidate.score), transcript.ID(s.passages[at].message)

	i := -1
	if k.repeats != nil {
		if i, err = k.repeats(k.tx, k.hits, hit); err != nil {
			return false, err
		}
	}
	if i < 0 || i >= len(k.hits) {
		if room {
			k.hits, k.places, k.unread = append(k.hits, hit), append(k.places, candidate.passage), append(k.unread, twin)
		}
		return !room, nil
	}
	// The latest stands for its repeats: after "use 30", "use 60" and "use 30", the
	// date of the first would make 60 look current.
	kept := &k.hits[i]
	if k.later(candidate.passage, k.places[i]) {
		hit.Score, hit.Repeats = kept.Score, kept.Repeats
		*kept, hit, k.places[i], k.unread[i] = hit, *kept, candidate.passage, twin
	}
	if len(kept.Repeats) < maxRepeats {
		kept.Repeats = append(kept.Repeats, Ref{hit.Session, hit.ID})
	}
	return false, nil
}

func (c *corpus) later(a, b uint32) bool {
	sa, atA := c.sourceOf(a)
	sb, atB := c.sourceOf(b)
	if ta, tb := sa.messageOf(atA).time, sb.messageOf(atB).time; sa != sb && ta != tb {
		return ta > tb
	}
	return a > b
}

// read returns the hit for a passage, without score or snippet.
func (h *History) read(tx store.Tx, s *source, at uint32) (Hit, error) {
	m, err := h.archive.Message(tx, s.Session, transcript.ID(s.passages[at].message))
	if err != nil {
		return Hit{}, err
	}
	info := s.messageOf(at)
	var few [16]passage
	ps, _ := appendPassages(few[:0], &m, info.flags&flagMasked != 0)
	if len(ps) != int(info.end-info.first) {
		return Hit{}, postings.ErrCorrupt
	}
	if id := s.shown(at); id != m.ID {
		if m, err = h.archive.Message(tx, s.Session, id); err != nil {
			return Hit{}, err
		}
	}
	hit := describe(s.Session, &m)
	// The flag may be from before a kind of secret was known.
	hit.Text, hit.kind = redact.String(ps[at-info.first].text), ps[at-info.first].kind
	return hit, nil
}
