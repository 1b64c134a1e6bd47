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

// addContext scores passages, which must be in order, by their own words, those
// of their neighbours, and those of their stretch of work.
func (r *ranking) addContext(tier []scored) {
	type local struct {
		weight float32
		list   []postings.Posting // within the stretch
	}
	var (
		locals    []local
		s         *source
		end       uint32
		ambient   float32
		available float32
	)
	for i := range r.terms {
		if t := &r.terms[i]; len(t.list) > 0 {
			available += t.weight * t.rarity
		}
	}
	for i := range tier {
		at := tier[i].passage
		if at >= end {
			var local0 uint32
			s, local0 = r.sourceOf(at)
			first, last := s.stretch(local0)
			end, ambient, locals = s.base+last, 0, locals[:0]
			for j := range r.terms {
				t := &r.terms[j]
				if list := within(t.list, s.base+first, end); len(list) > 0 {
					n := float32(len(list))
					ambient += t.weight * t.rarity * n / (n + tune[12])
					locals = append(locals, local{t.weight * t.rarity, list})
				}
			}
		}
		var score, covered float32
		message := s.passages[at-s.base].message
		for j := range locals {
			l := &locals[j]
			for len(l.list) > 0 && l.list[0].Doc+2 < at {
				l.list = l.list[1:]
			}
			var own, near float32
			for _, p := range l.list {
				if p.Doc > at+2 {
					break
				}
				var share float32
				switch {
				case p.Doc == at:
					own = p.Count
					covered += l.weight
					continue
				case s.passages[p.Doc-s.base].message == message:
					share = tune[16]
				case p.Doc+1 == at:
					share = tune[7]
				case p.Doc == at+1:
					share = tune[8]
				default:
					share = tune[9]
				}
				near = max(near, share*p.Count)
			}
			score += l.weight * (max(own, near) + tune[10]*min(own, near))
		}
		score += tune[11] * ambient
		if available > 0 {
			score *= 1 + tune[14]*covered/available
		}
		if r.periods != nil {
			near := nearness(r.periods, s.messageOf(at-s.base).time)
			score = score*(1+tune[13]*near) + 0.01*near
		}
		tier[i].score = score
	}
}
