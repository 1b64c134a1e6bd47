package recall

import (
	"cmp"
	"slices"

	"github.com/recap/recap/internal/postings"
)

// withNeighbours adds the matching passages next to the seeds, as an answer
// often has fewer of the query's words than the question before it. The result
// is in the order of the corpus.
func (r *ranking) withNeighbours(seeds []scored) []scored {
	tier := slices.Grow(seeds, 2*len(seeds))
	for _, seed := range seeds {
		for _, at := range [...]uint32{seed.passage - 1, seed.passage + 1} {
			if int(at) < len(r.scores) && r.scores[at] > 0 && r.eligible(at) {
				tier = append(tier, scored{passage: at})
			}
		}
	}
	slices.SortFunc(tier, func(a, b scored) int { return cmp.Compare(a.passage, b.passage) })
	return slices.Compact(tier)
}

// A presence is a term's postings within one stretch of work.
type presence struct {
	weight float32
	list   []postings.Posting
}

// addContext scores passages, which must be in order, by their own words, those
// of their neighbours, and those of their stretch of work.
func (r *ranking) addContext(tier []scored) {
	var (
		s       *source
		end     uint32 // of the current stretch
		present []presence
		ambient float32
	)
	for i := range tier {
		at := tier[i].passage
		if at >= end {
			s, _ = r.sourceOf(at)
			first, last := s.stretch(at - s.base)
			end, ambient, present = s.base+last, 0, present[:0]
			for j := range r.terms {
				t := &r.terms[j]
				if list := within(t.list, s.base+first, end); len(list) > 0 {
					n := float32(len(list))
					ambient += t.weight * t.rarity * n / (n + stretchSaturation)
					present = append(present, presence{t.weight * t.rarity, list})
				}
			}
		}
		score := stretchShare * ambient
		for j := range present {
			score += present[j].weight * r.strength(&present[j], s, at)
		}
		score *= r.demotion(&s.passages[at-s.base])
		if at >= r.inView {
			score *= inViewWeight
		}
		if r.periods != nil {
			near := nearness(r.periods, s.messageOf(at-s.base).time)
			score = score*(1+periodBoost*near) + periodTrace*near
		}
		tier[i].score = score
	}
}

// strength returns how strongly a term is in a passage or else next to it.
func (r *ranking) strength(term *presence, s *source, at uint32) float32 {
	const radius = 2
	for len(term.list) > 0 && term.list[0].Doc+radius < at {
		term.list = term.list[1:]
	}
	var own, near float32
	for _, p := range term.list {
		if p.Doc > at+radius {
			break
		}
		if p.Doc == at {
			own = p.Count
		} else {
			near = max(near, p.Count*r.share(&s.passages[p.Doc-s.base], &s.passages[at-s.base], p.Doc+1 == at))
		}
	}
	return max(own, near) + echoShare*min(own, near)
}
