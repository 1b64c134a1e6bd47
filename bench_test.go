package recap_test

import (
	"encoding/json"
	"fmt"
	"io"
	"testing"

	"github.com/recap/recap"
	"github.com/recap/recap/internal/longsession"
	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/sessionfile"
)

// exchange returns the n'th pair of messages of a tool loop, of about 1 KB a message.
func exchange(n int) []transcript.Message {
	id := fmt.Sprint("call_", n)
	return []transcript.Message{
		transcript.Assistant("Now the next folder.", transcript.Call(id, "bash", fmt.Sprintf(`{"command":"ls -l dir%d"}`, n))),
		transcript.Result(id, filler(n, 480), transcript.OutcomeOK),
	}
}

func longHistory(size int) []transcript.Message {
	history := []transcript.Message{transcript.User("List every folder.")}
	for n := 0; len(history) < size; n++ {
		history = append(history, exchange(n)...)
	}
	return history
}

// BenchmarkTurn measures one new message on a history of a given length, all of
// which is in view, beside encoding/json decoding that history.
func BenchmarkTurn(b *testing.B) {
	for _, size := range []int{1000, 10_000} {
		history := longHistory(size)
		limits := recap.Limits{Window: 100 * weigh(history).Tokens, Bytes: 1 << 30}
		b.Run(fmt.Sprint(size, "/json"), func(b *testing.B) {
			encoded := must(json.Marshal(history))(b)
			for b.Loop() {
				var decoded []transcript.Message
				ok(b, json.Unmarshal(encoded, &decoded))
			}
		})
		turns := func(b *testing.B, turn func(*recap.Session, []transcript.Message) (recap.View, error)) {
			engine := openEngine(b, b.TempDir(), nil)
			var session *recap.Session
			var grown []transcript.Message
			for n := 0; b.Loop(); n++ {
				if n%100 == 0 { // start over, so that the length stays about the same
					b.StopTimer()
					session = must(engine.Session(b.Context(), recap.Key{ID: fmt.Sprint(n)}))(b)
					must(session.Prepare(b.Context(), history, limits))(b)
					grown = append(make([]transcript.Message, 0, len(history)+100), history...)
					for i := range 100 {
						grown = append(grown, transcript.User(filler(n+i, 250)))
						grown[len(grown)-1].Origin = transcript.OriginInjected
					}
					b.StartTimer()
				}
				must(turn(session, grown[:len(history)+n%100+1]))(b)
			}
		}
		b.Run(fmt.Sprint(size, "/prepare"), func(b *testing.B) {
			turns(b, func(s *recap.Session, history []transcript.Message) (recap.View, error) {
				return s.Prepare(b.Context(), history, limits)
			})
		})
		b.Run(fmt.Sprint(size, "/append"), func(b *testing.B) {
			turns(b, func(s *recap.Session, history []transcript.Message) (recap.View, error) {
				ok(b, s.Append(b.Context(), history[len(history)-1]))
				return s.View(b.Context(), limits)
			})
		})
	}
}

// BenchmarkCompact measures a session's first compaction, with its indexing and
// the wait for the disk, and then a restart of that session.
func BenchmarkCompact(b *testing.B) {
	for _, size := range []int{1000, 10_000} {
		history, limits := longHistory(size), recap.Limits{Window: 200_000}
		b.Run(fmt.Sprint(size, "/first"), func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				h := newHost(b, b.TempDir(), limits.Window, nil)
				ok(b, h.session.Sync(b.Context(), history))
				b.StartTimer()
				must(h.session.Prepare(b.Context(), history, limits))(b)
			}
		})
		b.Run(fmt.Sprint(size, "/resume"), func(b *testing.B) {
			h := newHost(b, b.TempDir(), limits.Window, nil)
			h.send(history...)
			for b.Loop() {
				must(must(h.engine.Session(b.Context(), testKey))(b).View(b.Context(), limits))(b)
			}
		})
	}
}

// BenchmarkFile measures what the command line does with a session file.
func BenchmarkFile(b *testing.B) {
	for _, size := range []int{1000, 10_000} {
		data := longsession.File(0, size)
		run := func(name string, do func(*testing.B, *transcript.File)) {
			b.Run(fmt.Sprint(size, "/", name), func(b *testing.B) {
				b.SetBytes(int64(len(data)))
				for b.Loop() {
					do(b, must(sessionfile.Read(data))(b))
				}
			})
		}
		run("summarize", func(b *testing.B, file *transcript.File) {
			must(recap.Summarize(b.Context(), file.Active(), "", nil))(b)
		})
		run("import", func(b *testing.B, file *transcript.File) {
			engine := must(recap.Open(b.Context(), b.TempDir(), nil))(b)
			must(engine.Import(b.Context(), file))(b)
			ok(b, engine.Close())
		})
		b.Run(fmt.Sprint(size, "/export"), func(b *testing.B) {
			engine := openEngine(b, b.TempDir(), nil)
			key := must(engine.Import(b.Context(), must(sessionfile.Read(data))(b)))(b)
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				ok(b, engine.Export(b.Context(), key, io.Discard))
			}
		})
	}
}
