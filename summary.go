package recap

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/recap/recap/checkpoint"
	"github.com/recap/recap/compact"
	"github.com/recap/recap/compact/distill"
	"github.com/recap/recap/internal/redact"
	"github.com/recap/recap/internal/text"
	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

// Summarize returns the summary of messages, and stores nothing. Of the options
// it uses Compactor, SummaryLength and Tools. Messages without ids are numbered
// from 1.
func Summarize(ctx context.Context, messages []transcript.Message, focus string, options *Options) (compact.Summary, error) {
	if len(messages) == 0 {
		return compact.Summary{}, errors.New("recap: there are no messages to summarise")
	}
	if slices.ContainsFunc(messages, func(m transcript.Message) bool { return m.ID == 0 }) {
		messages = slices.Clone(messages)
		for i := range messages {
			messages[i].ID = transcript.ID(i + 1)
		}
	}
	o := options.filled()
	return order{compactor: o.Compactor, focus: focus}.summarize(ctx, o.wholeRequest(messages))
}

// wholeRequest asks for the first summary of a branch.
func (o *Options) wholeRequest(messages []transcript.Message) compact.Request {
	state := new(checkpoint.State)
	state.Fold(o.Tools, messages...)
	return compact.Request{Messages: messages, State: state, Budget: o.budget(0)}
}

// An order says how to make one compaction.
type order struct {
	reason    compact.Reason
	compactor compact.Compactor // nil if no model may be called
	focus     string
	summary   string // to use in place of the compactor's text
	byUser    bool   // that summary is trusted, and it is an error if it cannot be used

	ownCut  bool // through is given, and not left to the policy
	through transcript.ID
	halve   bool // keep at most half of the messages in view
	again   bool // write a summary even if no more messages leave the view
}

// summarize tries the order's summary, then its compactor, then distill.
func (o order) summarize(ctx context.Context, req compact.Request) (compact.Summary, error) {
	req.Focus = o.focus
	var failed compact.Result
	attempt := func(name string, c compact.Compactor) (compact.Summary, error) {
		summary, err := compact.Summarize(ctx, c, req)
		story := &summary.Story
		story.Usage, story.Faults = story.Usage.Plus(failed.Usage), slices.Concat(failed.Faults, story.Faults)
		if err != nil {
			story.Faults = append(story.Faults, text.Line(redact.String(name+": "+err.Error()), 200))
			failed = *story
		} else if failed.Path != "" {
			story.Path = failed.Path + ", " + story.Path
		}
		return summary, err
	}
	if o.summary != "" {
		supplied := compact.Authored
		if o.byUser {
			supplied = compact.Verbatim
		}
		if summary, err := attempt("supplied summary", supplied(o.summary)); err == nil || o.byUser {
			return summary, err
		}
		req.Focus += "\n" + o.summary // it still says what matters
	}
	if _, plain := o.compactor.(distill.Compactor); o.compactor != nil && !plain {
		if summary, err := attempt("compactor", o.compactor); err == nil || ctx.Err() != nil {
			return summary, ctx.Err()
		}
	}
	return attempt("distill", distill.Compactor{})
}

// record returns a summary and its state in the form that the store keeps.
func record(summary compact.Summary, state *checkpoint.State, reason compact.Reason) (store.Compaction, []byte, error) {
	encoded, err := json.Marshal(state)
	return store.Compaction{
		From: state.First, Summary: summary.Text, Story: summary.Story.Text,
		Path: summary.Story.Path, Reason: string(reason), Usage: summary.Story.Usage,
	}, encoded, err
}
