package checkpoint

import (
	"slices"

	"github.com/recap/recap/internal/intent"
	"github.com/recap/recap/internal/text"
	"github.com/recap/recap/transcript"
)

const (
	maxInstructions = 128
	maxSurplus      = 1024
	maxDecisions    = 16

	// maxStatements is the most that one message can add. A longer list is best
	// read in the original.
	maxStatements = 48
)

// An Instruction is a sentence, word for word, in which the user said how to work.
type Instruction struct {
	Quote

	Term Term `json:"term,omitempty"`

	// Ban says that it forbids something.
	Ban bool `json:"ban,omitempty"`

	// Lifts is set if the sentence itself only retired the instruction with that
	// id. It stays, since it may have done so only in part.
	Lifts transcript.ID `json:"lifts,omitempty"`
}

// A Term says how long an instruction holds, by its wording. The user can retire
// any of them sooner.
type Term string

// The terms.
const (
	Unstated     Term = ""        // "don't touch the API"
	Always       Term = "always"  // "never push to main", "from now on"
	UntilOrdered Term = "ordered" // "don't commit yet", until the user asks for a commit
	ThisTurn     Term = "turn"    // "do not make changes", until the request is answered
)

func termOf(st intent.Statement) Term {
	switch {
	case st.Kind == intent.Rule:
		return Always
	case st.Passing():
		return ThisTurn
	case st.Provisional():
		return UntilOrdered
	}
	return Unstated
}

// A Decision is a sentence that settled a choice or named the cause of a fault.
type Decision struct {
	Quote
	User bool `json:"user,omitempty"` // the user's words, and not the agent's
}

func (in Instruction) statement() intent.Statement {
	if in.Ban {
		return intent.Statement{Text: in.Text, Stance: intent.Against}
	}
	return intent.Statement{Text: in.Text, Stance: intent.For}
}

// instruct takes the instructions and decisions out of a person's message.
func (s *State) instruct(id transcript.ID, said string) {
	answered := len(s.Requests) > 0 && s.Requests[len(s.Requests)-1].Status == Answered
	s.Instructions = deleteFunc(s.Instructions, func(in Instruction) bool {
		return in.Term == ThisTurn && answered || in.Term == UntilOrdered && intent.Orders(said, in.Text)
	})
	for n, st := range intent.Statements(said) {
		if n == maxStatements {
			s.overflow(id)
			return
		}
		quote := Quote{id, text.Line(st.Text, len(st.Text))}
		lifted := s.retire(id, st)
		switch {
		case st.Kind == intent.Decision:
			s.Decisions = keepLatest(s.Decisions, Decision{quote, true}, maxDecisions)
		case st.Kind != intent.Retraction:
			s.addInstruction(Instruction{Quote: quote, Term: termOf(st), Ban: st.Stance == intent.Against})
		case lifted != 0:
			s.addInstruction(Instruction{Quote: quote, Ban: st.Stance == intent.Against, Lifts: lifted})
		}
	}
}

// retire removes the instructions that st ends or repeats, and returns the id of
// the last.
func (s *State) retire(id transcript.ID, st intent.Statement) (lifted transcript.ID) {
	// "Forget that rule" can only mean one from the message before.
	var previous transcript.ID
	if st.Kind == intent.Retraction && st.Stance == intent.Neutral && len(intent.TopicOf(st.Text)) == 0 && len(s.Requests) > 0 {
		previous = s.Requests[len(s.Requests)-1].ID
	}
	ends := st.Ender()
	s.Instructions = deleteFunc(s.Instructions, func(in Instruction) bool {
		ended := in.ID != id && ends(in.statement()) || in.ID == previous
		if ended {
			lifted = in.ID
		}
		return ended
	})
	s.Decisions = deleteFunc(s.Decisions, func(d Decision) bool {
		return d.ID != id && ends(intent.Statement{Text: d.Text, Stance: intent.For})
	})
	return lifted
}

func (s *State) addInstruction(in Instruction) {
	if slices.ContainsFunc(s.Instructions, func(old Instruction) bool { return old.Text == in.Text }) {
		return
	}
	if len(s.Instructions) == maxInstructions {
		weakest := max(0, slices.IndexFunc(s.Instructions, func(old Instruction) bool { return old.Term != Always }))
		s.overflow(s.Instructions[weakest].ID)
		s.Instructions = slices.Delete(s.Instructions, weakest, weakest+1)
	}
	s.Instructions = append(s.Instructions, in)
}

func (s *State) overflow(id transcript.ID) {
	if !slices.Contains(s.Surplus, id) {
		s.Surplus = keepLatest(s.Surplus, id, maxSurplus)
	}
}

// conclude notes what an agent's message settled.
func (s *State) conclude(id transcript.ID, said string) {
	if sentence, ok := intent.Conclusion(said); ok {
		d := Decision{Quote: Quote{id, text.Prose(sentence, maxQuestion)}}
		s.Decisions = deleteFunc(s.Decisions, func(old Decision) bool { return !old.User && old.Text == d.Text })
		if len(s.Decisions) == maxDecisions { // the agent's never push out the user's
			oldest := slices.IndexFunc(s.Decisions, func(old Decision) bool { return !old.User })
			if oldest < 0 {
				return
			}
			s.Decisions = slices.Delete(s.Decisions, oldest, oldest+1)
		}
		s.Decisions = append(s.Decisions, d)
	}
}
