package recall_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/fts5"

	"github.com/recap/recap/internal/terms"
	"github.com/recap/recap/transcript"
)

// fts is the baseline: SQLite's full-text search on the same driver, with Porter
// stems and BM25, and our stop words taken out of its queries.
type fts struct {
	t     testing.TB
	query *sqlite3.Stmt
	cut   func(string) string
}

// newFTS indexes messages after passing their text through cut.
func newFTS(t testing.TB, ms []transcript.Message, cut func(string) string) *fts {
	db := must(sqlite3.Open(filepath.Join(t.TempDir(), "fts.db")))
	check(t, fts5.Register(db))
	check(t, db.Exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; PRAGMA cache_size = -65536;
		CREATE VIRTUAL TABLE messages USING fts5(text, tokenize = 'porter unicode61'); BEGIN`))
	insert, _, err := db.Prepare(`INSERT INTO messages(rowid, text) VALUES (?, ?)`)
	check(t, err)
	for _, m := range ms {
		if m.Origin != transcript.OriginSummary {
			check(t, insert.BindInt(1, int(m.ID)), insert.BindText(2, cut(transcript.Render(m))), insert.Exec())
		}
	}
	check(t, insert.Close(), db.Exec(`INSERT INTO messages(messages) VALUES ('optimize'); COMMIT`))
	// Ordering by rank makes FTS5 compute snippets for the ten hits only.
	query, _, err := db.Prepare(`SELECT rowid, snippet(messages, 0, '', '', '…', 40) FROM messages WHERE messages MATCH ? ORDER BY rank LIMIT 10`)
	check(t, err)
	t.Cleanup(func() { check(t, query.Close(), db.Close()) })
	return &fts{t, query, cut}
}

func (f *fts) search(query string) (ids []transcript.ID) {
	words := strings.FieldsFunc(strings.ToLower(f.cut(query)), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	words = slices.DeleteFunc(words, terms.Stop)
	check(f.t, f.query.BindText(1, `"`+strings.Join(words, `" OR "`)+`"`))
	for f.query.Step() {
		if f.query.ColumnText(1) != "" {
			ids = append(ids, transcript.ID(f.query.ColumnInt(0)))
		}
	}
	check(f.t, f.query.Err(), f.query.Reset())
	return ids
}

func asWritten(s string) string { return s }

// inParts gives FTS5 the benefit of identifiers cut at their humps and of pairs
// of Chinese and Japanese characters.
func inParts(s string) string {
	var b strings.Builder
	var last rune
	for _, r := range s {
		switch {
		case terms.Unspaced(r) && terms.Unspaced(last):
			b.WriteString(string(r) + " ")
		case unicode.IsUpper(r) && unicode.IsLower(last), terms.Unspaced(r) != terms.Unspaced(last):
			b.WriteByte(' ')
		}
		b.WriteRune(r)
		last = r
	}
	return b.String()
}
