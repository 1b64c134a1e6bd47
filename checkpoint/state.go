// Package checkpoint folds a conversation into the state that survives compaction.
//
// A [State] is typed data, and is never parsed back from a summary. Folding is
// pure: the same messages give the same state whether they come at once or in
// pieces, with or without a trip through JSON in between. Every list in it is
// bounded, every text is redacted, and only a person's own messages can add a
// request or an instruction.
package checkpoint

import (
	"slices"
	"strings"
	"sync"

	"github.com/recap/recap/internal/redact"
	"github.com/recap/recap/internal/text"
	"github.com/recap/recap/transcript"
)

// State is what is known after the messages from First to Last. The zero value
// is the state of an empty conversation. Lists run from oldest to newest.
type State struct {
	First transcript.ID `json:"first,omitempty"`
	Last  transcript.ID `json:"last,omitempty"`

	// Inherited is a host's summary of what came before the first request.
	Inherited Quote `json:"inherited,omitzero"`

	// Requests holds the first few requests and the latest ones. Skipped counts those
	// in between.
	Requests []Request `json:"requests,omitempty"`
	Skipped  Span      `json:"skipped,omitzero"`

	// LastWord is the reply that the agent stopped on, until it or the user goes on.
	LastWord Reply `json:"last_word,omitzero"`

	// Instructions are those in force. Surplus holds the ids of messages whose
	// instructions no longer fitted.
	Instructions []Instruction   `json:"instructions,omitempty"`
	Surplus      []transcript.ID `json:"surplus,omitempty"`

	Decisions []Decision `json:"decisions,omitempty"`
	Plan      Plan       `json:"plan,omitzero"`

	// Notes and Steps are the last things that the agent said and did.
	Notes []Quote `json:"notes,omitempty"`
	Steps []Step  `json:"steps,omitempty"`

	Names    Names    `json:"names,omitzero"`
	Ledger   Ledger   `json:"ledger,omitzero"`
	Declared Declared `json:"declared,omitzero"`
}

// A Quote is one line of text from a message.
type Quote struct {
	ID   transcript.ID `json:"id,omitempty"`
	Text string        `json:"text,omitempty"`
}

// A Span counts items that were left out, from message First to message Last.
type Span struct {
	Count int           `json:"count"`
	First transcript.ID `json:"first"`
	Last  transcript.ID `json:"last"`
}

// Add returns the span with one more item at its end.
func (s Span) Add(id transcript.ID) Span {
	if s.Count == 0 {
		s.First = id
	}
	return Span{s.Count + 1, s.First, id}
}

// A batch is a run of messages on its way through the stages of a fold.
type batch struct {
	ms    []transcript.Message
	plans []plan   // of their calls, in order
	shown []string // the file that each message shows
}

// batchSize is the number of messages from which a goroutine's waking pays.
const batchSize = 64

// Fold advances the state by the given messages, which must carry their ids.
func (s *State) Fold(tools Tools, ms ...transcript.Message) {
	var wg sync.WaitGroup
	start := wg.Go
	if len(ms) <= batchSize {
		start = func(stage func()) { stage() }
	}
	// Each stage writes to fields of its own.
	planned, entered := make(chan batch, 16), make(chan batch, 16)
	start(func() {
		defer close(planned)
		for run := range slices.Chunk(ms, batchSize) {
			planned <- batch{ms: run, plans: tools.plans(run)}
		}
	})
	start(func() {
		defer close(entered)
		for b := range planned {
			b.shown = make([]string, len(b.ms))
			for i := range b.ms {
				b.plans = s.Ledger.fold(&b.ms[i], b.plans)
				b.shown[i] = fileShown(&b.ms[i], &s.Ledger)
			}
			entered <- b
		}
	})
	start(func() { s.foldConversation(tools, ms) })
	following := len(ms)
	for b := range entered {
		for i := range b.ms {
			following--
			s.Names.fold(&b.ms[i], b.shown[i], following)
		}
	}
	wg.Wait()
}

func (s *State) foldConversation(tools Tools, ms []transcript.Message) {
	// Only the last notes and steps are kept, so earlier ones need not be made.
	notesFrom := lastFew(ms, maxNotes, func(m *transcript.Message) bool { return speech(m) != "" })
	stepsFrom := lastFew(ms, maxSteps, func(m *transcript.Message) bool {
		return m.Role == transcript.RoleAssistant && m.Has(transcript.KindCall)
	})
	var t turn
	for i := range ms {
		m := &ms[i]
		if s.First == 0 {
			s.First = m.ID
		}
		s.Last = m.ID
		s.Plan.fold(m)
		if i >= stepsFrom {
			s.foldSteps(tools, m)
		}
		switch {
		case m.Human():
			s.settle(&t)
			s.hear(m)
		case m.Role == transcript.RoleAssistant:
			said := redact.String(speech(m))
			s.reply(&t, m, said)
			s.conclude(m.ID, said)
			s.Plan.readChecklist(m.ID, said)
			if i >= notesFrom && said != "" {
				s.note(m.ID, said)
			}
		case m.Origin == transcript.OriginSummary && len(s.Requests) == 0:
			s.Inherited = Quote{m.ID, text.Prose(redact.String(m.Text()), maxLongText)}
		case m.Role == transcript.RoleUser && m.Origin == transcript.OriginInjected:
			s.settle(&t)
			s.interject(m)
		}
	}
	s.settle(&t)
}

// hear takes in a person's message. Nothing else carries authority.
func (s *State) hear(m *transcript.Message) {
	said := strings.TrimSpace(redact.String(m.Text()))
	if said == "" && m.Has(transcript.KindImage) {
		said = "[image]"
	}
	if said != "" {
		s.cancel(m.ID, said)
		s.instruct(m.ID, said)
		s.request(m.ID, said)
	}
}

// speech returns the prose of an agent's message. That of a failed request is
// the provider's, not the agent's.
func speech(m *transcript.Message) string {
	if m.Role != transcript.RoleAssistant || m.Stop == transcript.StopError || m.Origin != transcript.OriginAuthor {
		return ""
	}
	return strings.TrimSpace(m.Text())
}

// lastFew returns the index from which ms holds the last n messages that count.
func lastFew(ms []transcript.Message, n int, counts func(*transcript.Message) bool) int {
	i := len(ms)
	for i > 0 && n > 0 {
		if i--; counts(&ms[i]) {
			n--
		}
	}
	return i
}

// keepLatest appends item to a list of at most n.
func keepLatest[T any](list []T, item T, n int) []T {
	return append(slices.Delete(list, 0, max(0, len(list)+1-n)), item)
}

// Clone returns a copy that can be folded further without changing s.
func (s *State) Clone() *State {
	c := *s
	c.Requests, c.Instructions, c.Surplus = slices.Clone(s.Requests), slices.Clone(s.Instructions), slices.Clone(s.Surplus)
	c.Decisions, c.Notes, c.Steps = slices.Clone(s.Decisions), slices.Clone(s.Notes), slices.Clone(s.Steps)
	c.Plan.Items = slices.Clone(s.Plan.Items)
	c.Names, c.Ledger = s.Names.clone(), s.Ledger.clone()
	return &c
}
