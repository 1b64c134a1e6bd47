package thread

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/recap/recap/compact"
	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

// The kinds of mark that shape a view.
const (
	KindNote     = "note"
	KindPrune    = "prune"
	kindSteps    = "steps"
	kindUnsigned = "unsigned"
)

// A journal is a session's marks, decoded.
type journal struct {
	count    int
	notes    []Note
	prunes   []prune
	unsigned []span                  // see unsignBeyond
	others   map[string][]store.Mark // by kind, without those that a later one hides
	marked   map[transcript.ID]bool  // the messages at which those were made
}

// A Note is a message of recap's own that stays in the view until the next compaction.
type Note struct {
	Text   string            `json:"text"`
	Origin transcript.Origin `json:"origin"`
	Source string            `json:"source,omitempty"` // the feature that gave it
	For    transcript.ID     `json:"for,omitempty"`    // the prompt that it answers
	Refs   []string          `json:"refs,omitempty"`   // what it tells of, so that nothing is told twice

	Compaction int `json:"compaction"` // the one in force when it was added

	at transcript.ID
}

type prune struct {
	at    transcript.ID
	edits []compact.Edit
}

// A madeStep is a step of the tree over content that only a view held.
type madeStep struct {
	From    transcript.ID     `json:"from"`
	To      transcript.ID     `json:"to"`
	Content []byte            `json:"content"`
	Origin  transcript.Origin `json:"origin,omitempty"`
}

// Mark adds a value to the journal. It applies on the branches that hold the
// message at, and on all if that is zero.
func (t *Thread) Mark(ctx context.Context, kind string, at transcript.ID, value any) error {
	return t.MarkFunc(ctx, kind, at, func() (any, error) { return value, nil })
}

// MarkFunc is like Mark, but asks for the value inside the transaction, when
// [Thread.Latest] is sure to be current.
func (t *Thread) MarkFunc(ctx context.Context, kind string, at transcript.ID, value func() (any, error)) error {
	mark := store.Mark{Kind: kind, At: at, Time: t.now()}
	err := t.update(ctx, func(tx store.Tx, info *store.Session) error {
		v, err := value()
		if err != nil {
			return err
		}
		if mark.Data, err = json.Marshal(v); err != nil {
			return err
		}
		return t.archive.AddMark(tx, info, mark)
	})
	if err != nil {
		return err
	}
	return t.record(mark)
}

// Latest decodes into value the newest mark of a kind that applies on the
// branch, and reports whether there is one.
func (t *Thread) Latest(kind string, value any) (bool, error) {
	for _, mark := range slices.Backward(t.journal.others[kind]) {
		if t.holds(mark.At) {
			return true, decode(mark, value)
		}
	}
	return false, nil
}

// AddNote puts a note at the end of the view. The view must be current.
func (t *Thread) AddNote(ctx context.Context, note Note) error {
	note.Compaction = t.active.Seq
	return t.reshape(ctx, KindNote, note)
}

// Prune applies edits to the view, which must be current, from now on.
func (t *Thread) Prune(ctx context.Context, edits []compact.Edit) error {
	return t.reshape(ctx, KindPrune, edits)
}

func (t *Thread) reshape(ctx context.Context, kind string, value any) error {
	at := t.view.end()
	if err := t.unsignBeyond(ctx, at); err != nil {
		return err
	}
	return t.Mark(ctx, kind, at, value)
}

// unsignBeyond comes before a change to the view at a message to which the host
// has gone back. Should it return to the replies that it left, their reasoning
// was signed against a prefix without the change.
func (t *Thread) unsignBeyond(ctx context.Context, at transcript.ID) error {
	if t.branch.Head() == t.tree.last() {
		return nil
	}
	return t.Mark(ctx, kindUnsigned, at, t.tree.last())
}

// Notes returns the notes that were ever given on the branch, oldest first.
func (t *Thread) Notes() []Note {
	return slices.DeleteFunc(slices.Clone(t.journal.notes), func(n Note) bool { return !t.holds(n.at) })
}

// holds reports whether a mark at the given message applies on the branch.
func (t *Thread) holds(at transcript.ID) bool { return at == 0 || t.branch.Contains(at) }

// record takes a committed mark into memory.
func (t *Thread) record(mark store.Mark) error {
	switch j := &t.journal; mark.Kind {
	case KindNote:
		note := Note{at: mark.At}
		if err := decode(mark, &note); err != nil {
			return err
		}
		j.notes = append(j.notes, note)
		t.stale = t.stale || !t.view.reopen(mark.At)
		t.addNote(&t.view, note)
	case KindPrune:
		p := prune{at: mark.At}
		if err := decode(mark, &p.edits); err != nil {
			return err
		}
		j.prunes = append(j.prunes, p)
		t.stale = t.stale || !t.view.reopen(p.span().first)
		t.addPrune(&t.view, p)
	case kindUnsigned:
		s := span{first: mark.At + 1}
		if err := decode(mark, &s.last); err != nil {
			return err
		}
		j.unsigned, t.stale = append(j.unsigned, s), true
	case kindSteps:
		var steps []madeStep
		if err := decode(mark, &steps); err != nil {
			return err
		}
		for _, s := range steps {
			t.tree.learn(s)
		}
	default:
		if mark.At == 0 {
			delete(j.others, mark.Kind)
		}
		j.others[mark.Kind], j.marked[mark.At] = append(j.others[mark.Kind], mark), true
	}
	t.journal.count++
	return nil
}

// span returns the messages whose prefix the batch changed.
func (p prune) span() span {
	s := span{p.at, p.at}
	for _, edit := range p.edits {
		s.first = min(s.first, edit.ID)
	}
	return s
}

func (t *tree) learn(s madeStep) {
	var content transcript.Digest
	copy(content[:], s.Content)
	t.connect(step{s.From, content}, s.To)
	if s.Origin != transcript.OriginAuthor {
		if t.made == nil {
			t.made = map[transcript.Digest]transcript.Origin{}
		}
		t.made[content] = s.Origin
	}
}

func decode(mark store.Mark, value any) error {
	if err := json.Unmarshal(mark.Data, value); err != nil {
		return fmt.Errorf("reading a stored %s: %w", mark.Kind, err)
	}
	return nil
}
