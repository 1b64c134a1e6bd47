package dedup

import (
	"cmp"
	"context"
	"slices"

	"github.com/recap/recap/transcript"
)

// maxSimilar bounds the LSH candidates that are read for one message.
const maxSimilar = 3

// A fingerprint is the keys under which a message is found: the normalised hash
// of L0, the hash that L2's candidates share, and the LSH bands of L1.
type fingerprint [2 + bands]uint32

func (r *reading) fingerprint() (f fingerprint) {
	f[0], f[1] = uint32(r.hash(L0)), uint32(mix(r.hash(L2)))
	sketch := sketch(r.text)
	keys := sketch.bandKeys(hashText(0, r.kind))
	copy(f[2:], keys[:])
	return f
}

// An Index finds the earlier message that a new one repeats or revises. It holds
// fingerprints and no text. It is not safe for concurrent use.
type Index struct {
	cascade *Cascade
	latest  map[uint32]int32 // the last message that had each key
}

// NewIndex returns an empty index.
func (c *Cascade) NewIndex() *Index { return &Index{cascade: c, latest: map[uint32]int32{}} }

// Add compares m with the few earlier messages that share a fingerprint with it,
// which it gets from load, and remembers it under m.ID. It returns the message
// that m repeats, or else the closest [Distinct] one, or else zero.
func (x *Index) Add(ctx context.Context, m transcript.Message, load func(transcript.ID) (transcript.Message, error)) (transcript.ID, Verdict, error) {
	r := read(m)
	if r.kind == "" {
		return 0, Verdict{}, nil
	}
	return x.add(ctx, m.ID, r, r.fingerprint(), load)
}

func (x *Index) add(ctx context.Context, id transcript.ID, r *reading, f fingerprint, load func(transcript.ID) (transcript.Message, error)) (transcript.ID, Verdict, error) {
	var match transcript.ID
	var closest Verdict
	for _, candidate := range x.candidates(f) {
		earlier, err := load(candidate)
		if err != nil {
			return 0, Verdict{}, err
		}
		v, err := x.cascade.compare(ctx, read(earlier), r)
		if err != nil {
			return 0, Verdict{}, err
		}
		if v.Repeat() || v.Score > closest.Score {
			match, closest = candidate, v
		}
		if v.Repeat() {
			break
		}
	}
	x.remember(id, f)
	return match, closest, nil
}

func (x *Index) remember(id transcript.ID, f fingerprint) {
	for _, key := range f {
		x.latest[key] = int32(id)
	}
}

// candidates returns the messages with one of f's hashes, and then those that
// share the most bands.
func (x *Index) candidates(f fingerprint) []transcript.ID {
	type vote struct {
		id     transcript.ID
		weight int
	}
	votes := make([]vote, 0, len(f))
	limit := maxSimilar
	for i, key := range f {
		id, ok := x.latest[key]
		if !ok {
			continue
		}
		weight := 1
		if i < 2 {
			weight, limit = (2-i)*len(f), limit+1
		}
		if j := slices.IndexFunc(votes, func(v vote) bool { return v.id == transcript.ID(id) }); j >= 0 {
			votes[j].weight += weight
		} else {
			votes = append(votes, vote{transcript.ID(id), weight})
		}
	}
	slices.SortFunc(votes, func(a, b vote) int { return cmp.Or(b.weight-a.weight, int(b.id-a.id)) })
	var ids []transcript.ID
	for _, v := range votes[:min(len(votes), limit)] {
		ids = append(ids, v.id)
	}
	return ids
}
