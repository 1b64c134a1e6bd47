package store_test

import (
	"errors"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

// anyText is arbitrary bytes, or one of a few long texts that messages then share.
var anyText = rapid.OneOf(
	rapid.Just(""),
	rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) string { return string(b) }),
	rapid.SampledFrom([]string{"", "\x00", "\xff", prose(1, 500), prose(2, 8191), prose(3, 8192)}),
)

// anyMessage fills every field that is stored, so that a new one cannot be forgotten.
func anyMessage(t *rapid.T) transcript.Message {
	fill := func(v reflect.Value) {
		for _, field := range v.Fields() {
			switch field.Interface().(type) {
			case transcript.ID, []transcript.Part, transcript.Usage, nil:
			case int:
				field.SetInt(int64(rapid.Int32().Draw(t, "number")))
			case time.Time:
				times := []time.Time{{}, epoch, time.Unix(-1e10, 1).UTC(), epoch.In(time.FixedZone("", 9*3600))}
				field.Set(reflect.ValueOf(rapid.SampledFrom(times).Draw(t, "time")))
			default:
				if text := anyText.Draw(t, "text"); text != "" {
					field.Set(reflect.ValueOf(text).Convert(field.Type()))
				}
			}
		}
	}
	var m transcript.Message
	fill(reflect.ValueOf(&m).Elem())
	fill(reflect.ValueOf(&m.Usage).Elem())
	for range rapid.IntRange(0, 2).Draw(t, "parts") {
		var p transcript.Part
		fill(reflect.ValueOf(&p).Elem())
		m.Parts = append(m.Parts, p)
	}
	return m
}

// A model is what a session should hold.
type model struct {
	store.Session
	messages    []transcript.Message
	marks       []store.Mark
	compactions []store.Compaction
}

// prefix returns the items before the first that stop is true of.
func prefix[T any](list []T, stop func(T) bool) []T {
	if i := slices.IndexFunc(list, stop); i >= 0 {
		list = list[:i]
	}
	return slices.Clone(list)
}

func same[T any](t *rapid.T, what string, got, want []T) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b T) bool { return reflect.DeepEqual(a, b) }) {
		t.Fatalf("%s: got %.200v, want %.200v", what, got, want)
	}
}

func (m *model) check(t *rapid.T, f *fixture) {
	s := read(f, func(tx store.Tx) (store.Session, error) { return f.Session(tx, m.Key) })
	same(t, "session", []store.Session{s}, []store.Session{m.Session})
	same(t, "messages", f.messages(s), m.messages)
	same(t, "marks", read(f, func(tx store.Tx) ([]store.Mark, error) { return f.Marks(tx, s, 0) }), m.marks)
	same(t, "compactions", read(f, func(tx store.Tx) ([]store.Compaction, error) { return f.Compactions(tx, s, 0) }), m.compactions)
	for _, c := range m.compactions {
		same(t, "state", read(f, func(tx store.Tx) ([]byte, error) { return f.State(tx, s, c.Seq) }), []byte(c.Story))
	}

	after := transcript.ID(rapid.IntRange(0, len(m.messages)).Draw(t, "after"))
	var links []store.Link
	for _, want := range m.messages[after:] {
		links = append(links, store.Link{
			ID: want.ID, Parent: want.Parent, Digest: want.Digest(), Role: want.Role, Alias: want.Alias, Target: want.Target, Empty: want.Parts == nil,
		})
	}
	same(t, "links", read(f, func(tx store.Tx) ([]store.Link, error) { return f.Links(tx, s, after) }), links)
	if after > 0 {
		got := read(f, func(tx store.Tx) (transcript.Message, error) { return f.Message(tx, s, after) })
		same(t, "message", []transcript.Message{got}, m.messages[after-1:after])
	}
}

func TestArchiveAgainstAModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := inMemory(t)
		sessions := []*model{{Session: f.create("0")}}
		created := 1
		pick := func() *model { return sessions[rapid.IntRange(0, len(sessions)-1).Draw(t, "session")] }
		upTo := func(id transcript.ID) transcript.ID { return transcript.ID(rapid.IntRange(0, int(id)).Draw(t, "id")) }
		batch := func(m *model) []transcript.Message {
			ms := numbered(m.Session, rapid.SliceOfN(rapid.OneOf(rapid.Custom(anyMessage), rapid.Just(transcript.User("ok"))), 1, 4).Draw(t, "messages"))
			ms[0].Parent = upTo(m.Last)
			return ms
		}
		t.Repeat(map[string]func(*rapid.T){
			"append": func(*rapid.T) {
				m := pick()
				ms := batch(m)
				f.update(func(tx store.Tx) error { return f.Append(tx, &m.Session, ms, epoch) })
				m.messages = append(m.messages, ms...)
			},
			"roll back": func(*rapid.T) {
				m := *pick()
				_ = f.try(func(tx store.Tx) error {
					must(t, f.Append(tx, &m.Session, batch(&m), epoch))
					_, err := collect(f.Messages(tx, m.Session, 1, m.Last))
					return errors.Join(err, errors.New("abandoned"))
				})
			},
			"rewind": func(*rapid.T) {
				m := pick()
				f.update(func(tx store.Tx) error { return f.SetHead(tx, &m.Session, upTo(m.Last)) })
			},
			"mark": func(*rapid.T) {
				m := pick()
				mark := store.Mark{Seq: m.Marks + 1, Kind: "pin", At: m.Head, Time: epoch, Data: []byte("." + anyText.Draw(t, "data"))}
				f.update(func(tx store.Tx) error { return f.AddMark(tx, &m.Session, mark) })
				m.marks = append(m.marks, mark)
			},
			"compact": func(*rapid.T) {
				m := pick()
				c := store.Compaction{
					Seq: m.Compactions + 1, At: m.Head, From: 1, Through: upTo(m.Head), Summary: "summary", Story: anyText.Draw(t, "story"),
					Path: "distill", Reason: "manual", TokensBefore: 9, TokensAfter: 2, Usage: transcript.Usage{Output: 3}, Time: epoch,
				}
				f.update(func(tx store.Tx) error { return f.Commit(tx, &m.Session, m.Compactions, c, []byte(c.Story)) })
				m.compactions = append(m.compactions, c)
			},
			"fork": func(*rapid.T) {
				m := pick()
				at := upTo(m.Last)
				fork := &model{
					messages:    slices.Clone(m.messages[:at]),
					marks:       prefix(m.marks, func(mark store.Mark) bool { return mark.At > at }),
					compactions: prefix(m.compactions, func(c store.Compaction) bool { return c.At > at }),
				}
				before := f.stored("blobs")
				f.update(func(tx store.Tx) (err error) {
					fork.Session, err = f.Fork(tx, m.Session, store.Key{ID: strconv.Itoa(created)}, at, epoch)
					return err
				})
				if created++; fork.Head != at || fork.Num != created || f.stored("blobs") != before {
					t.Fatalf("fork at %v is %+v, and added %d bytes of blobs", at, fork.Session, f.stored("blobs")-before)
				}
				sessions = append(sessions, fork)
			},
			"delete": func(t *rapid.T) {
				if len(sessions) == 1 {
					t.Skip()
				}
				m := pick()
				f.update(func(tx store.Tx) error { return f.Delete(tx, m.Session) })
				sessions = slices.DeleteFunc(sessions, func(other *model) bool { return other == m })
			},
			"": func(*rapid.T) { pick().check(t, f) },
		})

		f.verify()
		f.DropCache()
		for _, m := range sessions {
			m.check(t, f)
			f.update(func(tx store.Tx) error { return f.Delete(tx, m.Session) })
		}
		if left := f.stored(buckets...); left != 0 {
			t.Fatalf("%d bytes outlive the last session", left)
		}
	})
}

var buckets = []string{"names", "sessions", "log", "links", "marks", "compactions", "records", "blobs", "refs"}

func TestRefusals(t *testing.T) {
	f := inMemory(t)
	s := f.create("refunds")
	old := s
	f.add(&s, transcript.User("hello"))
	f.update(func(tx store.Tx) error { return f.Commit(tx, &s, 0, store.Compaction{}, nil) })
	appending := func(s store.Session, m transcript.Message) func(store.Tx) error {
		return func(tx store.Tx) error { return f.Append(tx, &s, []transcript.Message{m}, epoch) }
	}
	huge := transcript.User(strings.Repeat("x", store.MaxMessageBytes))
	huge.ID = 2

	tests := []struct {
		want error
		text string
		call func(store.Tx) error
	}{
		{store.ErrExists, `"refunds" already exists`, func(tx store.Tx) error { _, err := f.Create(tx, s.Key, epoch); return err }},
		{store.ErrTooLarge, "the limit is 8192", func(tx store.Tx) error {
			_, err := f.Create(tx, store.Key{ID: strings.Repeat("x", 9000)}, epoch)
			return err
		}},
		{store.ErrNotFound, `"orefunds" not found`, func(tx store.Tx) error {
			_, err := f.Session(tx, store.Key{Project: "sh", ID: "orefunds"})
			return err
		}},
		{store.ErrNotFound, "message #2 not found", func(tx store.Tx) error { _, err := f.Message(tx, s, 2); return err }},
		{store.ErrNotFound, "message #0 not found", func(tx store.Tx) error { _, err := f.Message(tx, s, 0); return err }},
		{store.ErrNotFound, "message #5 not found", func(tx store.Tx) error { return f.SetHead(tx, &s, 5) }},
		{store.ErrNotFound, "message #6 not found", func(tx store.Tx) error { _, err := f.Fork(tx, s, store.Key{}, 6, epoch); return err }},
		{store.ErrNotFound, "compaction 2 not found", func(tx store.Tx) error { _, err := f.State(tx, s, 2); return err }},
		{store.ErrStale, "1 compactions and not 0", func(tx store.Tx) error { return f.Commit(tx, &old, 0, store.Compaction{}, nil) }},
		{store.ErrStale, "1 messages and not 0", appending(old, transcript.Message{ID: 1})},
		{store.ErrTooLarge, "the limit is 67108864", appending(s, huge)},
		{nil, "where #2 is next", appending(s, transcript.Message{ID: 3})},
		{nil, "is no earlier message", appending(s, transcript.Message{ID: 2, Parent: 2})},
	}
	for _, tt := range tests {
		if err := f.try(tt.call); err == nil || tt.want != nil && !errors.Is(err, tt.want) || !strings.Contains(err.Error(), tt.text) {
			t.Errorf("got %v, want %q", err, tt.text)
		}
	}
}

