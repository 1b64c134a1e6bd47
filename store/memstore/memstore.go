// Package memstore is a [store.Store] in memory, for tests and for sessions that
// need not outlive their process.
package memstore

import (
	"context"
	"hash/maphash"
	"sync/atomic"

	"github.com/recap/recap/store"
)

// A Store keeps its buckets in memory. Views never wait, not even for an update.
type Store struct {
	root    atomic.Pointer[node]
	closed  atomic.Bool
	writing chan struct{} // a mutex for which the wait can be cancelled
	seed    maphash.Seed
}

var _ store.Store = (*Store)(nil)

// New returns an empty store.
func New() *Store {
	return &Store{writing: make(chan struct{}, 1), seed: maphash.MakeSeed()}
}

// View implements [store.Store].
func (s *Store) View(ctx context.Context, fn func(store.Tx) error) error {
	if err := s.usable(ctx); err != nil {
		return err
	}
	return fn(&tx{root: s.root.Load()})
}

// Update implements [store.Store].
func (s *Store) Update(ctx context.Context, fn func(store.Tx) error) error {
	select {
	case s.writing <- struct{}{}:
		defer func() { <-s.writing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := s.usable(ctx); err != nil {
		return err
	}
	t := &tx{root: s.root.Load(), writable: true, seed: s.seed}
	if err := fn(t); err != nil {
		return err
	}
	s.root.Store(t.root)
	return nil
}

// Sync implements [store.Store]. There is no disk to wait for.
func (s *Store) Sync(ctx context.Context) error { return s.usable(ctx) }

// Close implements [store.Store].
func (s *Store) Close() error {
	s.closed.Store(true)
	return nil
}

func (s *Store) usable(ctx context.Context) error {
	if s.closed.Load() {
		return store.ErrClosed
	}
	return ctx.Err()
}

type tx struct {
	root     *node
	writable bool
	seed     maphash.Seed
}

func (t *tx) Get(bucket string, name []byte) ([]byte, error) {
	return t.root.get(key{bucket, string(name)}), nil
}

func (t *tx) Put(bucket string, name, value []byte) error {
	if !t.writable {
		return store.ErrReadOnly
	}
	own := make([]byte, len(value)) // not nil, which would mean absent
	copy(own, value)
	t.root = t.root.with(key{bucket, string(name)}, own, t.seed)
	return nil
}

func (t *tx) Delete(bucket string, name []byte) error {
	if !t.writable {
		return store.ErrReadOnly
	}
	t.root = t.root.without(key{bucket, string(name)})
	return nil
}

func (t *tx) Scan(bucket string, from, to []byte, yield func(key, value []byte) bool) error {
	t.root.ascend(key{bucket, string(from)}, func(n *node) bool {
		return n.key.bucket == bucket && (to == nil || n.key.name < string(to)) && yield([]byte(n.key.name), n.value)
	})
	return nil
}
