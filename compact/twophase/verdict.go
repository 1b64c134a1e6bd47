package twophase

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/recap/recap/checkpoint"
	"github.com/recap/recap/compact"
	"github.com/recap/recap/internal/report"
	"github.com/recap/recap/internal/text"
	"github.com/recap/recap/transcript"
)

// What the story shows of a kept call and of its output, in code points.
const callRunes, outputRunes = 100, 240

// A verdict is a model's word on a result.
type verdict int

const (
	doubt verdict = iota // none was given; the result stays while there is room
	keep
	discard
)

func (r result) line() string {
	if r.earlier {
		return fmt.Sprintf("- %v %s\n", r.id, r.call)
	}
	output := text.ClipMiddle(text.Line(r.output, len(r.output)), outputRunes)
	return fmt.Sprintf("- %v %s %s: %s\n", r.id, text.Line(r.call, callRunes), r.verb(), output)
}

func (r result) verb() string {
	if r.failed {
		return "failed"
	}
	return "returned"
}

// shown returns what a model sees of a result.
func (r result) shown() string {
	if r.earlier {
		return r.call
	}
	return r.call + " " + r.verb() + ":\n" + r.output
}

// results pairs calls with their results, oldest first. Of calls that are the
// same, only the last is of interest.
func (c Compactor) results(ms []transcript.Message) []result {
	var all []result
	open := map[string]transcript.Part{}
	latest := map[[2]string]int{}
	add := func(id transcript.ID, call, answer transcript.Part) {
		if i, ok := latest[[2]string{call.Tool, call.Args}]; ok {
			all[i].verdict = discard
		}
		latest[[2]string{call.Tool, call.Args}] = len(all)
		bare := report.Unwrap(answer.Text, answer.Outcome)
		r := result{id: id, call: c.describe(call), output: text.ClipMiddle(bare.Output, c.ResultRunes), failed: bare.State == report.Failed}
		if !r.failed && r.output == "" {
			r.verdict = discard
		}
		all = append(all, r)
	}
	for _, m := range ms {
		for _, p := range m.Parts {
			switch p.Kind {
			case transcript.KindCall:
				open[p.CallID] = p
			case transcript.KindShell:
				add(m.ID, transcript.Call("", "shell", p.Args), p)
			case transcript.KindResult:
				if call, ok := open[p.CallID]; ok {
					delete(open, p.CallID)
					add(m.ID, call, p)
				}
			}
		}
	}
	return slices.DeleteFunc(all, func(r result) bool { return r.verdict == discard })
}

// describe writes a call as tool(arguments), and a shell's as tool(command).
func (c Compactor) describe(call transcript.Part) string {
	args := cmp.Or(checkpoint.Tools(nil).Classify(call).Command, call.Args)
	return call.Tool + "(" + text.ClipMiddle(args, c.ArgsRunes) + ")"
}

// judge is phase two. It returns the earlier results and the new ones, with their
// verdicts. It works back from the newest and stops once what is kept fills the
// room, since no verdict on an older result could then change the story.
func (c Compactor) judge(ctx context.Context, models chain, req compact.Request, notes []note, earlier []result, room compact.Budget) []result {
	all := append(earlier, c.results(req.Messages)...) //nolint:gocritic // earlier is ours
	work := numbered(notes)
	for end, full := len(all), false; end > 0 && !full && models.alive(ctx); {
		var wg sync.WaitGroup
		waveEnd := end
		for n := 0; n < c.Concurrency && end > 0; n++ {
			batch := all[max(0, end-c.BatchSize):end]
			end -= len(batch)
			wg.Go(func() { judgeBatch(ctx, models, req.Focus, work, batch) })
		}
		wg.Wait()
		for _, r := range all[end:waveEnd] {
			full = full || r.verdict == keep && !spend(&room, r.line())
		}
	}
	return all
}

// judgeBatch sets the verdicts of a batch, in as many questions as it takes to
// fit the model's window.
func judgeBatch(ctx context.Context, models chain, focus, notes string, batch []result) {
	for len(batch) > 0 {
		asked := batch
		models.ask(ctx, func(window int) question {
			prompt, n := pack(window, verdictInstructions, focus, notes, "calls", func(i int) item {
				return item{"call", fmt.Sprintf(` number="%d"`, i+1), batch[i].shown()}
			}, len(batch))
			asked = batch[:n]
			return question{prompt, func(answer string) error { return applyVerdicts(answer, asked) }}
		})
		batch = batch[len(asked):]
	}
}

// applyVerdicts reads a JSON array of verdicts, with any prose or code fence
// around it. Only a literal false discards, and only if nothing contradicts it.
// A quote replaces the output if it is really part of it.
func applyVerdicts(answer string, batch []result) error {
	applied := false
	for _, raw := range firstArray(answer) {
		var v struct{ Call, Keep, Quote json.RawMessage }
		if json.Unmarshal(raw, &v) != nil {
			continue
		}
		n, err := strconv.Atoi(strings.Trim(string(v.Call), `"`))
		if err != nil || n < 1 || n > len(batch) {
			continue
		}
		r := &batch[n-1]
		switch string(v.Keep) {
		case "true":
			r.verdict, applied = keep, true
			var quote string
			if json.Unmarshal(v.Quote, &quote) == nil {
				r.narrow(quote)
			}
		case "false":
			if applied = true; r.verdict == doubt {
				r.verdict = discard
			}
		}
	}
	if !applied {
		return errors.New("the answer holds no verdict")
	}
	return nil
}

// firstArray returns the elements of the first JSON array of objects in s.
func firstArray(s string) []json.RawMessage {
	const maxTries = 8 // each may read all of s
	for tries := 0; tries < maxTries; s = s[1:] {
		i := strings.IndexByte(s, '[')
		if i < 0 {
			break
		}
		if s = s[i:]; strings.HasPrefix(strings.TrimSpace(s[1:]), "{") {
			var elements []json.RawMessage
			if json.NewDecoder(strings.NewReader(s)).Decode(&elements) == nil {
				return elements
			}
			tries++
		}
	}
	return nil
}

// narrow cuts the output down to a passage of it. The passage grows to whole
// lines if they fit and else to whole words, so that a quote cannot leave out
// the "not" before it or the last digit of a number.
func (r *result) narrow(quote string) {
	quote = strings.TrimSpace(quote)
	at := strings.Index(r.output, quote)
	if quote == "" || at < 0 {
		return
	}
	for _, bounds := range [...]string{"\n", " \t\n"} {
		from, to := strings.LastIndexAny(r.output[:at], bounds)+1, len(r.output)
		if i := strings.IndexAny(r.output[at+len(quote):], bounds); i >= 0 {
			to = at + len(quote) + i
		}
		passage := r.output[from:to]
		if len(text.Head(passage, outputRunes)) == len(passage) {
			r.output = passage
			return
		}
	}
	r.output = quote
}
