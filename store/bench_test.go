package store_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/recap/recap/internal/realsessions"
	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/sessionfile"
)

// eachSize runs a benchmark on a session in SQLite at the usual size, at ten times
// that, and with RECAP_SOAK set at a million messages.
func eachSize(b *testing.B, run func(b *testing.B, f *fixture, s store.Session, dir string)) {
	sizes := []int{1000, 10_000}
	if os.Getenv("RECAP_SOAK") != "" {
		sizes = append(sizes, 1_000_000)
	}
	for _, size := range sizes {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			dir := b.TempDir()
			f := onDisk(b, dir)
			s := f.create("long")
			for int(s.Last) < size {
				f.add(&s, conversation(int(s.Last), 1000)...)
			}
			b.ReportAllocs()
			run(b, f, s, dir)
		})
	}
}

func BenchmarkArchive(b *testing.B) {
	eachSize(b, func(b *testing.B, f *fixture, s store.Session, dir string) {
		random := func() transcript.ID { return 1 + rand.N(s.Last) }
		views := []struct {
			name string
			fn   func(tx store.Tx) error
		}{
			{"Session", func(tx store.Tx) error { _, err := f.SessionByNum(tx, s.Num); return err }},
			{"Message", func(tx store.Tx) error { _, err := f.Message(tx, s, random()); return err }},
			{"MessageUncached", func(tx store.Tx) error { f.DropCache(); _, err := f.Message(tx, s, random()); return err }},
			{"Links", func(tx store.Tx) error { _, err := f.Links(tx, s, 0); return err }},
		}
		for _, view := range views {
			b.Run(view.name, func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					must(b, f.db.View(b.Context(), view.fn))
				}
			})
		}
		b.Run("OpenAndRead", func(b *testing.B) {
			for b.Loop() {
				other := onDisk(b, dir)
				read(other, func(tx store.Tx) (transcript.Message, error) { return other.Message(tx, s, random()) })
				must(b, other.db.Close())
			}
		})
		b.Run("Append", func(b *testing.B) {
			b.ReportAllocs()
			ms := conversation(-1e6, 1000)
			var times []time.Duration
			for i := 0; b.Loop(); i++ {
				ms[i%len(ms)].Usage.Input = i // so that no block repeats
				start := time.Now()
				f.add(&s, ms[i%len(ms)])
				times = append(times, time.Since(start))
			}
			slices.Sort(times) // the mean includes sealing blocks and emptying the log
			b.ReportMetric(float64(times[len(times)/2]), "median-ns")
		})
	})
}

func BenchmarkImportRealSessions(b *testing.B) {
	for _, path := range realsessions.Paths(b) {
		b.Run(filepath.Base(path), func(b *testing.B) {
			file, err := sessionfile.Open(path)
			must(b, err)
			b.ReportAllocs()
			for b.Loop() {
				f := onDisk(b, b.TempDir())
				f.importFile(file)
				must(b, f.db.Sync(b.Context()))
				must(b, f.db.Close())
			}
		})
	}
}
