package semantic

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/recap/recap/embed"
	"github.com/recap/recap/internal/raptor"
	"github.com/recap/recap/internal/redact"
	"github.com/recap/recap/internal/text"
	"github.com/recap/recap/store"
)

const (
	maxCheckpoints  = 256 // the newest are searched
	minPassageBytes = 24
)

// A Checkpoint is a compaction's summary, in passages.
type Checkpoint struct {
	Session    store.Session
	Compaction store.Compaction
	raptor.Leaf
}

// passagesOf leaves out the protected state, which holds instructions that may
// have been retired since.
func passagesOf(c store.Compaction) []string { return Passages(cmp.Or(c.Story, c.Summary)) }

// Passages divides a summary into its items, redacted and each on one line. An
// item is a line with the indented lines below it. Headings are left out.
func Passages(summary string) (passages []string) {
	var item string
	flush := func() {
		for chunk := range embed.Chunks(item) {
			if len(chunk) >= minPassageBytes {
				passages = append(passages, text.Line(chunk, embed.ChunkBytes))
			}
		}
		item = ""
	}
	for line := range strings.Lines(redact.String(summary)) {
		if line[0] != ' ' && line[0] != '\t' {
			flush()
		}
		if !strings.HasPrefix(line, "##") && !strings.HasPrefix(line, "# ") {
			item += strings.TrimPrefix(line, "- ")
		}
	}
	flush()
	return passages
}

// Checkpoints returns the newest checkpoints of the sessions that admit lets in,
// newest first, with vectors in the query's space. It also returns the sessions
// whose checkpoints a model has yet to embed, and leaves those out.
func (x *Index) Checkpoints(ctx context.Context, tx store.Tx, q Query, sessions []store.Session, admit func(store.Session, store.Compaction) bool) (all []Checkpoint, lagging []store.Session, _ error) {
	sessions = slices.Clone(sessions)
	slices.SortStableFunc(sessions, func(a, b store.Session) int { return b.Compacted.Compare(a.Compacted) })
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, s := range sessions {
		if s.Compactions == 0 || len(all) == maxCheckpoints {
			continue
		}
		compactions, err := x.archive.Compactions(tx, s, max(0, s.Compactions-(maxCheckpoints-len(all))))
		var l *loaded
		if err == nil && x.model != nil {
			l, err = x.load(ctx, tx, s, q.space, checkpoints)
		}
		if err != nil {
			return nil, nil, err
		}
		for _, c := range slices.Backward(compactions) {
			if !admit(s, c) {
				continue
			}
			leaf := raptor.Leaf{Passages: passagesOf(c)}
			if l != nil {
				leaf.Vectors = l.Vectors(c.Seq)
			} else if leaf.Vectors, err = (embed.Trigram{}).Embed(ctx, leaf.Passages); err != nil {
				return nil, nil, err
			}
			if len(leaf.Vectors) != len(leaf.Passages) {
				lagging = append(lagging, s)
			} else if len(leaf.Passages) > 0 {
				all = append(all, Checkpoint{s, c, leaf})
			}
		}
	}
	return all, lagging, nil
}

// Tree returns the topics of the checkpoints.
func Tree(all []Checkpoint) *raptor.Node {
	leaves := make([]raptor.Leaf, len(all))
	for i := range all {
		leaves[i] = all[i].Leaf
	}
	return raptor.Build(leaves)
}
