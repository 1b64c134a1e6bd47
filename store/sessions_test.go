package store_test

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/recap/recap/internal/realsessions"
	"github.com/recap/recap/store"
	"github.com/recap/recap/store/sqlite"
	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/sessionfile"
)

func (f *fixture) importFile(file *transcript.File) store.Session {
	s := f.create("imported")
	f.update(func(tx store.Tx) error { return f.AppendFile(tx, &s, file.Messages, file.Records, epoch) })
	return s
}

// closedSize closes a fixture on SQLite and returns the size of its database.
func (f *fixture) closedSize() float64 {
	must(f.t, f.db.Close())
	size, err := f.db.(*sqlite.Store).Size(f.t.Context())
	must(f.t, err)
	return float64(size)
}

func TestRealSessionsComeBackFromLittleSpace(t *testing.T) {
	for _, path := range realsessions.Paths(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			data, err := os.ReadFile(path)
			must(t, err)
			file, err := sessionfile.Read(data)
			must(t, err)

			f := onDisk(t, t.TempDir())
			s := f.importFile(file)
			f.Archive = store.NewArchive()
			if !slices.EqualFunc(f.records(s), file.Records, bytes.Equal) {
				t.Error("the records differ")
			}
			for i, got := range f.messages(s) {
				want := file.Messages[i]
				if got.Time.Equal(want.Time) {
					want.Time = got.Time
				}
				if len(want.Parts) == 0 {
					want.Parts = nil
				}
				if !reflect.DeepEqual(got, want) {
					t.Fatalf("message %v differs", want.ID)
				}
			}
			f.verify()
			imported := f.closedSize() / float64(len(data))

			f = onDisk(t, t.TempDir())
			s = f.create("live")
			for i := range file.Messages {
				f.update(func(tx store.Tx) error { return f.Append(tx, &s, file.Messages[i:i+1], epoch) })
			}
			live := f.closedSize()
			t.Logf("imported: %.3f of the file; appended one by one: %.3f of the file, %.3f of the messages", imported, live/float64(len(data)), live/float64(s.Bytes))
			if imported > 0.42 {
				t.Error("the database is larger than 0.42 of the file")
			}
		})
	}
}
