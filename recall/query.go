package recall

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

// A Scope says how far a search reaches.
type Scope string

// The scopes, each of which includes those before it.
const (
	ScopeBranch  Scope = "branch"  // the session's current branch; the default
	ScopeSession Scope = "session" // its abandoned branches too
	ScopeProject Scope = "project" // the project's other sessions too
	ScopeAll     Scope = "all"     // every project
)

// A Query asks for the messages that best match some words.
type Query struct {
	// Text is a question or keywords. A date in it favours the messages of then.
	Text string

	// Concepts are groups of alternative wordings. A message has a concept if it
	// has all the words of one alternative.
	Concepts [][]string
	// All demands every concept, and every word of Text, in one message.
	All bool
	// Exclude leaves out the messages that have all the words of any entry.
	Exclude []string

	Scope  Scope
	Limit  int // the default is 10
	Offset int // hits to skip

	// Summarised, if set, is the last message to have left the asker's view. Later
	// ones rank lower, or the question at hand would be its own best answer.
	Summarised transcript.ID
}

// Words returns the text and the concepts as one string.
func (q Query) Words() string {
	return strings.TrimSpace(q.Text + " " + strings.Join(slices.Concat(q.Concepts...), " "))
}

// Limits on what one call may ask for.
const (
	MaxQueryBytes = 8192 // of a query's text, concepts and exclusions together
	MaxLimit      = 1000 // hits on a page
	MaxOffset     = 10_000
)

// ErrQuery is wrapped by errors that the caller can mend by asking differently.
var ErrQuery = errors.New("bad query")

func badQuery(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrQuery, fmt.Sprintf(format, args...))
}

func checkPage(limit, offset int) error {
	if limit < 0 || limit > MaxLimit {
		return badQuery("limit %d is not between 1 and %d", limit, MaxLimit)
	}
	if offset < 0 || offset > MaxOffset {
		return badQuery("offset %d is not between 0 and %d", offset, MaxOffset)
	}
	return nil
}

// A Hit is a message that matched.
type Hit struct {
	ID       transcript.ID     `json:"id"`
	SourceID string            `json:"source_id"` // the host's own id for the message
	Session  string            `json:"session"`
	Project  string            `json:"project"`
	Role     transcript.Role   `json:"role"`
	Origin   transcript.Origin `json:"origin,omitempty"`
	Time     time.Time         `json:"time"`
	Score    float64           `json:"score"`
	Snippet  string            `json:"snippet"`

	// Lines is how many lines matched a pattern. Snippet has the first three.
	Lines int `json:"lines,omitempty"`

	// Repeats are the matching messages that say the same, folded into this hit.
	Repeats []Ref `json:"repeats,omitempty"`

	// Text is the passage that the snippet is from, redacted: the whole message,
	// or about a kilobyte of a long one.
	Text string `json:"-"`
	// Num is the session's number in the archive.
	Num int `json:"-"`
	// Holder is the message that Text is from: ID, or the edit that amended it.
	Holder transcript.ID `json:"-"`

	kind kind // of Text
}

// A Ref names a message from outside its session.
type Ref struct {
	Session string        `json:"session"`
	ID      transcript.ID `json:"id"`
}

// String returns a form such as "refunds#14".
func (r Ref) String() string { return r.Session + r.ID.String() }

// ParseRef reads "14", "#14" or "refunds#14". The session is empty if none is named.
func ParseRef(s string) (Ref, error) {
	s = strings.TrimSpace(s)
	cut := strings.LastIndexByte(s, '#')
	id, err := strconv.Atoi(s[cut+1:])
	if err != nil || id < 1 {
		return Ref{}, badQuery("%.60q is no message id, which looks like #14 or session#14", s)
	}
	return Ref{s[:max(cut, 0)], transcript.ID(id)}, nil
}

// Results are one page of hits.
type Results struct {
	Hits []Hit `json:"hits"`
	// Next is the offset of the next page, or zero on the last.
	Next int `json:"next,omitempty"`
	// Notes say how the search fell short of what was asked.
	Notes []string `json:"notes,omitempty"`
}

// A Candidate is a ranked message that has not been read yet.
type Candidate struct {
	Session int // see [store.Session.Num]
	ID      transcript.ID
	Score   float64
}

// A Refinement adds to one keyword search. The zero value adds nothing.
type Refinement struct {
	// Rerank gets the sessions in scope and the best candidates by keywords, best
	// first, and returns the ranking to use. It may add candidates; those that the
	// scope, an edit or the query's conditions rule out are dropped afterwards.
	// Its strings are further notes.
	Rerank func(tx store.Tx, sessions []store.Session, ranked []Candidate) ([]Candidate, []string, error)

	// Repeats returns the index of the kept hit that next merely repeats, or -1.
	// It must judge by Text, as hits have no Snippet yet.
	Repeats func(tx store.Tx, kept []Hit, next Hit) (int, error)

	// Notes are passed on in [Results.Notes].
	Notes []string
}
