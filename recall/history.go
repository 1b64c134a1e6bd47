package recall

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/recap/recap/store"
)

// Options configure a [History]. The zero value is the default.
type Options struct {
	// Lite keeps no index, which leaves only grep and expand.
	Lite bool

	// SnippetWidth is the length of an excerpt in columns, of which a Chinese,
	// Japanese or Korean character takes two. The default is 240.
	SnippetWidth int

	Hints HintOptions

	// Trace adds queries and hits, redacted, to the timings that are logged at
	// the debug level.
	Trace bool

	Logger *slog.Logger // the default discards

	// Now is the clock for words such as "yesterday". Dates in queries and in
	// the tools' output are in its zone. The default is [time.Now].
	Now func() time.Time

	// Refine is called before each search, outside any transaction, and done
	// after it. For automatic hints, only [Refinement.Repeats] is used.
	Refine func(ctx context.Context, q Query, hint bool) (r Refinement, done func())
}

// ErrLite is returned by a search that needs the index in lite mode.
var ErrLite = errors.New("lite mode keeps no index; use grep")

// A History searches an archive. It is safe for concurrent use, also beside
// other processes on the same store.
//
// Its methods take the key of the session that asks. For [ScopeProject] the key
// needs only its project, and for [ScopeAll] it may be zero.
type History struct {
	store   store.Store
	archive *store.Archive
	opts    Options
	cache   cache
}

// New returns a History over an archive and its store. It reads nothing yet.
func New(s store.Store, archive *store.Archive, opts Options) *History {
	if opts.SnippetWidth <= 0 {
		opts.SnippetWidth = 240
	}
	opts.Hints = opts.Hints.withDefaults()
	opts.Logger = cmp.Or(opts.Logger, slog.New(slog.DiscardHandler))
	if opts.Now == nil {
		opts.Now = time.Now
	}
	if opts.Refine == nil {
		opts.Refine = func(context.Context, Query, bool) (Refinement, func()) { return Refinement{}, func() {} }
	}
	return &History{store: s, archive: archive, opts: opts}
}
