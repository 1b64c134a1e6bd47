package recap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/recap/recap/dedup"
	"github.com/recap/recap/internal/redact"
	"github.com/recap/recap/internal/repeats"
	"github.com/recap/recap/internal/semantic"
	"github.com/recap/recap/store"
)

// SemanticOptions configure the use of vectors and the folding of repeats. The
// zero value is the default.
type SemanticOptions struct {
	// Timeout is how long a search waits for [Options.Embedder] before it makes do
	// with keywords; 5 seconds by default.
	Timeout time.Duration

	// Trigram ranks searches by trigram vectors too, where there is no Embedder.
	// It finds misspelled words, but the first search has to read all in scope.
	Trigram bool

	// Diversity, from 0 to 1, is how much a search prefers hits that are unlike
	// those above them (maximal marginal relevance). By default it does not.
	Diversity float64

	// Inline is how many related checkpoints are quoted when a session is resumed
	// or changes branch: 3 by default, and none if negative.
	Inline int

	// CrossProject lets those come from other projects too.
	CrossProject bool

	// Floor is the least cosine of a related passage with the prompt, 0.5 by
	// default. CrossProjectFloor is that for another project's, and is by default
	// 0.15 higher.
	Floor, CrossProjectFloor float64

	// Tree says whether related checkpoints are also found through their topics.
	Tree TreeMode

	// Dedup configures the folding of repeats in search results.
	Dedup dedup.Options
}

// A TreeMode says what is done with the tree of topics over checkpoints.
type TreeMode string

// The modes.
const (
	TreeOff    TreeMode = "off"    // the default
	TreeShadow TreeMode = "shadow" // log what it would add
	TreeServe  TreeMode = "serve"
)

func (o SemanticOptions) filled() (SemanticOptions, error) {
	o.Timeout, o.Inline, o.Floor = cmp.Or(o.Timeout, 5*time.Second), cmp.Or(o.Inline, 3), cmp.Or(o.Floor, 0.5)
	o.CrossProjectFloor, o.Tree = cmp.Or(o.CrossProjectFloor, min(1, o.Floor+0.15)), cmp.Or(o.Tree, TreeOff)
	switch {
	case o.Tree != TreeOff && o.Tree != TreeShadow && o.Tree != TreeServe:
		return o, fmt.Errorf("recap: the tree's mode %q is not off, shadow or serve", o.Tree)
	case !(o.Diversity >= 0 && o.Diversity <= 1):
		return o, fmt.Errorf("recap: the diversity %v is not between 0 and 1", o.Diversity)
	case !(o.Floor > 0 && o.Floor <= o.CrossProjectFloor && o.CrossProjectFloor <= 1):
		return o, fmt.Errorf("recap: the floors %v and %v must ascend from 0 to 1", o.Floor, o.CrossProjectFloor)
	case o.Timeout < 0:
		return o, errors.New("recap: the embedder's timeout is negative")
	}
	return o, nil
}

type semanticState struct {
	SemanticOptions
	journal  *repeats.Journal
	vectors  *semantic.Index // the Embedder's
	trigrams *semantic.Index // for when that is not ready
	worker   *semantic.Worker
}

func (e *Engine) openSemantic() (f feature, err error) {
	s := &e.semantic
	if s.SemanticOptions, err = e.options.Semantic.filled(); err != nil {
		return f, err
	}
	if s.journal, err = repeats.NewJournal(s.Dedup, e.store, e.archive); err != nil {
		return f, err
	}
	s.vectors, s.trigrams = semantic.New(e.store, e.archive, e.options.Embedder), semantic.New(e.store, e.archive, nil)
	s.worker = semantic.NewWorker(s.vectors, func(info store.Session, err error) { e.semanticFault(info.Key, "embedding", err) })
	return feature{
		name: "semantic", hint: e.inlineRelated, archived: s.worker.Add, stop: s.worker.Stop,
		forget: func(tx store.Tx, info store.Session) error {
			return errors.Join(s.journal.Forget(tx, info), s.vectors.Forget(tx, info))
		},
		reset: func(tx store.Tx) error { return errors.Join(s.journal.Reset(tx), s.vectors.Reset(tx)) },
		verify: func(tx store.Tx) ([]string, error) {
			faults, err := s.journal.Verify(tx)
			more, errMore := s.vectors.Verify(tx)
			return append(faults, more...), errors.Join(err, errMore)
		},
	}, nil
}

func (e *Engine) semanticFault(key Key, doing string, err error) {
	e.publish(Event{Kind: EventFault, Session: key, Detail: doing + ": " + redact.String(err.Error())})
}

// ErrNoEmbedder means that there are no vectors to store, since trigram vectors
// are made when they are needed.
var ErrNoEmbedder = errors.New("recap: no embedder is configured")

// Embed gives vectors to all that the sessions have gained, and returns when it
// is done. The Engine also does so by itself, in the background, after an import
// or a compaction. Work that is interrupted goes on where it stopped.
//
// With no key Embed covers the whole store, and then removes the vectors of all
// other embedders.
func (e *Engine) Embed(ctx context.Context, keys ...Key) error {
	if !e.semantic.vectors.Stored() {
		return ErrNoEmbedder
	}
	var sessions []store.Session
	var err error
	if len(keys) == 0 {
		sessions, err = e.Sessions(ctx, "")
	}
	for i := 0; i < len(keys) && err == nil; i++ {
		sessions = append(sessions, store.Session{})
		sessions[i], err = e.Lookup(ctx, keys[i])
	}
	if err != nil {
		return err
	}
	space := 0
	for _, info := range sessions {
		if space, err = e.semantic.vectors.CatchUp(ctx, info.Num); err != nil && !errors.Is(err, ErrNotFound) {
			return fmt.Errorf("embedding %s: %w", info.ID, err)
		}
	}
	if len(keys) > 0 {
		return nil
	}
	return e.store.Update(ctx, func(tx store.Tx) error { return e.semantic.vectors.KeepOnly(tx, space) })
}

// Embeddings are the stored vectors of one model.
type Embeddings struct {
	Space     string `json:"space"`
	Dimension int    `json:"dimension"`
	Messages  int    `json:"messages"` // how many are embedded
	Vectors   int    `json:"vectors"`
	Bytes     int    `json:"bytes"`
}

// Embeddings describes the vectors in the store, model by model.
func (e *Engine) Embeddings(ctx context.Context) ([]Embeddings, error) {
	spaces, err := read(ctx, e, semantic.Spaces)
	all := make([]Embeddings, len(spaces))
	for i, s := range spaces {
		all[i] = Embeddings(s)
	}
	return all, err
}
