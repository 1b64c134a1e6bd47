package semantic

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"sync"
	"time"

	"github.com/recap/recap/embed"
	"github.com/recap/recap/internal/bucket"
	"github.com/recap/recap/internal/redact"
	"github.com/recap/recap/internal/text"
	"github.com/recap/recap/store"
)

// probe goes with every request. A server can change its model and keep its
// name, but the probe's vector then changes.
const (
	probe       = "Which model answers?"
	sameProbe   = 0.98
	probeLength = 0.5 // below it the probe's vector is zeros
)

// rest is how long queries leave a model alone after it has failed, so that each
// does not wait for it anew.
const rest = 15 * time.Second

// A model is an embedder whose vectors are worth storing.
type model struct {
	embedder embed.Embedder
	store    store.Store

	mu       sync.Mutex
	current  spaceRecord
	failure  error
	failedAt time.Time
	waited   time.Duration // a query that would wait longer may try again
}

// A spaceRecord identifies a vector space.
type spaceRecord struct {
	ID    int
	Name  string
	Probe []float32
}

func (s *spaceRecord) matches(name string, v []float32) bool {
	return s.Name == name && len(s.Probe) == len(v) &&
		(embed.Cosine(s.Probe, v) >= sameProbe || embed.Cosine(v, v)+embed.Cosine(s.Probe, s.Probe) < probeLength)
}

// embed returns the vectors of redacted texts, and the space that they are in.
func (m *model) embed(ctx context.Context, texts []string) (space spaceRecord, embedded [][]float32, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("the embedder panicked: %v", p)
		}
	}()
	if embedded, err = embed.Checked(ctx, m.embedder, append(slices.Clip(texts), probe)); err != nil {
		return space, nil, err
	}
	space, err = m.identify(ctx, embedded[len(texts)])
	return space, embedded[:len(texts)], err
}

// identify finds the stored space that the probe's vector belongs to, or names a new one.
func (m *model) identify(ctx context.Context, v []float32) (spaceRecord, error) {
	name := m.embedder.Space()
	m.mu.Lock()
	space := m.current
	m.mu.Unlock()
	if space.matches(name, v) {
		return space, nil
	}
	found := false
	find := func(tx store.Tx) error {
		known, err := spaces(tx)
		if i := slices.IndexFunc(known, func(s spaceRecord) bool { return s.matches(name, v) }); i >= 0 {
			space, found = known[i], true
		}
		return err
	}
	err := m.store.View(ctx, find)
	if err == nil && !found {
		err = m.store.Update(ctx, func(tx store.Tx) error {
			if err := find(tx); err != nil || found {
				return err
			}
			// An id from the content is not reused for another space after a removal.
			space = spaceRecord{int(crc32.ChecksumIEEE(fmt.Append(nil, name, v))>>1) | 1, name, v}
			return spacesBucket.PutJSON(tx, bucket.Key{space.ID}, space)
		})
	}
	if err == nil {
		m.mu.Lock()
		m.current = space
		m.mu.Unlock()
	}
	return space, err
}

func spaces(tx store.Tx) (all []spaceRecord, _ error) {
	err := spacesBucket.Each(tx, nil, func(_ bucket.Key, value []byte) error {
		all = append(all, spaceRecord{})
		return spacesBucket.Decode(value, &all[len(all)-1])
	})
	return all, err
}

// A Query is an embedded question.
type Query struct {
	space  int // zero for trigrams
	vector []float32
	weight float64 // of the vectors beside keywords
}

// Query embeds the start of a question, redacted, and gives a model so much time.
func (x *Index) Query(ctx context.Context, question string, timeout time.Duration) (Query, error) {
	const maxChunks = 4
	chunks := slices.Collect(embed.Chunks(text.Head(redact.String(question), maxChunks*embed.ChunkBytes)))
	if x.model == nil {
		embedded, err := embed.Trigram{}.Embed(ctx, chunks)
		return Query{0, embed.Mean(embedded), weightOf(question)}, err
	}
	m := x.model
	m.mu.Lock()
	failure, resting := m.failure, time.Since(m.failedAt) < rest && timeout <= m.waited
	m.mu.Unlock()
	if resting {
		return Query{}, failure
	}
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	space, embedded, err := m.embed(limited, chunks)
	if err != nil && ctx.Err() == nil {
		if errors.Is(err, context.DeadlineExceeded) {
			err = fmt.Errorf("no answer within %v", timeout)
		}
		m.mu.Lock()
		m.failure, m.failedAt, m.waited = err, time.Now(), timeout
		m.mu.Unlock()
	}
	return Query{space.ID, embed.Mean(embedded), weightOf(question)}, err
}
