package compact

import (
	"context"

	"github.com/recap/recap/checkpoint"
	"github.com/recap/recap/transcript"
)

// A Compactor writes the story of a conversation's earlier part. It need not
// carry the protected state, which [Summarize] sets around whatever it writes.
// It must be safe for concurrent use. Package compacttest checks one.
type Compactor interface {
	// Compact returns text that is not blank and fits the request's budget. It
	// must honour ctx and leave the request unchanged. With an error it may still
	// report what it spent.
	Compact(ctx context.Context, req Request) (Result, error)
}

// An Extractor is a Compactor that only copies text, and sends none anywhere.
// [Summarize] spares it the cost of redacting every message beforehand, so it
// must redact a message before it shortens one. A Compactor that only passes its
// requests on to one gains the same by a method Unwrap() Compactor.
type Extractor interface {
	Compactor

	// Extractive does nothing but mark the type.
	Extractive()
}

// A Request asks for the story so far. Secrets in it are already redacted,
// except in the Messages of an [Extractor].
type Request struct {
	// Messages are those that leave the view now, with their ids.
	Messages []transcript.Message

	// Previous is the Text of the last result, which stands for all that came
	// before Messages. It is empty the first time.
	Previous string

	// State is the fold of the whole branch up to the last of Messages.
	State *checkpoint.State

	// Protected is the text that the summary holds whatever the Compactor writes.
	// [Summarize] sets it.
	Protected string

	// Focus says what the user or the agent wants kept above all.
	Focus string

	Budget Budget
}

// A Result is a Compactor's answer.
type Result struct {
	Text string

	// Path names what ran, in order, such as "twophase" or "twophase, distill".
	Path string

	// Usage is what model calls cost, failed ones included.
	Usage transcript.Usage

	// Faults describes each step that failed on the way.
	Faults []string
}

// A Pilot is a Compactor that also has a say in when to compact. The ordinary
// trigger still applies.
type Pilot interface {
	Compactor

	// Advisor returns a new advisor, which serves one session.
	Advisor() Advisor
}

// An Advisor watches one session. Its tools may run during Advise.
type Advisor interface {
	// Tools returns the tools to offer the agent, the same each time.
	Tools() []transcript.Tool

	// Advise is called before each request to the model.
	Advise(Situation) Advice
}

// A Situation is what an [Advisor] knows of a session.
type Situation struct {
	// Recent holds the messages that arrived since the last compaction.
	Recent []transcript.Message

	// Epoch changes with each compaction and each change of branch or model.
	Epoch int

	Tokens int // the size of the pending request
	Window int
}

// Advice is what an [Advisor] wants done. The zero value wants nothing.
type Advice struct {
	// Hint is added after the last message, and stays there.
	Hint string

	// Compact asks for a compaction now, which the other fields describe.
	Compact  bool
	Focus    string
	Summary  string // used in place of the Compactor's text
	Continue bool   // the agent wants another turn afterwards
}
