// Package semantic keeps the vectors of an archive's messages and checkpoints,
// and ranks by them.
package semantic

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"sync"

	"github.com/recap/recap/embed"
	"github.com/recap/recap/internal/bucket"
	"github.com/recap/recap/internal/redact"
	"github.com/recap/recap/internal/vectors"
	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

const (
	rowsBucket     bucket.Bucket = "vectors"          // shelf, last id → the id before the first, and vectors
	progressBucket bucket.Bucket = "vectors.progress" // shelf → progress
	spacesBucket   bucket.Bucket = "vectors.spaces"   // space → spaceRecord
)

// Only the start of a long message is embedded; keywords cover all of it.
const (
	maxSaidChunks = 32
	maxToolChunks = 4
)

// maxCached is how many vectors stay in memory beyond those that a search needs.
const maxCached = 250_000

// A kind is what a vector stands for.
type kind int

const (
	messages    kind = iota // by ID
	checkpoints             // by Seq
)

// A shelf holds one session's vectors of one kind in one space.
type shelf struct {
	session, space int
	kind           kind
}

func (s shelf) key(more ...int) bucket.Key {
	return append(bucket.Key{s.session, s.space, int(s.kind)}, more...)
}

type progress struct{ Through, Vectors, Bytes int }

// loaded is a shelf in memory.
type loaded struct {
	vectors.Index
	through int
}

// An Index serves the vectors of one embedder. Those of a model are stored, and
// made by [Index.CatchUp]. Trigram vectors are made when they are needed, and
// live only in memory. An Index is safe for concurrent use.
type Index struct {
	store   store.Store
	archive *store.Archive
	model   *model // nil for trigrams

	catchingUp chan struct{} // full while a batch is being embedded

	mu      sync.Mutex // also guards the contents of the shelves
	shelves map[shelf]*loaded
}

// New returns an index for the embedder, where nil means [embed.Trigram].
func New(s store.Store, archive *store.Archive, e embed.Embedder) *Index {
	x := &Index{store: s, archive: archive, catchingUp: make(chan struct{}, 1), shelves: map[shelf]*loaded{}}
	if e != nil && e.Space() != (embed.Trigram{}).Space() {
		x.model = &model{embedder: e, store: s}
	}
	return x
}

// Stored reports whether the vectors are a model's.
func (x *Index) Stored() bool { return x.model != nil }

// chunksOf returns the redacted pieces of a message that get vectors.
func chunksOf(m transcript.Message) (chunks []string) {
	if m.Role == transcript.RoleSystem || m.Origin == transcript.OriginHint {
		return nil
	}
	limit := maxSaidChunks
	if m.Origin == transcript.OriginInjected || !m.Has(transcript.KindText) {
		limit = maxToolChunks
	} else if m.Has(transcript.KindCall) {
		limit = min(limit, len(m.Text())/embed.ChunkBytes+maxToolChunks)
	}
	for chunk := range embed.Chunks(transcript.Render(redact.Message(m))) {
		if chunks = append(chunks, chunk); len(chunks) == limit {
			break
		}
	}
	return chunks
}

// groupOf tells requests, replies, calls and output apart.
func groupOf(m transcript.Message) uint8 {
	switch {
	case m.Human():
		return 0
	case m.Role == transcript.RoleAssistant && m.Has(transcript.KindText):
		return 1
	case m.Role == transcript.RoleAssistant:
		return 2
	}
	return 3
}

// A batch is the chunks of consecutive messages or checkpoints.
type batch struct {
	through int
	ids     []int
	groups  []uint8
	chunks  []string
}

func (b *batch) add(id int, group uint8, chunks []string) {
	b.through = id
	for _, chunk := range chunks {
		b.ids, b.groups, b.chunks = append(b.ids, id), append(b.groups, group), append(b.chunks, chunk)
	}
}