func TestAnOldCopyOfASessionUndoesNothing(t *testing.T) {
	f := inMemory(t)
	s := f.create("refunds")
	f.add(&s, conversation(0, 3)...)
	old := s
	f.add(&s, conversation(3, 40)...) // seals the first three

	if got := f.messages(old); len(got) != 3 {
		t.Errorf("the old copy has %d messages", len(got))
	}
	if got := read(f, func(tx store.Tx) ([]store.Link, error) { return f.Links(tx, old, 0) }); len(got) != 3 {
		t.Errorf("the old copy has %d links", len(got))
	}
	f.update(func(tx store.Tx) error { return f.AddMark(tx, &old, store.Mark{}) })
	if old.Last != 43 || old.Marks != 1 {
		t.Errorf("after a mark the session is %+v", old)
	}
}

func TestTotals(t *testing.T) {
	f := inMemory(t)
	s, file := f.create("refunds"), prose(1, 50_000)
	first, second := transcript.Assistant("a"), transcript.Assistant("b")
	first.Model, first.Usage = "small", transcript.Usage{Input: 10}
	second.Model, second.Usage, second.Time = "large", transcript.Usage{Input: 5, Output: 1}, epoch.Add(time.Hour)
	f.add(&s, first, transcript.Result("1", file, ""))
	once := f.stored("blobs")
	f.add(&s, transcript.Result("2", file, ""), second)
	f.update(func(tx store.Tx) error {
		return f.Commit(tx, &s, 0, store.Compaction{TokensBefore: 900, TokensAfter: 200, Time: epoch}, nil)
	})

	if s.Bytes/1000 != 100 || s.SharedBytes != 50_000 || f.stored("blobs") > once+100 {
		t.Errorf("a text that came twice: %d bytes, %d shared, %d stored after %d", s.Bytes, s.SharedBytes, f.stored("blobs"), once)
	}
	if s.Model != "large" || !s.ModelChanged.Equal(second.Time) || s.Usage != (transcript.Usage{Input: 15, Output: 1}) || s.TokensSaved != 700 || !s.Compacted.Equal(epoch) {
		t.Errorf("got %+v", s)
	}
}

func TestSessionsOfAProject(t *testing.T) {
	f := inMemory(t)
	keys := []store.Key{{Project: "shop", ID: "b"}, {Project: "shop2", ID: "b"}, {Project: "shop", ID: "a"}}
	for _, key := range keys {
		f.update(func(tx store.Tx) error { _, err := f.Create(tx, key, epoch); return err })
	}
	for project, want := range map[string][]store.Key{"": keys, "shop": {keys[0], keys[2]}, "other": nil} {
		got := read(f, func(tx store.Tx) ([]store.Session, error) { return f.Sessions(tx, project) })
		if !slices.EqualFunc(got, want, func(s store.Session, key store.Key) bool { return s.Key == key }) {
			t.Errorf("project %q has %v", project, got)
		}
	}
}

func TestAppendingOneByOneCompressesAsWellAsAllAtOnce(t *testing.T) {
	live, imported := inMemory(t), inMemory(t)
	s := live.create("refunds")
	for _, m := range conversation(0, 500) {
		live.add(&s, m)
	}
	s = imported.create("refunds")
	imported.add(&s, conversation(0, 500)...)
	if got, want := live.stored(buckets...), imported.stored(buckets...); got != want || int64(got) > s.Bytes/2 {
		t.Errorf("%d bytes take %d one by one, and %d at once", s.Bytes, got, want)
	}
}
