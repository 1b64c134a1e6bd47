package memory_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/recap/recap/memory"
	"github.com/recap/recap/store"
	"github.com/recap/recap/store/memstore"
	"github.com/recap/recap/store/sqlite"
	"github.com/recap/recap/transcript"
)

func rule(i int) string { return fmt.Sprintf("Never edit the fixtures of module%d by hand.", i) }

// turns returns n prompts with their replies. Every tenth prompt states a rule.
func turns(n int) (ms []transcript.Message) {
	for i := range n {
		prompt := fmt.Sprintf("The totals of order %d are off by a cent. Can you find where it rounds? Then add a test.", i)
		if i%10 == 0 {
			prompt += " " + rule(i)
		}
		ms = append(ms, transcript.User(prompt), transcript.Assistant("Done."))
	}
	for i := range ms {
		ms[i].ID, ms[i].Parent = transcript.ID(i+1), transcript.ID(i)
	}
	return ms
}

func BenchmarkRead(b *testing.B) {
	for _, n := range []int{100, 1000} {
		b.Run(fmt.Sprint(n, "turns"), func(b *testing.B) {
			ms := turns(n)
			b.ReportAllocs()
			for b.Loop() {
				memory.Read(ms)
			}
		})
	}
}

func BenchmarkBank(b *testing.B) {
	for _, n := range []int{50, 500} {
		db, archive := must(sqlite.Open(b.Context(), b.TempDir(), nil))(b), store.NewArchive()
		b.Cleanup(func() { db.Close() })
		bank := memory.New(db, archive, nil)
		check(b, db.Update(b.Context(), func(tx store.Tx) error {
			s := must(archive.Create(tx, key("monday"), transcript.Message{}.Time))(b)
			return archive.Append(tx, &s, turns(10*n), s.Created)
		}))
		if added := must(bank.Review(b.Context(), project))(b); added != n {
			b.Fatalf("review added %d", added)
		}
		for _, op := range []struct {
			name string
			run  func() (any, error)
		}{
			{"note", func() (any, error) {
				return bank.Note(b.Context(), project, memory.Prompt{Text: "Regenerate the fixtures of module70."}, memory.Limits{})
			}},
			{"statement", func() (any, error) {
				check(b, db.Update(b.Context(), func(tx store.Tx) error {
					s := must(archive.Session(tx, key("monday")))(b)
					m := transcript.User(rule(n))
					m.ID, m.Parent = s.Last+1, s.Head
					return archive.Append(tx, &s, []transcript.Message{m}, s.Created)
				}))
				return bank.Review(b.Context(), project)
			}},
			{"consolidate", func() (any, error) { return bank.Consolidate(b.Context(), project) }},
		} {
			b.Run(fmt.Sprint(op.name, "/", n, "memories"), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					must(op.run())(b)
				}
			})
		}
	}
}

// BenchmarkSessions reviews a project's sessions, each of which states ten new rules.
func BenchmarkSessions(b *testing.B) {
	for _, n := range []int{50, 500} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				db, archive := memstore.New(), store.NewArchive()
				check(b, db.Update(b.Context(), func(tx store.Tx) (err error) {
					for i := 0; i < n && err == nil; i++ {
						s, ms := must(archive.Create(tx, key(fmt.Sprint(i)), time.Unix(int64(n-i), 0)))(b), turns(10)
						for j := range 10 {
							ms[2*j].Parts = transcript.User(rule(10*i + j)).Parts
						}
						err = archive.Append(tx, &s, ms, s.Created)
					}
					return err
				}))
				must(memory.New(db, archive, nil).Review(b.Context(), project))(b)
			}
		})
	}
}
