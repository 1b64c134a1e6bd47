package recap_test

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/recap/recap"
	"github.com/recap/recap/compact"
	"github.com/recap/recap/recall"
	"github.com/recap/recap/transcript"
)

// A machine drives an Engine beside a model of it: a tree of messages, each of
// which has a word that no other has.
type machine struct {
	*host
	dir string

	all     []transcript.Message       // by id, with parents
	words   []string                   // of each of them
	pins    map[transcript.ID][]string // by the head at which they were made
	deleted []string                   // the words of sessions that are gone
	serial  int
}

func TestEngineAgreesWithASimpleModel(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		m := &machine{dir: t.TempDir(), pins: map[transcript.ID][]string{}}
		m.host = newHost(rt, m.dir, 8000, nil)
		m.say(rt)
		rt.Repeat(map[string]func(*rapid.T){
			"say": m.say, "work": m.work, "branch": m.branch, "compact": m.compactNow, "search": m.search,
			"pin": m.pin, "delete": m.delete, "reopen": func(*rapid.T) { m.reopen(m.dir, nil) },
			"": m.check,
		})
		if faults := must(m.engine.Check(rt.Context()))(rt); len(faults) > 0 {
			rt.Fatalf("the integrity check found %q", faults)
		}
	})
}

func (m *machine) head() transcript.ID {
	if len(m.history) == 0 {
		return 0
	}
	return m.history[len(m.history)-1].ID
}

// record adds the message that build makes of a new word to the model and the history.
func (m *machine) record(build func(word string) transcript.Message) {
	m.serial++
	word := fmt.Sprintf("zq%dx", m.serial)
	message := build(word)
	message.ID, message.Parent = transcript.ID(len(m.all)+1), m.head()
	m.all, m.words = append(m.all, message), append(m.words, word)
	m.add(message)
}

func (m *machine) say(*rapid.T) {
	if len(m.history) > 0 {
		m.record(func(word string) transcript.Message { return signed("Finished " + word) })
	}
	m.record(func(word string) transcript.Message { return transcript.User("Look at " + word + ".") })
	m.send()
}

func (m *machine) work(t *rapid.T) {
	from, id := len(m.history), fmt.Sprint("call_", m.serial)
	size := rapid.SampledFrom([]int{20, 1500, 2500, 9000}).Draw(t, "tokens")
	m.record(func(word string) transcript.Message {
		return transcript.Assistant("", transcript.Call(id, "bash", `{"command":"ls `+word+`"}`))
	})
	m.record(func(word string) transcript.Message {
		return transcript.Result(id, word+"\n"+filler(m.serial, size), transcript.OutcomeOK)
	})
	if rapid.Bool().Draw(t, "appends") {
		ok(t, m.session.Append(t.Context(), m.history[from:]...))
		m.accept(must(m.session.View(t.Context(), m.limits))(t))
	} else {
		m.send()
	}
}

func (m *machine) branch(t *rapid.T) {
	head := rapid.IntRange(1, len(m.all)).Draw(t, "head")
	if m.all[head-1].Role == transcript.RoleAssistant {
		head++ // what answers it
	}
	m.history, m.rewound = slices.Clone((&transcript.File{Messages: m.all, Head: transcript.ID(head)}).Active()), true
	m.send()
}

func (m *machine) compactNow(*rapid.T) {
	m.compact(recap.CompactOptions{})
	m.send()
}

func (m *machine) search(t *rapid.T) {
	i := rapid.IntRange(0, len(m.all)-1).Draw(t, "message")
	var want []transcript.ID
	if slices.ContainsFunc(m.history, func(on transcript.Message) bool { return on.ID == m.all[i].ID }) {
		want = append(want, m.all[i].ID)
	}
	var got []transcript.ID
	for _, hit := range must(m.engine.Search(t.Context(), testKey, recall.Query{Text: m.words[i], All: true}))(t).Hits {
		got = append(got, hit.ID)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("a search for %s found %v, want %v", m.words[i], got, want)
	}
	for _, word := range m.deleted {
		if found := must(m.engine.Search(t.Context(), testKey, recall.Query{Text: word, All: true, Scope: recall.ScopeAll}))(t); len(found.Hits) > 0 {
			t.Fatalf("a deleted session's %s was found", word)
		}
	}
}

func (m *machine) pinned() (pins []string) {
	for _, at := range slices.Sorted(maps.Keys(m.pins)) {
		if slices.ContainsFunc(m.history, func(on transcript.Message) bool { return on.ID == at }) {
			pins = append(pins, m.pins[at]...)
		}
	}
	return pins
}

func (m *machine) pin(t *rapid.T) {
	m.say(t)
	quote := m.history[len(m.history)-1].Text()
	if _, err := m.session.Pin(t.Context(), quote); !errors.Is(err, compact.ErrBudget) {
		ok(t, err)
		m.pins[m.head()] = append(m.pins[m.head()], quote)
	}
}

func (m *machine) delete(t *rapid.T) {
	if rapid.IntRange(0, 3).Draw(t, "really") != 3 {
		t.Skip("sessions should mostly live long")
	}
	ok(t, m.engine.Delete(t.Context(), testKey))
	if _, err := m.session.Prepare(t.Context(), append(m.history, transcript.User("Anyone?")), m.limits); !errors.Is(err, recap.ErrNotFound) {
		t.Fatalf("writing to a deleted session: %v", err)
	}
	m.deleted = append(m.deleted, m.words[0])
	m.all, m.words, m.history, m.rewound = nil, nil, nil, true
	clear(m.pins)
	m.session = must(m.engine.Session(t.Context(), testKey))(t)
	m.say(t)
}

func (m *machine) check(t *rapid.T) {
	stored := must(m.engine.Messages(t.Context(), testKey, 1, math.MaxInt))(t)
	if !slices.EqualFunc(stored, m.all, func(a, b transcript.Message) bool { return a.Parent == b.Parent && sameContent(a, b) }) {
		t.Fatalf("the archive holds %d messages, the model %d, or they differ", len(stored), len(m.all))
	}
	var pins []string
	for _, pin := range must(m.session.Checkpoint(t.Context()))(t).Declared.Pins {
		pins = append(pins, pin.Text)
	}
	if !slices.Equal(pins, m.pinned()) {
		t.Fatalf("the pins are %q, want %q", pins, m.pinned())
	}
	text := dump(m.view.Messages)
	wantText(t, text, pins...)
	for i, word := range m.words {
		if id := m.all[i].ID; !slices.ContainsFunc(m.history, func(on transcript.Message) bool { return on.ID == id }) {
			wantNoText(t, text, word)
		} else if id > m.view.Compaction.Through && m.all[i].Role != transcript.RoleTool {
			wantText(t, text, word)
		}
	}
}
