package recall

import (
	"context"
	"errors"
	"sort"

	"github.com/recap/recap/internal/postings"
	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

// A corpus is the indexed sessions in scope, as one transaction sees them. Its
// passages are numbered across the sessions.
type corpus struct {
	tx       store.Tx
	sources  []source
	passages int
	notes    []string
}

type source struct {
	store.Session
	table
	reach
	index postings.Index
	base  uint32 // the corpus's number for its first passage
}

// withCorpus calls fn on the sessions in scope, first indexing those whose index
// ends before the given message. If the store cannot be written, fn gets the
// index as it is.
func (h *History) withCorpus(ctx context.Context, from store.Key, scope Scope, through transcript.ID, fn func(*corpus) error) error {
	var behind []store.Key
	err := h.store.View(ctx, func(tx store.Tx) error {
		c, err := h.openCorpus(tx, from, scope)
		if err != nil {
			return err
		}
		for i := range c.sources {
			if s := &c.sources[i]; s.index.Through() < int(min(through, s.Last)) {
				behind = append(behind, s.Key)
			}
		}
		if behind != nil {
			return nil
		}
		return h.use(c, scope, fn)
	})
	if err != nil || behind == nil {
		return err
	}
	stale := h.catchUp(ctx, behind)
	return h.store.View(ctx, func(tx store.Tx) error {
		c, err := h.openCorpus(tx, from, scope)
		if err != nil {
			return err
		}
		if stale != nil {
			h.opts.Logger.WarnContext(ctx, "recall could not update its index", "error", stale)
			c.notes = append(c.notes, "The latest messages were not searched, as indexing failed: "+stale.Error())
		}
		return h.use(c, scope, fn)
	})
}

// catchUp takes a transaction for each session, so that other writers get a turn.
func (h *History) catchUp(ctx context.Context, keys []store.Key) error {
	for _, key := range keys {
		err := h.store.Update(ctx, func(tx store.Tx) error {
			s, err := h.archive.Session(tx, key)
			if err != nil {
				return err
			}
			return h.CatchUp(tx, s)
		})
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
	}
	return nil
}

func (h *History) openCorpus(tx store.Tx, from store.Key, scope Scope) (*corpus, error) {
	sessions, err := h.sessions(tx, from, scope)
	if err != nil {
		return nil, err
	}
	c := &corpus{tx: tx, sources: make([]source, len(sessions))}
	for i, session := range sessions {
		s := &c.sources[i]
		if s.index, err = postings.Open(tx, session.Num); err != nil {
			return nil, err
		}
		s.Session, s.base = session, uint32(c.passages)
		c.passages += s.index.Docs()
	}
	return c, nil
}

func (h *History) use(c *corpus, scope Scope, fn func(*corpus) error) (err error) {
	for i := range c.sources {
		s := &c.sources[i]
		if s.table, err = h.cache.table(c.tx, s.Num, &s.index); err != nil {
			return err
		}
		if err := s.index.Use(c.tx, &h.cache.rows); err != nil {
			return err
		}
		// An edit among messages that are not indexed yet holds too.
		if scope.branchOnly() || s.edited || s.index.Through() < int(s.Last) {
			if s.reach, err = h.reach(c.tx, s.Session, scope); err != nil {
				return err
			}
		}
	}
	return fn(c)
}

// sourceOf returns the session of a passage, and its number there.
func (c *corpus) sourceOf(passage uint32) (*source, uint32) {
	s := &c.sources[sort.Search(len(c.sources), func(i int) bool { return c.sources[i].base > passage })-1]
	return s, passage - s.base
}

// passageAfter returns the corpus's number for the first passage after a message.
func (s *source) passageAfter(id transcript.ID) uint32 {
	if int(id) >= len(s.messages) {
		return s.base + uint32(len(s.passages))
	}
	return s.base + s.messages[id].first
}

// shown returns the ID under which a passage may be shown, or zero.
func (s *source) shown(passage uint32) transcript.ID {
	return s.shownAs(transcript.ID(s.passages[passage].message), s.messageOf(passage).flags&flagEdit != 0)
}
