package semantic

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/recap/recap/internal/bucket"
	"github.com/recap/recap/internal/vectors"
	"github.com/recap/recap/store"
)

// batchTimeout keeps a server that has hung from holding a catch-up for ever.
const batchTimeout = 2 * time.Minute

// ErrModelChanged means that the embedder's vectors moved to another space
// during a catch-up. The next one fills the new space.
var ErrModelChanged = errors.New("the embedder changed its model meanwhile")

// CatchUp embeds what a session has gained, and returns the space that it is in.
// It commits batch by batch, and holds no transaction while it waits for the
// model. It goes on where it last stopped in that space, in any process.
func (x *Index) CatchUp(ctx context.Context, session int) (space int, _ error) {
	if x.model == nil {
		return 0, nil
	}
	current, _, err := x.embedBatch(ctx, nil)
	// Checkpoints come last, so a session whose checkpoints are done has vectors
	// for all that has left its view.
	for _, k := range [...]kind{messages, checkpoints} {
		for more := true; more && err == nil; {
			more, err = x.step(ctx, shelf{session, current.ID, k})
		}
	}
	return current.ID, err
}

func (x *Index) embedBatch(ctx context.Context, chunks []string) (spaceRecord, [][]float32, error) {
	ctx, cancel := context.WithTimeout(ctx, batchTimeout)
	defer cancel()
	return x.model.embed(ctx, chunks)
}

// step embeds and stores one batch, and reports whether there was one.
func (x *Index) step(ctx context.Context, at shelf) (bool, error) {
	select {
	case x.catchingUp <- struct{}{}:
		defer func() { <-x.catchingUp }()
	case <-ctx.Done():
		return false, ctx.Err()
	}
	var before progress
	var b batch
	err := x.store.View(ctx, func(tx store.Tx) error {
		s, err := x.archive.SessionByNum(tx, at.session)
		if err == nil {
			err = progressBucket.GetJSON(tx, at.key(), &before)
		}
		if err == nil {
			b, err = x.next(tx, s, at.kind, before.Through)
		}
		return err
	})
	if err != nil || b.through == before.Through {
		return false, err
	}
	space, embedded, err := x.embedBatch(ctx, b.chunks)
	if err != nil {
		return false, err
	}
	if space.ID != at.space {
		return false, ErrModelChanged
	}
	var fresh vectors.Index
	if err := b.addTo(&fresh, embedded); err != nil {
		return false, err
	}
	row := append(binary.BigEndian.AppendUint32(nil, uint32(before.Through)), fresh.Encode()...)
	return true, x.store.Update(ctx, func(tx store.Tx) error {
		if _, err := x.archive.SessionByNum(tx, at.session); err != nil {
			return err // deleted meanwhile, and its vectors must not come back
		}
		var now progress
		if err := progressBucket.GetJSON(tx, at.key(), &now); err != nil || now != before {
			return err // another process was quicker
		}
		return errors.Join(
			spacesBucket.PutJSON(tx, bucket.Key{space.ID}, space), // in case it was removed meanwhile
			rowsBucket.Put(tx, at.key(b.through), row),
			progressBucket.PutJSON(tx, at.key(), progress{b.through, now.Vectors + fresh.Len(), now.Bytes + len(row)}),
		)
	})
}

// Totals describe the stored vectors of one model.
type Totals struct {
	Space     string
	Dimension int
	Messages  int // how many are embedded
	Vectors   int
	Bytes     int
}

// Spaces describes all the vectors in the store.
func Spaces(tx store.Tx) ([]Totals, error) {
	known, err := spaces(tx)
	if err != nil {
		return nil, err
	}
	all, byID := make([]Totals, len(known)), map[int]*Totals{}
	for i, s := range known {
		all[i], byID[s.ID] = Totals{Space: s.Name, Dimension: len(s.Probe)}, &all[i]
	}
	return all, progressBucket.Each(tx, nil, func(key bucket.Key, value []byte) error {
		var p progress
		err := progressBucket.Decode(value, &p)
		if s := byID[spaceOf(key)]; s != nil {
			if s.Vectors, s.Bytes = s.Vectors+p.Vectors, s.Bytes+p.Bytes; kind(key[2]) == messages {
				s.Messages += p.Through
			}
		}
		return err
	})
}

func spaceOf(shelfKey bucket.Key) int {
	if len(shelfKey) < 3 {
		return 0
	}
	return shelfKey[1]
}

// KeepOnly removes the vectors of all other spaces.
func (x *Index) KeepOnly(tx store.Tx, space int) error {
	x.drop(func(at shelf) bool { return at.space != space })
	other := func(key bucket.Key) bool { return spaceOf(key) != space }
	return errors.Join(
		rowsBucket.Clear(tx, nil, other), progressBucket.Clear(tx, nil, other),
		spacesBucket.Clear(tx, nil, func(key bucket.Key) bool { return len(key) == 0 || key[0] != space }),
	)
}

// Reset removes all vectors.
func (x *Index) Reset(tx store.Tx) error { return x.KeepOnly(tx, -1) }

// Forget removes a session's vectors, in every space.
func (x *Index) Forget(tx store.Tx, s store.Session) error {
	x.drop(func(at shelf) bool { return at.session == s.Num })
	return errors.Join(rowsBucket.Clear(tx, bucket.Key{s.Num}, nil), progressBucket.Clear(tx, bucket.Key{s.Num}, nil))
}

func (x *Index) drop(doomed func(shelf) bool) {
	x.mu.Lock()
	defer x.mu.Unlock()
	maps.DeleteFunc(x.shelves, func(at shelf, _ *loaded) bool { return doomed(at) })
}

// Verify describes the vectors that cannot be read or have outlived their session.
func (x *Index) Verify(tx store.Tx) ([]string, error) {
	faults, err := bucket.Orphans(tx, x.archive, rowsBucket, progressBucket)
	if err != nil {
		return nil, err
	}
	err = progressBucket.Each(tx, nil, func(key bucket.Key, value []byte) error {
		var p progress
		var l loaded
		if len(key) != 3 || progressBucket.Decode(value, &p) != nil || l.read(tx, shelf{key[0], key[1], kind(key[2])}) != nil ||
			l.through != p.Through || l.Len() != p.Vectors {
			faults = append(faults, fmt.Sprintf("the vectors under %v are damaged", key))
		}
		return nil
	})
	return faults, err
}
