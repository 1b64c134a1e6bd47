package compact

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/recap/recap/checkpoint"
)

// Errors from [Summarize].
var (
	ErrBlank  = errors.New("compact: the compactor wrote nothing")
	ErrBudget = errors.New("compact: the summary does not fit its budget")
)

// A Summary stands for the messages that left the view.
type Summary struct {
	// Text is the whole: the protected state, set around the story.
	Text string

	// Story is the Compactor's answer, with its text as it stands in the summary.
	Story Result
}

// Summarize sets the protected state around the story that c writes. The
// request's budget is for the whole.
func Summarize(ctx context.Context, c Compactor, req Request) (Summary, error) {
	if req.State == nil {
		req.State = new(checkpoint.State)
	}
	whole := req.Budget
	req.Protected = fmt.Sprintf("Summary of messages %v-%v.\n\n", req.State.First, req.State.Last)
	req.Budget = whole.Less(req.Protected)
	story, err := tell(ctx, c, req)
	if err != nil {
		return Summary{Story: story}, err
	}
	story.Text = req.Budget.Clip(strings.ToValidUTF8(story.Text, "\uFFFD"))
	return Summary{Text: whole.Clip(req.Protected + story.Text), Story: story}, nil
}

// tell calls c, which may be anyone's code.
func tell(ctx context.Context, c Compactor, req Request) (story Result, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("compact: the compactor panicked: %v", r)
		}
	}()
	if story, err = c.Compact(ctx, req); err == nil && strings.TrimSpace(story.Text) == "" {
		err = ErrBlank
	}
	return story, err
}

// Verbatim returns a Compactor whose story is the given text. It fails with
// [ErrBudget] rather than shorten it.
func Verbatim(text string) Compactor { return verbatim(text) }

type verbatim string

func (v verbatim) Compact(ctx context.Context, req Request) (Result, error) {
	if !req.Budget.Fits(string(v)) {
		return Result{}, fmt.Errorf("%w: there is room for %d code points and %d tokens", ErrBudget, req.Budget.Runes, req.Budget.Tokens)
	}
	return Result{Text: string(v), Path: "verbatim"}, ctx.Err()
}

// CheckDeclared returns an error wrapping [ErrBudget] if the declared state of s
// would not fit the protected half of a summary within b. Call it before
// accepting an update, so that no compaction has to drop what was declared.
func CheckDeclared(s *checkpoint.State, b Budget) error {
	if room := b.Share(33); !room.Fits(strings.Join(s.Declared.Lines(&s.Ledger), "\n")) {
		return fmt.Errorf("%w: declared state may take %d code points and %d tokens", ErrBudget, room.Runes, room.Tokens)
	}
	return nil
}
