package twophase_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/recap/recap/checkpoint"
	"github.com/recap/recap/compact"
	"github.com/recap/recap/compact/twophase"
	"github.com/recap/recap/transcript"
)

// refunds is a short session. Its results are #3, #5 and #7.
func refunds() []transcript.Message {
	return []transcript.Message{
		transcript.User("Add partial refunds to the orders API. The gateway allows 300 requests a minute."),
		transcript.Assistant("", transcript.Call("a", "bash", `{"command":"ls internal"}`)),
		transcript.Result("a", "ledger\norders\nrefund", transcript.OutcomeOK),
		transcript.Assistant("", transcript.Call("b", "bash", `{"command":"cat gateway.yaml"}`)),
		transcript.Result("b", "name: sandbox\nsettlement_delay: 4500ms\nregion: eu-west-1", transcript.OutcomeOK),
		transcript.Assistant("", transcript.Call("c", "bash", `{"command":"psql -c 'select count(*) from refunds'"}`)),
		transcript.Result("c", "count 81234", transcript.OutcomeOK),
		transcript.Assistant("I chose to round once in splitAmount, because rounding each line loses the remainder."),
	}
}

const goodNotes = "goal #1: Add partial refunds to the orders API\ndecision #8: Round once in splitAmount, as rounding each line loses the remainder"

func request(ms ...transcript.Message) compact.Request {
	return following(compact.Request{State: new(checkpoint.State), Budget: compact.BudgetFor(0)}, "", ms...)
}

// following returns the request that comes after req and its story.
func following(req compact.Request, story string, ms ...transcript.Message) compact.Request {
	req.Previous, req.Messages, req.State = story, ms, req.State.Clone()
	for i := range ms {
		ms[i].ID = req.State.Last + 1
		req.State.Fold(nil, ms[i])
	}
	return req
}

// work returns n tool rounds, each with its own command and output.
func work(n int) []transcript.Message {
	var ms []transcript.Message
	for i := range n {
		id := fmt.Sprint("call", i)
		ms = append(ms,
			transcript.Assistant("", transcript.Call(id, "probe", fmt.Sprintf(`{"shard":%d}`, i))),
			transcript.Result(id, fmt.Sprintf("shard %d lags", i)+strings.Repeat(" and is catching up", 30), transcript.OutcomeOK))
	}
	return ms
}

func isVerdict(p transcript.Prompt) bool { return strings.Contains(p.User, "\n</calls>\n") }

// all returns the same verdict on each call in a prompt.
func all(p transcript.Prompt, keep bool) string {
	var verdicts []string
	for i := range strings.Count(p.User, "<call number=") {
		verdicts = append(verdicts, fmt.Sprintf(`{"call":%d,"keep":%t}`, i+1, keep))
	}
	return "[" + strings.Join(verdicts, ",") + "]"
}

// A script is a model that gives set answers and records its prompts. With no
// verdicts set, it discards everything.
type script struct {
	notes, verdicts string

	mu      sync.Mutex
	prompts []transcript.Prompt
}

func (s *script) ask(_ context.Context, p transcript.Prompt) (transcript.Message, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.prompts = append(s.prompts, p)
	switch {
	case !isVerdict(p):
		return transcript.Assistant(s.notes), nil
	case s.verdicts == "":
		return transcript.Assistant(all(p, false)), nil
	}
	return transcript.Assistant(s.verdicts), nil
}

func (s *script) compactor() twophase.Compactor {
	return twophase.Compactor{Models: []twophase.Model{{Ask: s.ask}}}
}

func run(t testing.TB, c twophase.Compactor, req compact.Request) compact.Result {
	t.Helper()
	r, err := c.Compact(t.Context(), req)
	if err != nil || strings.TrimSpace(r.Text) == "" || !req.Budget.Fits(r.Text) {
		t.Fatalf("error %v, story:\n%s", err, r.Text)
	}
	return r
}

// entries returns the lines of the story's section whose heading starts so.
func entries(story, heading string) []string {
	_, section, ok := strings.Cut("\n"+story, "\n## "+heading)
	if !ok {
		return nil
	}
	section, _, _ = strings.Cut(section, "\n\n")
	return strings.Split(section, "\n")[1:]
}

func notes(r compact.Result) []string { return entries(r.Text, "Notes") }

// kept returns the ids of the results in a story.
func kept(r compact.Result) string {
	var ids []string
	for _, line := range entries(r.Text, "Tool results") {
		ids = append(ids, strings.Fields(line)[1])
	}
	return strings.Join(ids, " ")
}
