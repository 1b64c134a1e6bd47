package checkpoint

import (
	"slices"
	"strings"

	"github.com/recap/recap/internal/intent"
	"github.com/recap/recap/internal/redact"
	"github.com/recap/recap/internal/text"
	"github.com/recap/recap/transcript"
)

// Limits on requests. Lengths are in code points.
const (
	maxRequests   = 48
	firstRequests = 3 // stay for good, and keep a long text
	longRequests  = 4 // the latest ones, which also do
	maxLongText   = 4000
	maxShortText  = 600
	fewWords      = 24 // in bytes
	maxQuestion   = 300
)

// A Status says what became of a request.
type Status string

// The statuses. None claims that the work succeeded: see [Ledger] for evidence.
const (
	Open        Status = "open"        // the agent had not ended its turn
	Answered    Status = "answered"    // the agent ended its turn with a reply
	Interrupted Status = "interrupted" // the turn was aborted or failed
)

// A Request is a message from the user, with its outcome.
type Request struct {
	ID     transcript.ID `json:"id"`
	Text   string        `json:"text"`
	Status Status        `json:"status"`

	// Proposal is the reply that a mere "ok, do it" refers to.
	Proposal Reply `json:"proposal,omitzero"`

	// Opening is the first thing that the agent said to it, and Answer the reply
	// that ended the turn.
	Opening Quote `json:"opening,omitzero"`
	Answer  Reply `json:"answer,omitzero"`

	// Sealed says that the host began another turn after the answer, as it does for
	// a slash command, so that later work does not belong to the request.
	Sealed bool `json:"sealed,omitempty"`

	// Command is the latest slash command that began such a turn.
	Command Quote `json:"command,omitzero"`

	// Cancelled is the later message that called it off, wholly or in part.
	Cancelled Quote `json:"cancelled,omitzero"`
}

// A Reply is the start of what the agent said, and the question it ended on, if any.
type Reply struct {
	Quote
	Question string `json:"question,omitempty"`
}

// Waiting returns the question that the agent asked last, if nothing has been said
// or done since.
func (s *State) Waiting() (Quote, bool) {
	return Quote{s.LastWord.ID, s.LastWord.Question}, s.LastWord.Question != ""
}

func (s *State) request(id transcript.ID, said string) {
	r := Request{ID: id, Text: text.Flat(said, maxLongText), Status: Open}
	// In any language, a few words after a question are its answer.
	answers := s.LastWord.Question != "" && (len(said) <= fewWords && !strings.ContainsAny(said, "?？/") || intent.Agrees(said))
	if answers || s.LastWord.ID != 0 && intent.Approves(said) {
		r.Proposal = s.LastWord
	}
	s.LastWord = Reply{}
	s.Requests = append(s.Requests, r)
	if i := len(s.Requests) - 1 - longRequests; i >= 0 {
		aged := &s.Requests[i]
		if aged.Answer.Text = text.Excerpt(aged.Answer.Text, maxShortText); i >= firstRequests {
			aged.Text = text.Ends(aged.Text, maxShortText)
		}
		aged.Proposal.Text = text.Excerpt(aged.Proposal.Text, maxShortText)
	}
	if len(s.Requests) > maxRequests {
		s.Skipped = s.Skipped.Add(s.Requests[firstRequests].ID)
		s.Requests = slices.Delete(s.Requests, firstRequests, firstRequests+1)
	}
}

// A turn holds a reply that may prove not to be the last, so that the work of
// reading it is done only if it is.
type turn struct {
	id   transcript.ID
	said string
}

// current returns the request that the agent is working on. If there is none, what
// is written to it is dropped.
func (s *State) current() *Request {
	if n := len(s.Requests); n > 0 && !s.Requests[n-1].Sealed {
		return &s.Requests[n-1]
	}
	return new(Request)
}

// reply takes in an agent's message. Some hosts log a reply's text apart from
// its calls, so a call reopens a request that seemed answered.
func (s *State) reply(t *turn, m *transcript.Message, said string) {
	r := s.current()
	if r.ID != 0 && r.Opening.ID == 0 && said != "" {
		r.Opening = Quote{m.ID, text.Prose(intent.Substance(said), maxQuestion)}
	}
	switch {
	case m.Stop == transcript.StopAborted || m.Stop == transcript.StopError:
		if s.settle(t); r.Status != Answered {
			r.Status = Interrupted
		}
	case m.Has(transcript.KindCall) || m.Stop == transcript.StopLength:
		*t, s.LastWord, r.Status, r.Answer = turn{}, Reply{}, Open, Reply{}
	case said != "":
		*t = turn{m.ID, said}
	}
}

// settle takes the reply that t holds as the end of the turn.
func (s *State) settle(t *turn) {
	if t.id == 0 {
		return
	}
	r := s.current()
	question, asks := intent.Asks(t.said)
	s.LastWord = Reply{Quote{t.id, digest(t.said)}, text.Prose(question, maxQuestion)}
	if r.Status, r.Answer = Answered, s.LastWord; !asks && intent.Announces(t.said) {
		r.Status, r.Answer = Open, Reply{}
	}
	*t = turn{}
}

// interject takes in a message from the host. News of a background task continues
// the request that started the task.
func (s *State) interject(m *transcript.Message) {
	if r := s.current(); r.Status == Answered && !strings.Contains(text.Head(m.Text(), 32), "notification") {
		r.Sealed = true
	}
	if n := len(s.Requests); n > 0 && s.Requests[n-1].Sealed {
		if name := slashCommand(m.Text()); name != "" {
			s.Requests[n-1].Command = Quote{m.ID, name}
		}
	}
}

// slashCommand returns the name of the command that a host's message records, if any.
func slashCommand(said string) string {
	if !strings.HasPrefix(said, "<command-") {
		return ""
	}
	_, name, _ := strings.Cut(said, "<command-name>")
	name, _, _ = strings.Cut(name, "<")
	return text.Line(redact.String(name), 64)
}

// cancel attaches a message that calls work off to that work.
func (s *State) cancel(id transcript.ID, said string) {
	topic, ok := intent.Cancels(said)
	if !ok {
		return
	}
	concerns := func(text string) bool {
		return len(topic) > 0 && topic.Shared(intent.TopicOf(text))*5 >= len(topic)*3
	}
	s.Decisions = deleteFunc(s.Decisions, func(d Decision) bool { return concerns(d.Text) })
	named := s.Plan.cancel(id, func(item Item) bool { return concerns(item.Text) })
	for i := len(s.Requests) - 1; i >= 0; i-- {
		r := &s.Requests[i]
		if len(topic) > 0 && !concerns(r.Text) && !concerns(r.Answer.Text) && !concerns(r.Proposal.Text) {
			continue
		}
		r.Cancelled = Quote{id, text.Flat(said, maxQuestion)}
		if !named && s.Plan.ID > r.ID && (i == len(s.Requests)-1 || s.Plan.ID < s.Requests[i+1].ID) {
			s.Plan.cancel(id, func(Item) bool { return true })
		}
		return
	}
}

// deleteFunc is like [slices.DeleteFunc], but leaves nil for nothing, as JSON does.
func deleteFunc[T any](list []T, del func(T) bool) []T {
	if list = slices.DeleteFunc(list, del); len(list) == 0 {
		return nil
	}
	return list
}
