// Package bindingtest is a strict, scripted provider against which each binding
// runs its framework's agent loop.
package bindingtest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/recap/recap"
	"github.com/recap/recap/transcript"
)

// The scenario: the agent calls the probe tool for Rounds rounds, and then has to
// answer with a fact that only an early result held.
const (
	Window = 16_000
	Rounds = 300
	System = "You are a careful operator."
	Rule   = "Never restart the primary."
	Task   = "Probe every shard, then tell me the lease of shard 3. " + Rule
	Lease  = "lease-7f3a9"
)

// Probe is the agent's own tool. Some of its results are too long to stay whole.
func Probe(shard int) string {
	lines := 12
	if shard%40 == 39 {
		lines = 600
	}
	var b strings.Builder
	for i := range lines {
		if fmt.Fprintf(&b, "shard %d replica %d is healthy and has caught up\n", shard, i); shard == 3 && i == 6 {
			b.WriteString("it holds " + Lease + "\n")
		}
	}
	return b.String()
}

// ErrOverflow is the provider's refusal of a request for its size.
var ErrOverflow = errors.New("prompt is too long")

// A Provider plays the model. Its replies hold signed reasoning and signed calls,
// whose ids repeat from round to round.
type Provider struct {
	T testing.TB

	// Limit is the size above which requests are refused; Window by default.
	Limit int

	round, refusals, breaks int
	last                    []transcript.Digest
	signed                  map[string][]transcript.Digest // the prefix of each signature
}

// Answer checks a request, which a test has translated by its own means with
// signatures in Opaque, and returns the next reply or [ErrOverflow].
func (p *Provider) Answer(request []transcript.Message, tools []string) (transcript.Message, error) {
	var digests []transcript.Digest
	var text strings.Builder
	tokens := 2000 // for the tools
	for _, m := range request {
		p.checkSignatures(m, digests)
		digests, tokens = append(digests, m.Digest()), tokens+transcript.Estimate(m)
		text.WriteString(m.Text())
	}
	if err := transcript.Validate(request); err != nil || request[0].Text() != System || !strings.Contains(text.String(), Rule) {
		p.T.Errorf("round %d: the request lost the system text or the rule, or is invalid: %v", p.round, err)
	}
	if tokens > Window || p.Limit > 0 && tokens > p.Limit {
		p.refusals++
		return transcript.Message{}, ErrOverflow
	}
	if len(digests) < len(p.last) || !slices.Equal(digests[:len(p.last)], p.last) {
		p.breaks++
	}
	p.last = digests

	reply := p.next(transcript.Render(request[len(request)-1]), tools)
	signature := fmt.Sprint("thought", p.round)
	reply.Parts = slices.Insert(reply.Parts, 0, transcript.Part{Kind: transcript.KindReasoning, Text: "One more step.", Opaque: signature})
	if p.signed == nil {
		p.signed = map[string][]transcript.Digest{}
	}
	p.signed[signature], reply.Usage = digests, transcript.Usage{Input: tokens, Output: 30}
	p.round++
	return reply, nil
}

func (p *Provider) checkSignatures(m transcript.Message, prefix []transcript.Digest) {
	for _, part := range m.Parts {
		if part.Kind == transcript.KindReasoning && !slices.Equal(p.signed[part.Opaque], prefix) {
			p.T.Errorf("round %d: reasoning %q is sent behind another prefix than it was signed for", p.round, part.Opaque)
		}
		if part.Kind == transcript.KindCall && part.Opaque != "signed"+part.Args {
			p.T.Errorf("round %d: the call %s has the signature %q", p.round, part.Args, part.Opaque)
		}
	}
}

func (p *Provider) next(latest string, tools []string) transcript.Message {
	call := func(id, tool, args string) transcript.Part {
		if !slices.Contains(tools, tool) {
			p.T.Errorf("the tool %s is not among %v", tool, tools)
		}
		return transcript.Part{Kind: transcript.KindCall, CallID: id, Tool: tool, Args: args, Opaque: "signed" + args}
	}
	switch {
	case p.round < Rounds:
		reply := transcript.Assistant("", call("call_0", "probe", fmt.Sprintf(`{"shard":%d}`, p.round)))
		if p.round%7 == 0 {
			reply = transcript.Assistant("And its twin.", reply.Parts[0], call("call_1", "probe", fmt.Sprintf(`{"shard":%d}`, 1000+p.round)))
		}
		return reply
	case p.round == Rounds: // a mistake must not end the run
		return transcript.Assistant("", call("call_0", "history_grep", `{"pattern":"it holds","colour":"red"}`))
	case p.round == Rounds+1 && strings.Contains(latest, "colour"):
		return transcript.Assistant("", call("call_0", "history_grep", `{"pattern":"it holds"}`))
	case strings.Contains(latest, Lease):
		return transcript.Assistant("It is " + Lease)
	}
	return transcript.Assistant("I found only: " + latest)
}

// Session opens a session in a new store.
func Session(t testing.TB, options *recap.Options) (*recap.Engine, *recap.Session) {
	t.Helper()
	engine, err := recap.Open(t.Context(), t.TempDir(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { engine.Close() })
	session, err := engine.Session(t.Context(), recap.Key{Project: "/srv/shards", ID: "probe"})
	if err != nil {
		t.Fatal(err)
	}
	return engine, session
}

// Verify checks a finished run, which answered with the given text.
func (p *Provider) Verify(engine *recap.Engine, answer string) {
	p.T.Helper()
	sessions, err := engine.Sessions(p.T.Context(), "")
	if err != nil {
		p.T.Fatal(err)
	}
	// The system text, the task, the final reply, and each call with its result.
	const twins = (Rounds + 6) / 7
	s, least := sessions[0], transcript.ID(3+2*(Rounds+2))
	p.T.Logf("%d requests, %d refused, %d compactions, %d prefix breaks", p.round, p.refusals, s.Compactions, p.breaks)
	if answer != "It is "+Lease || p.round != Rounds+3 {
		p.T.Errorf("after %d requests the answer is %q", p.round, answer)
	}
	if s.Last != least && s.Last != least+twins || s.Head != s.Last {
		p.T.Errorf("the archive ends at %v with its head at %v, want each message once", s.Last, s.Head)
	}
	if s.Compactions == 0 || p.breaks > Rounds/5 || (p.refusals > 0) != (p.Limit > 0) {
		p.T.Errorf("%d compactions, %d prefix breaks, %d refusals", s.Compactions, p.breaks, p.refusals)
	}
}
