// Package replay feeds a recorded conversation through a Session as an agent
// would, checks each view, and adds up what the requests would have cost.
package replay

import (
	"context"
	"fmt"
	"slices"

	"github.com/recap/recap"
	"github.com/recap/recap/store/memstore"
	"github.com/recap/recap/transcript"
)

// A Report describes a replay. Costs are in input tokens at the plain price.
type Report struct {
	Requests     int `json:"requests"`
	Compactions  int `json:"compactions"`
	Prunes       int `json:"prunes"`
	MaxTokens    int `json:"max_tokens"`
	PrefixBreaks int `json:"prefix_breaks"`

	// Rereads counts the further requests with which the agent got pruned text back.
	Rereads int `json:"rereads"`

	Cost            int `json:"cost"` // with the re-reads and any summarising model's input
	CostUncompacted int `json:"cost_uncompacted"`
	CostMasked      int `json:"cost_masked"` // had each request hidden all results but the last ten
}

// Run replays the messages of one branch in a window of the given size. It
// calls progress with the number of messages done.
func Run(ctx context.Context, messages []transcript.Message, window int, options recap.Options, progress func(int)) (Report, error) {
	options.Store = memstore.New()
	engine, err := recap.Open(ctx, "", &options)
	if err != nil {
		return Report{}, err
	}
	defer engine.Close()
	session, err := engine.Session(ctx, recap.Key{ID: "replay"})
	if err != nil {
		return Report{}, err
	}
	a := agent{session: session, limits: recap.Limits{Window: window, Tools: session.Tools()}}
	whole, masked := masking{keep: len(messages)}, masking{keep: 10}
	for i, m := range messages {
		progress(i)
		if m.Origin == transcript.OriginSummary {
			continue // what it stands for is in the file
		}
		if m.Role == transcript.RoleAssistant && a.awaitsReply() {
			a.report.Requests++
			whole.request()
			masked.request()
			if err := a.request(ctx, reply(messages[i:])); err != nil {
				return Report{}, fmt.Errorf("before message %v: %w", m.ID, err)
			}
		}
		m.Usage = transcript.Usage{} // it describes requests other than ours
		a.pending = append(a.pending, m)
		whole.add(m)
		masked.add(m)
	}
	compactions, err := engine.Compactions(ctx, session.Key())
	for _, c := range compactions {
		a.bill.plain(c.Usage.Prompt())
	}
	a.report.Compactions = len(compactions)
	a.report.Cost, a.report.CostUncompacted, a.report.CostMasked = a.bill.total(), whole.bill.total(), masked.bill.total()
	return a.report, err
}

// reply returns the assistant messages with which a list opens.
func reply(messages []transcript.Message) []transcript.Message {
	if end := slices.IndexFunc(messages, func(m transcript.Message) bool { return m.Role != transcript.RoleAssistant }); end >= 0 {
		return messages[:end]
	}
	return messages
}

type agent struct {
	session *recap.Session
	limits  recap.Limits
	pending []transcript.Message // not yet given to the session
	sent    []transcript.Message // the last view
	names   names
	bill    bill
	report  Report
}

func (a *agent) awaitsReply() bool {
	return len(a.pending) > 0 && a.pending[len(a.pending)-1].Role != transcript.RoleAssistant
}

// request sends a view, and one more if the recorded reply needs pruned text.
func (a *agent) request(ctx context.Context, reply []transcript.Message) error {
	if err := a.send(ctx); err != nil {
		return err
	}
	if a.pending = a.names.reread(reply); len(a.pending) == 0 {
		return nil
	}
	a.report.Rereads++
	return a.send(ctx)
}

func (a *agent) send(ctx context.Context) error {
	a.names.arrive(a.pending)
	if err := a.session.Append(ctx, a.pending...); err != nil {
		return err
	}
	view, err := a.session.View(ctx, a.limits)
	if err != nil {
		return err
	}
	if err := transcript.Validate(view.Messages); err != nil {
		return err
	}
	shared, fresh := sharedPrefix(a.sent, view.Messages), 0
	broke := shared < len(a.sent)
	switch {
	case broke && !view.Compacted && !view.Pruned:
		return fmt.Errorf("the view changed at its message %d, with neither compaction nor pruning", shared+1)
	case broke && !view.Compacted:
		a.report.Prunes++
	}
	if broke {
		a.report.PrefixBreaks++
	}
	for _, m := range view.Messages[shared:] {
		fresh += transcript.Estimate(m)
	}
	if a.sent == nil {
		fresh = view.Tokens
	}
	a.bill.request(view.Tokens-fresh, fresh)
	a.names.show(view.Messages, shared, broke)
	a.sent, a.pending, a.report.MaxTokens = view.Messages, nil, max(a.report.MaxTokens, view.Tokens)
	return nil
}

func sharedPrefix(a, b []transcript.Message) int {
	n := 0
	for n < min(len(a), len(b)) && a[n].Role == b[n].Role && slices.Equal(a[n].Parts, b[n].Parts) {
		n++
	}
	return n
}
