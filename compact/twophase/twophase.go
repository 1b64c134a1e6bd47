// Package twophase summarises a conversation with the help of models, and does
// not trust them.
//
// Phase one reads what the user and the assistant said, and takes notes on
// goals, decisions, progress and details. Phase two reads the tool calls in
// concurrent batches, and says which results are worth keeping. What room is
// left goes to package distill, which also takes over when the models fail.
//
// A note is kept only if a message supports it and every value in it stands in
// that message. It is labelled with the message's id and real role, and is
// never reworded afterwards. Phase two writes nothing: it chooses among results,
// and among passages of them.
package twophase

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/recap/recap/compact"
	"github.com/recap/recap/compact/distill"
	"github.com/recap/recap/transcript"
)

// DefaultTimeout is how long a model may take over one question.
const DefaultTimeout = 2 * time.Minute

// A Model is one link of a chain.
type Model struct {
	// Name stands for the model in faults.
	Name string

	// Ask answers a prompt. [Chat] makes one for OpenAI-compatible servers.
	Ask transcript.Model

	// Window is the model's own context in tokens, to which its input is cut.
	// Zero means 32,000. It is halved whenever the model reports an overflow.
	Window int
}

// Compactor writes the story in two phases. It needs Models; for each other
// field, zero or less means the default.
type Compactor struct {
	// Models are tried in order, the first eight at most. A passing error is
	// retried once. Any other error, and an answer that is blank, cut off or
	// unusable, moves on to the next model.
	Models []Model

	// VerdictModels is the chain for phase two. The default is Models.
	VerdictModels []Model

	BatchSize   int // tool calls in one question of phase two: 20
	Concurrency int // questions of phase two at a time: 4

	// What a model is shown of each item, in code points. Longer ones lose their
	// middle.
	TextRunes   int // a message's text: 8,000
	ArgsRunes   int // a call's arguments: 300
	ResultRunes int // a result: 1,000

	Timeout    time.Duration // for one question: 2 minutes
	RetryDelay time.Duration // before a retry: 1 second
}

var _ compact.Compactor = Compactor{}

// The most that each phase may take of the budget, in percent.
const notesShare, resultsShare = 35, 25

// Compact implements [compact.Compactor]. It fails only if ctx ends. The path is
// "twophase", or "twophase, distill" if no model gave a usable answer in phase one.
func (c Compactor) Compact(ctx context.Context, req compact.Request) (compact.Result, error) {
	c.setDefaults()
	var bill bill
	intent, verdict := c.chains(&bill)
	notes, results := readStory(req.Previous)
	notesRoom, resultsRoom := req.Budget.Share(notesShare), req.Budget.Share(resultsShare)

	path := "twophase"
	notes, ok := c.takeNotes(ctx, intent, req, notes, notesRoom)
	if ok {
		results = c.judge(ctx, verdict, req, notes, results, resultsRoom)
	} else {
		path += ", distill"
	}
	story := notesSection(notes, notesRoom) + resultsSection(results, resultsRoom)

	// Requests, outcomes and where the work stopped are known without a model.
	rest := req
	rest.Budget, rest.Protected = req.Budget.Less(story), req.Protected+story
	distilled, err := distill.Compactor{}.Compact(ctx, rest)
	result := compact.Result{Path: path, Usage: bill.usage, Faults: bill.faults}
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return result, err
	}
	result.Text = req.Budget.Clip(strings.TrimSpace(story + distilled.Text))
	return result, nil
}

func (c *Compactor) setDefaults() {
	orDefault(&c.BatchSize, 20)
	orDefault(&c.Concurrency, 4)
	orDefault(&c.TextRunes, 8000)
	orDefault(&c.ArgsRunes, 300)
	orDefault(&c.ResultRunes, 1000)
	orDefault(&c.Timeout, DefaultTimeout)
	orDefault(&c.RetryDelay, time.Second)
}

func orDefault[T int | time.Duration](v *T, fallback T) {
	if *v <= 0 {
		*v = fallback
	}
}
