package compact

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/recap/recap/checkpoint"
	"github.com/recap/recap/internal/inert"
	"github.com/recap/recap/internal/layout"
	"github.com/recap/recap/internal/redact"
	"github.com/recap/recap/transcript"
)

// Errors from [Summarize].
var (
	ErrBlank  = errors.New("compact: the compactor wrote nothing")
	ErrBudget = errors.New("compact: the summary does not fit its budget")
)

// Closing is the heading of the part of a story that reads best last. The ledger
// of files and checks is set before it, or else after the whole story.
const Closing = "## Where the work stopped"

// A Summary stands for the messages that left the view.
type Summary struct {
	// Text is the whole: the protected state, set around the story.
	Text string

	// Story is the Compactor's answer, with its text as it stands in the summary.
	Story Result
}

// Summarize sets the protected state around the story that c writes: the user's
// standing instructions, what was declared, the ledger of files and checks, and
// any question that awaits the user. These take half of the budget at most.
//
// The request's budget is for the whole, and is met whatever c does. Secrets are
// redacted from what c is given and from what it writes, and its text can neither
// close a host's delimiters nor pass for the protected state or the user's words.
// With an error, only what the story reports of its cost is set.
func Summarize(ctx context.Context, c Compactor, req Request) (Summary, error) {
	if err := ctx.Err(); err != nil {
		return Summary{}, err
	}
	if req.State == nil {
		req.State = new(checkpoint.State)
	}
	req.Focus, req.Previous = redact.String(req.Focus), redact.String(req.Previous)
	if !extractive(c) {
		req.Messages = redacted(req.Messages)
	}
	whole, f := req.Budget, newFrame(req)
	req.Protected, req.Budget = f.protected(), f.storyRoom(whole)
	if req.Budget.Runes == 0 || req.Budget.Tokens == 0 {
		return Summary{}, fmt.Errorf("%w: %d code points and %d tokens leave no room", ErrBudget, whole.Runes, whole.Tokens)
	}
	story, err := tell(ctx, c, req)
	if err != nil {
		story.Text = ""
		return Summary{Story: story}, err
	}
	if _, supplied := c.(verbatim); supplied {
		return Summary{whole.Clip(f.around(story.Text, "", "")), story}, nil
	}
	story.Text = req.Budget.Clip(disarm(req.Budget.Clip(clean(story.Text)), req.State))
	body, appendix := layout.CutAppendix(story.Text)
	body, closing := layout.CutBefore(body, Closing)
	return Summary{whole.Clip(f.around(body, closing, appendix)), story}, nil
}

// extractive looks through a Compactor that only passes its requests on.
func extractive(c Compactor) bool {
	if wrapper, ok := c.(interface{ Unwrap() Compactor }); ok {
		return extractive(wrapper.Unwrap())
	}
	_, ok := c.(Extractor)
	return ok
}

func redacted(ms []transcript.Message) []transcript.Message {
	out := make([]transcript.Message, len(ms))
	for i, m := range ms {
		out[i] = redact.Message(m)
	}
	return out
}

// clean does to a story what must be done even to the user's own.
func clean(story string) string {
	return inert.Tags(redact.String(strings.ToValidUTF8(story, "\uFFFD")))
}

// tell calls c, which may be anyone's code.
func tell(ctx context.Context, c Compactor, req Request) (story Result, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("compact: the compactor panicked: %s", redact.String(fmt.Sprint(r)))
		}
	}()
	switch story, err = c.Compact(ctx, req); {
	case err != nil:
	case ctx.Err() != nil:
		err = ctx.Err() // the text may be cut off
	case strings.TrimSpace(story.Text) == "":
		err = ErrBlank
	}
	return story, err
}

// Verbatim returns a Compactor whose story is a text that the user supplied. Only
// secrets and a host's delimiters in it are changed. It fails with [ErrBudget]
// rather than shorten the text.
func Verbatim(text string) Compactor { return verbatim{authored(text)} }

// Authored is like [Verbatim] for a text that the agent wrote. Like any model's
// story, it is kept from posing as the protected state or as the user.
func Authored(text string) Compactor { return authored(text) }

type (
	authored string
	verbatim struct{ authored }
)

func (authored) Extractive() {}

func (a authored) Compact(ctx context.Context, req Request) (Result, error) {
	story := clean(string(a))
	if !req.Budget.Fits(story) {
		return Result{}, fmt.Errorf("%w: there is room for %d code points and %d tokens", ErrBudget, req.Budget.Runes, req.Budget.Tokens)
	}
	return Result{Text: story, Path: "verbatim"}, ctx.Err()
}

// declaredPercent is the most of a summary that declared state may take.
const declaredPercent = 33

// CheckDeclared returns an error wrapping [ErrBudget] if the declared state of s
// would not fit the protected half of a summary within b. Call it before
// accepting an update, so that no compaction has to drop what was declared.
func CheckDeclared(s *checkpoint.State, b Budget) error {
	if room := b.Share(declaredPercent); !room.Fits(strings.Join(declaredLines(s, nil), "\n")) {
		return fmt.Errorf("%w: declared state may take %d code points and %d tokens", ErrBudget, room.Runes, room.Tokens)
	}
	return nil
}
