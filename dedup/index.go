package dedup

import (
	"cmp"
	"context"
	"slices"

	"github.com/recap/recap/transcript"
)

// maxSimilar bounds the LSH candidates that are read for one message.
const maxSimilar = 3

// A Fingerprint is the keys under which a message is found: the normalised hash
// of L0, the hash that L2's candidates share, and the LSH bands of L1.
type Fingerprint [2 + bands]uint32

func (t *Text) fingerprint() (f Fingerprint) {
	f[0], f[1] = uint32(t.hash()), uint32(mix(t.gistHash()))
	sketch := sketch(t.text)
	keys := sketch.bandKeys(hashText(0, t.kind))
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

// A Loader returns the earlier message with the given id.
type Loader func(transcript.ID) (transcript.Message, error)

// A Pair is the verdict on two messages of one session.
type Pair struct {
	Earlier, Later transcript.ID
	Verdict
}

// Add compares m with the few earlier messages that share a key with it, and
// remembers it under m.ID. It returns the pair of m and the message that it
// repeats, or else the closest [Distinct] one; Earlier is zero if there is none.
func (x *Index) Add(ctx context.Context, m transcript.Message, load Loader) (Pair, Fingerprint, error) {
	r, closest := NewText(m), Pair{Later: m.ID}
	if r.kind == "" {
		return closest, Fingerprint{}, nil
	}
	f := r.fingerprint()
	for _, candidate := range x.candidates(f) {
		earlier, err := load(candidate)
		if err != nil {
			return Pair{}, f, err
		}
		v, err := x.cascade.Compare(ctx, NewText(earlier), r)
		if err != nil {
			return Pair{}, f, err
		}
		if v.Repeat() || v.Score > closest.Score {
			closest.Earlier, closest.Verdict = candidate, v
		}
		if v.Repeat() {
			break
		}
	}
	x.Restore(m.ID, f)
	return closest, f, nil
}

// Restore remembers a message by the fingerprint that Add once returned for it.
func (x *Index) Restore(id transcript.ID, f Fingerprint) {
	if f == (Fingerprint{}) {
		return
	}
	for _, key := range f {
		x.latest[key] = int32(id)
	}
}

// candidates returns the messages with one of f's hashes, and then those that
// share the most bands.
func (x *Index) candidates(f Fingerprint) []transcript.ID {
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