func (b *batch) addTo(x *vectors.Index, embedded [][]float32) error {
	for i, v := range embedded {
		if err := x.Add(b.ids[i], b.groups[i], v); err != nil {
			return err
		}
	}
	return nil
}

// batchChunks is the size from which a batch is committed, and so about the most
// work that an interruption loses.
const batchChunks = 120

// next returns the batch that follows an id. At the end it gets no further.
func (x *Index) next(tx store.Tx, s store.Session, k kind, after int) (batch, error) {
	b := batch{through: after}
	if k == checkpoints {
		all, err := x.archive.Compactions(tx, s, after)
		for i := 0; i < len(all) && len(b.chunks) < batchChunks; i++ {
			b.add(all[i].Seq, 0, passagesOf(all[i]))
		}
		return b, err
	}
	for m, err := range x.archive.Messages(tx, s, transcript.ID(after+1), s.Last) {
		if err != nil {
			return b, err
		}
		if b.add(int(m.ID), groupOf(m), chunksOf(m)); len(b.chunks) >= batchChunks {
			break
		}
	}
	return b, nil
}

// load returns a shelf with all that there is for it. x.mu is held.
func (x *Index) load(ctx context.Context, tx store.Tx, s store.Session, space int, k kind) (*loaded, error) {
	at := shelf{s.Num, space, k}
	l := x.shelves[at]
	if l == nil {
		l = new(loaded)
	}
	delete(x.shelves, at) // a failure leaves it half updated
	var err error
	if x.model == nil {
		err = x.compute(ctx, tx, s, k, l)
	} else if err = l.read(tx, at); err != nil && l.through > 0 { // it was rebuilt meanwhile
		l = new(loaded)
		err = l.read(tx, at)
	}
	if err != nil {
		return nil, err
	}
	x.shelves[at] = l
	return l, nil
}

func (x *Index) compute(ctx context.Context, tx store.Tx, s store.Session, k kind, l *loaded) error {
	for {
		b, err := x.next(tx, s, k, l.through)
		if err != nil || b.through == l.through {
			return err
		}
		embedded, err := embed.Trigram{}.Embed(ctx, b.chunks)
		if err := errors.Join(err, b.addTo(&l.Index, embedded)); err != nil {
			return err
		}
		l.through = b.through
	}
}

func (l *loaded) read(tx store.Tx, at shelf) error {
	return rowsBucket.After(tx, at.key(), l.through, func(key bucket.Key, value []byte) error {
		if len(value) < 4 || int(binary.BigEndian.Uint32(value)) != l.through || l.Load(value[4:]) != nil {
			return fmt.Errorf("%w: the vectors of session %d", store.ErrCorrupt, at.session)
		}
		l.through = key[len(key)-1]
		return nil
	})
}

// trim drops the shelves that are not in use if they have grown too many. x.mu is held.
func (x *Index) trim(inUse map[int]*loaded) {
	idle := 0
	for at, l := range x.shelves {
		if inUse[at.session] != l {
			idle += l.Len()
		}
	}
	for at, l := range x.shelves {
		if idle > maxCached && inUse[at.session] != l {
			delete(x.shelves, at)
		}
	}
}

// Vectors returns a function that gives the vector of each of a session's
// messages, or nil for one that has none.
func (x *Index) Vectors(ctx context.Context, session int) (func(transcript.ID) []float32, error) {
	space, err := x.CatchUp(ctx, session)
	if err != nil {
		return nil, err
	}
	var l *loaded
	err = x.store.View(ctx, func(tx store.Tx) error {
		s, err := x.archive.SessionByNum(tx, session)
		if err == nil {
			x.mu.Lock()
			defer x.mu.Unlock()
			l, err = x.load(ctx, tx, s, space, messages)
			delete(x.shelves, shelf{session, space, messages}) // it is the caller's now
		}
		return err
	})
	return func(id transcript.ID) []float32 { return embed.Mean(l.Vectors(int(id))) }, err
}
