package recap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/recap/recap/store"
	"github.com/recap/recap/store/sqlite"
	"github.com/recap/recap/transcript"
)

// A Key names a session: the project, usually its folder, and an id within it.
type Key = store.Key

// ErrNotFound is wrapped by the errors for a session or message that does not exist.
var ErrNotFound = store.ErrNotFound

// An Engine serves the sessions of all projects from one store. It is safe for
// concurrent use, and several processes may open the same folder.
type Engine struct {
	options  Options
	store    store.Store
	archive  *store.Archive
	features []feature
	feed     feed

	recall   recallState
	semantic semanticState
	memory   memoryState
}

// Open returns an Engine whose data is in dir, which it creates if need be.
// With [Options.Store] set, dir is not used.
func Open(ctx context.Context, dir string, options *Options) (*Engine, error) {
	e := &Engine{options: options.filled(), archive: store.NewArchive()}
	e.store = e.options.Store
	if err := e.options.check(); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	if e.store == nil {
		db, err := sqlite.Open(ctx, dir, nil)
		if err != nil {
			return nil, err
		}
		e.store = db
	}
	if err := e.openFeatures(); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

// Close stops the Engine's background work and closes its store.
func (e *Engine) Close() error {
	for _, f := range slices.Backward(e.features) {
		if f.stop != nil {
			f.stop()
		}
	}
	e.feed.close()
	if e.store == nil {
		return nil
	}
	return e.store.Close()
}

// Session opens the session with the given key, and creates it if it is new.
// Keep the result for as long as the conversation goes on.
func (e *Engine) Session(ctx context.Context, key Key) (*Session, error) {
	info, err := e.Lookup(ctx, key)
	if errors.Is(err, ErrNotFound) {
		err = e.store.Update(ctx, func(tx store.Tx) (err error) {
			info, err = e.ensure(tx, key)
			return err
		})
	}
	if err != nil {
		return nil, err
	}
	return e.openSession(ctx, info)
}

// ensure returns the session's record, which it creates if there is none.
func (e *Engine) ensure(tx store.Tx, key Key) (store.Session, error) {
	if key.ID == "" {
		return store.Session{}, errors.New("recap: a session needs an ID")
	}
	info, err := e.archive.Session(tx, key)
	if errors.Is(err, ErrNotFound) {
		return e.archive.Create(tx, key, e.options.Now())
	}
	return info, err
}

// Fork starts the session to as a copy of from, with its head at the given
// message, or at from's head if that is zero. Messages keep their ids.
func (e *Engine) Fork(ctx context.Context, from, to Key, at transcript.ID) (*Session, error) {
	var fork store.Session
	err := e.store.Update(ctx, func(tx store.Tx) error {
		source, err := e.archive.Session(tx, from)
		if err != nil {
			return err
		}
		fork, err = e.archive.Fork(tx, source, to, cmp.Or(at, source.Head), e.options.Now())
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("forking %s: %w", from.ID, err)
	}
	return e.openSession(ctx, fork)
}

// Lookup returns the record of a stored session.
func (e *Engine) Lookup(ctx context.Context, key Key) (store.Session, error) {
	return read(ctx, e, func(tx store.Tx) (store.Session, error) { return e.archive.Session(tx, key) })
}

// Sessions lists a project's sessions, or those of all projects if it is empty.
func (e *Engine) Sessions(ctx context.Context, project string) ([]store.Session, error) {
	return read(ctx, e, func(tx store.Tx) ([]store.Session, error) { return e.archive.Sessions(tx, project) })
}

// Messages returns the originals whose ids lie from one to another, whatever
// branch they are on. Their secrets are not masked.
func (e *Engine) Messages(ctx context.Context, key Key, from, through transcript.ID) ([]transcript.Message, error) {
	return readSession(ctx, e, key, func(tx store.Tx, info store.Session) (messages []transcript.Message, _ error) {
		if from < 1 || from > info.Last {
			return nil, fmt.Errorf("message %v of %s, which has %d: %w", from, key.ID, info.Last, ErrNotFound)
		}
		for m, err := range e.archive.Messages(tx, info, from, min(through, info.Last)) {
			if err != nil {
				return nil, err
			}
			messages = append(messages, m)
		}
		return messages, nil
	})
}

// Compactions returns a session's compactions, oldest first, on all branches.
func (e *Engine) Compactions(ctx context.Context, key Key) ([]store.Compaction, error) {
	return readSession(ctx, e, key, func(tx store.Tx, info store.Session) ([]store.Compaction, error) {
		return e.archive.Compactions(tx, info, 0)
	})
}

// read returns what get finds in a snapshot of the store.
func read[T any](ctx context.Context, e *Engine, get func(store.Tx) (T, error)) (found T, err error) {
	err = e.store.View(ctx, func(tx store.Tx) error {
		found, err = get(tx)
		return err
	})
	return found, err
}

// readSession is like read, for one session.
func readSession[T any](ctx context.Context, e *Engine, key Key, get func(store.Tx, store.Session) (T, error)) (T, error) {
	return read(ctx, e, func(tx store.Tx) (found T, _ error) {
		info, err := e.archive.Session(tx, key)
		if err != nil {
			return found, err
		}
		return get(tx, info)
	})
}
