// Package sqlite is the default [store.Store]: one SQLite database in a folder,
// which any number of goroutines and processes may use at once.
//
// The database is in write-ahead mode, so readers never wait for the writer. The
// folder must be on a local file system.
package sqlite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/recap/recap/store"
)

// FileName is the name of the database in its folder.
const FileName = "recap.db"

// maxIdle bounds the connections that are kept for later transactions.
const maxIdle = 8

// Options adjust a [Store]. The zero value, or nil, means the defaults.
type Options struct {
	// BusyTimeout is how long an update waits while another process writes;
	// a minute by default.
	BusyTimeout time.Duration

	// VFS names a file system that is registered with the driver's package vfs.
	// The default is that of the operating system.
	VFS string
}

// A Store is an open database.
type Store struct {
	path    string
	options Options
	writing chan struct{} // a mutex for which the wait can be cancelled
	damaged atomic.Bool   // SQLite has met corruption, so nothing more is written

	mu     sync.Mutex
	idle   []*conn // the last is the one with the warmest cache
	closed bool
}

var _ interface {
	store.Store
	store.Backuper
	store.Checker
	store.Purger
	store.Sizer
} = (*Store)(nil)

// Open opens the store in dir. It creates the folder and the database, for their
// owner only, if they are missing. A database that it cannot use is left as it is,
// and the error is [store.ErrCorrupt], [store.ErrForeign] or [store.ErrNewer].
func Open(ctx context.Context, dir string, options *Options) (*Store, error) {
	if dir == "" {
		return nil, errors.New("open store: no folder was named")
	}
	path, err := filepath.Abs(filepath.Join(dir, FileName))
	if err != nil {
		return nil, fmt.Errorf("open store: %w", err)
	}
	s := &Store{path: path, writing: make(chan struct{}, 1)}
	if options != nil {
		s.options = *options
	}
	s.options.BusyTimeout = cmp.Or(s.options.BusyTimeout, time.Minute)

	if err := createPrivate(path); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("open store: %w", err)
	}
	if err := s.withConn(ctx, func(*conn) error { return nil }); err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	return s, nil
}

// createPrivate creates an empty file and its folder, for their owner only.
func createPrivate(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return f.Close()
}

// View implements [store.Store].
func (s *Store) View(ctx context.Context, fn func(store.Tx) error) error {
	return s.withConn(ctx, func(c *conn) error { return c.transact(false, fn) })
}

// Update implements [store.Store].
func (s *Store) Update(ctx context.Context, fn func(store.Tx) error) error {
	return s.withWriter(ctx, func(c *conn) error { return c.transact(true, fn) })
}

// Sync implements [store.Store].
func (s *Store) Sync(ctx context.Context) error {
	return s.withConn(ctx, (*conn).syncLog)
}

// Close implements [store.Store]. Transactions that are under way still finish.
func (s *Store) Close() error {
	s.mu.Lock()
	idle := s.idle
	s.idle, s.closed = nil, true
	s.mu.Unlock()

	var errs []error
	for _, c := range idle {
		errs = append(errs, c.close())
	}
	return errors.Join(errs...)
}

// withWriter is withConn for one goroutine at a time. Goroutines queue here, so
// that only processes have to poll for SQLite's lock.
func (s *Store) withWriter(ctx context.Context, fn func(*conn) error) error {
	select {
	case s.writing <- struct{}{}:
		defer func() { <-s.writing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if s.damaged.Load() {
		return fmt.Errorf("%w: nothing more is written to %s", store.ErrCorrupt, s.path)
	}
	return s.withConn(ctx, fn)
}

// withConn lends fn a connection that ctx interrupts.
func (s *Store) withConn(ctx context.Context, fn func(*conn) error) error {
	c, err := s.acquire(ctx)
	if err != nil {
		return err
	}
	defer s.release(c)
	c.db.SetInterrupt(ctx)
	return fn(c)
}

func (s *Store) acquire(ctx context.Context) (*conn, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	s.mu.Lock()
	closed := s.closed
	var c *conn
	if last := len(s.idle) - 1; last >= 0 {
		c, s.idle = s.idle[last], s.idle[:last]
	}
	s.mu.Unlock()
	switch {
	case closed:
		return nil, store.ErrClosed
	case c != nil:
		return c, nil
	}
	return s.connect(ctx)
}

func (s *Store) release(c *conn) {
	reusable := c.reset()
	s.mu.Lock()
	if reusable = reusable && !s.closed && len(s.idle) < maxIdle; reusable {
		s.idle = append(s.idle, c)
	}
	s.mu.Unlock()
	if !reusable {
		_ = c.close() // what it committed is in the log, whatever becomes of it
	}
}
