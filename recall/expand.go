package recall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/recap/recap/internal/redact"
	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

// Sizes of what expanding returns.
const (
	PageBytes     = 16_000
	MaxNeighbours = 20 // on each side
)

const minPageBytes = 1000

// A Span asks for a page of a message and for the messages around it.
type Span struct {
	// Ref names the message. Its Session and Project default to the asker's.
	Ref
	Project string

	Before, After int // how many neighbours; they come with the first page only
	Offset        int // in bytes
	Bytes         int // the size of the page; the default is PageBytes
}

// An Expansion is a page of a message, in Text. It is the original, secrets and
// all, only if the message is from the asker's own session.
type Expansion struct {
	Hit
	Size      int  // of the whole text, in bytes
	Offset    int  // where the page begins
	Next      int  // where the next page begins, or zero on the last
	Amended   bool // an edit replaced the content
	Abandoned bool // the message is not on its session's current branch

	// Before and After are the neighbours, oldest first and redacted. They share
	// what the message leaves of the page.
	Before, After []Expansion
}

// Expand returns a message by its id. It needs no index.
func (h *History) Expand(ctx context.Context, from store.Key, span Span) (x Expansion, err error) {
	began := time.Now()
	if min(span.Before, span.After) < 0 || max(span.Before, span.After) > MaxNeighbours {
		return x, badQuery("before and after must be between 0 and %d", MaxNeighbours)
	}
	page := max(cmp.Or(span.Bytes, PageBytes), minPageBytes)
	key := store.Key{Project: cmp.Or(span.Project, from.Project), ID: cmp.Or(span.Session, from.ID)}
	err = h.store.View(ctx, func(tx store.Tx) error {
		s, err := h.archive.Session(tx, key)
		if err != nil {
			return err
		}
		r, err := h.reach(tx, s, ScopeSession)
		if err != nil {
			return err
		}
		e := expander{h.archive, tx, s, r}
		if x, err = e.whole(span.ID, key == from); err != nil {
			return err
		}
		if span.Offset < 0 || span.Offset > 0 && span.Offset >= x.Size {
			return badQuery("offset %d is outside message %v, which has %d bytes", span.Offset, span.ID, x.Size)
		}
		if x.cut(span.Offset, page); span.Offset > 0 {
			return nil
		}
		return e.addNeighbours(&x, span, page-len(x.Text))
	})
	if err != nil {
		return Expansion{}, err
	}
	h.log(ctx, "expand", began, span.String(), []Hit{x.Hit})
	return x, nil
}

// cut narrows the text to a page that splits no character.
func (x *Expansion) cut(offset, bytes int) {
	boundary := func(i int) int {
		for least := i - utf8.UTFMax + 1; i < len(x.Text) && i > max(least, 0) && !utf8.RuneStart(x.Text[i]); {
			i--
		}
		return i
	}
	x.Offset = boundary(offset)
	end := boundary(x.Offset + min(bytes, x.Size-x.Offset))
	if x.Text = x.Text[x.Offset:end]; end < x.Size {
		x.Next = end
	}
}

type expander struct {
	archive *store.Archive
	tx      store.Tx
	session store.Session
	reach
}

// whole returns a message as the branch's edits have left it.
func (e *expander) whole(id transcript.ID, original bool) (Expansion, error) {
	holder := e.holder(id)
	if holder == 0 && id != 0 {
		return Expansion{}, fmt.Errorf("message %v %w: a context edit removed it", id, store.ErrNotFound)
	}
	m, err := e.archive.Message(e.tx, e.session, id)
	if err != nil {
		return Expansion{}, err
	}
	if m.Role == transcript.RoleEdit {
		return Expansion{}, fmt.Errorf("message %v %w: that id belongs to a context edit", id, store.ErrNotFound)
	}
	if holder != id {
		edit, err := e.archive.Message(e.tx, e.session, holder)
		if err != nil {
			return Expansion{}, err
		}
		m = transcript.ApplyEdits([]transcript.Message{m, edit})[0]
	}
	x := Expansion{Hit: describe(e.session, &m), Amended: holder != id, Abandoned: !e.branch.Contains(id)}
	if x.Text = transcript.Render(m); !original {
		x.Text = redact.String(x.Text)
	}
	x.Size = len(x.Text)
	return x, nil
}

// A neighbour takes a header and at least a line, and at most a few paragraphs.
const (
	headerBytes       = 120
	minNeighbourBytes = 80
	maxNeighbourBytes = 2000
)

func (e *expander) addNeighbours(x *Expansion, span Span, room int) (err error) {
	for span.Before+span.After > max(room, 0)/(headerBytes+minNeighbourBytes) {
		if span.Before > span.After {
			span.Before--
		} else {
			span.After--
		}
	}
	if span.Before+span.After == 0 {
		return nil
	}
	path, err := e.pathThrough(x.ID)
	if err != nil {
		return err
	}
	at, _ := slices.BinarySearch(path, x.ID)
	share := min(room/(span.Before+span.After)-headerBytes, maxNeighbourBytes)
	side := func(step, n int) (found []Expansion) {
		for i := at + step; err == nil && len(found) < n && 0 <= i && i < len(path); i += step {
			neighbour, failure := e.whole(path[i], false)
			if failure == nil {
				neighbour.cut(0, share)
				found = append(found, neighbour)
			} else if !errors.Is(failure, store.ErrNotFound) {
				err = failure
			}
		}
		return found
	}
	x.Before, x.After = side(-1, span.Before), side(1, span.After)
	slices.Reverse(x.Before)
	return err
}

// pathThrough returns the current branch if the message is on it, and otherwise
// the branch that leads through it to its latest descendant.
func (e *expander) pathThrough(id transcript.ID) ([]transcript.ID, error) {
	if e.branch.Contains(id) {
		return e.branch.IDs, nil
	}
	links, err := e.archive.Links(e.tx, e.session, 0)
	if err != nil {
		return nil, err
	}
	head, below := id, map[transcript.ID]bool{id: true}
	for _, link := range links[id:] {
		if below[link.Parent] {
			head, below[link.ID] = link.ID, true
		}
	}
	return store.NewBranch(links, head).IDs, nil
}
