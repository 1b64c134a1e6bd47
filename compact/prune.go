package compact

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/recap/recap/checkpoint"
	"github.com/recap/recap/internal/redact"
	"github.com/recap/recap/internal/text"
	"github.com/recap/recap/transcript"
)

// A Pruner decides which tool output gives way to a locator between
// compactions. The zero value is the default policy.
type Pruner struct {
	// Off leaves all output in view until it is summarised.
	Off bool

	// Recent is how many of the latest tokens are never pruned; 24,000 by default.
	Recent int

	// Bulky is the least size of a result worth pruning; 300 tokens by default.
	Bulky int

	// Oversized is the length, in code points, beyond which a new result is shown
	// as a preview of half that length. It is 16,000 by default, and if negative
	// there are no previews.
	Oversized int

	// CacheRead and CacheWrite are the prices of a token read from and written to
	// the provider's cache, relative to plain input; 0.1 and 1.25 by default.
	CacheRead, CacheWrite float64
}

// A Tail is the part of a view that follows its summary.
type Tail struct {
	Messages []transcript.Message // the originals, with their ids
	Edits    Edits                // those already in force
	Tools    checkpoint.Tools
}

// Longest returns the length, in code points, up to which a new result is shown whole.
func (p Pruner) Longest() int {
	if p.Off || p.Oversized < 0 {
		return math.MaxInt
	}
	return cmp.Or(p.Oversized, 16_000)
}

// Previews returns the edits that shorten oversized results after the last
// reply, which no model has seen and so no cache holds. It spares files and
// history, which the agent asked to see whole.
func (p Pruner) Previews(t Tail) []Edit {
	limit := p.Longest()
	answers := len(t.Messages)
	for answers > 0 && t.Messages[answers-1].Role != transcript.RoleAssistant {
		answers--
	}
	var edits []Edit
	for _, m := range t.Messages[answers:] {
		for i, part := range m.Parts {
			if part.Kind != transcript.KindResult || len(text.Head(part.Text, limit)) == len(part.Text) {
				continue
			}
			if _, edited := t.Edits.part(m.ID, i, part); !edited && !t.wantedWhole(part.CallID, answers) {
				edits = append(edits, Edit{m.ID, i, Preview(redact.String(part.Text), m.ID, limit/2)})
			}
		}
	}
	return edits
}

// wantedWhole looks for the call among the replies that end at the given index.
func (t Tail) wantedWhole(callID string, end int) bool {
	for end--; end >= 0 && t.Messages[end].Role == transcript.RoleAssistant; end-- {
		for _, call := range t.Messages[end].Parts {
			if call.Kind == transcript.KindCall && call.CallID == callID {
				recalled := strings.HasPrefix(call.Tool, "history_") || call.Tool == "recall_compaction"
				return recalled || t.Tools.Classify(call).Effect == checkpoint.EffectRead
			}
		}
	}
	return false
}

// Prune returns a batch of edits that replace superseded reads and old, bulky
// results with locators. It returns none unless the batch would save more over
// the given number of requests than it costs to cache again what follows it.
// The current reads of a file that is being edited are never pruned.
func (p Pruner) Prune(t Tail, requests int) []Edit {
	if p.Off {
		return nil
	}
	read, write := cmp.Or(p.CacheRead, 0.1), cmp.Or(p.CacheWrite, 1.25)
	recent, bulky := cmp.Or(p.Recent, 24_000), cmp.Or(p.Bulky, 300)
	outputs := t.outputs()

	// Going back, each further edit saves more but breaks the cache earlier.
	var edits []Edit
	var best struct {
		edits int
		gain  float64
	}
	after, saved := 0, 0
	for i := len(t.Messages) - 1; i >= 0; i-- {
		m := &t.Messages[i]
		old := after >= recent
		for j := range slices.Backward(m.Parts) {
			piece := t.Edits.piece(m, j)
			after += piece.weight.Tokens
			out := outputs[piece.original]
			if out == nil || piece.weight.Tokens < bulky || out.protected() || !old && out.supersededBy == 0 {
				continue
			}
			edit, saving := piece.edit(out.locator(piece))
			edits, saved = append(edits, edit), saved+saving.Tokens
			if gain := float64(saved*requests)*read - float64(after-saved)*(write-read); gain > best.gain {
				best.edits, best.gain = len(edits), gain
			}
		}
	}
	edits = edits[:best.edits]
	slices.Reverse(edits)
	return edits
}

// An output is the answer to one call.
type output struct {
	id           transcript.ID
	action       checkpoint.Action
	supersededBy transcript.ID // a later read that shows the same lines
	edited       bool          // it is a read of a file that the tail also writes
}

func (o *output) protected() bool { return o.edited && o.supersededBy == 0 }

func (o *output) locator(p piece) string {
	if o.supersededBy != 0 {
		return fmt.Sprintf("[Pruned: read again in %v. history_expand %v has this version.]", o.supersededBy, p.id)
	}
	return locator(p)
}

func locator(p piece) string {
	what := "text"
	switch p.original.Kind {
	case transcript.KindImage:
		return fmt.Sprintf("[An image was here. The archive has it as %v.]", p.id)
	case transcript.KindResult, transcript.KindShell:
		what = fmt.Sprintf("%d lines of output", strings.Count(p.original.Text, "\n")+1)
	}
	return fmt.Sprintf("[Pruned: %s. Read with history_expand %v.]", what, p.id)
}

// outputs describes each result, and each image that belongs to one.
func (t Tail) outputs() map[*transcript.Part]*output {
	outputs := map[*transcript.Part]*output{}
	calls := map[string]*output{}
	reads := map[string][]*output{}
	var written []string
	for i := range t.Messages {
		m := &t.Messages[i]
		for j := range m.Parts {
			part := &m.Parts[j]
			out := calls[part.CallID]
			switch {
			case part.Kind == transcript.KindCall:
				out = &output{action: t.Tools.Classify(*part)}
				calls[part.CallID], written = out, append(written, out.action.Writes...)
			case out != nil && m.Role == transcript.RoleTool:
				out.id, outputs[part] = m.ID, out
				if part.Kind == transcript.KindResult && part.Outcome != transcript.OutcomeFailed {
					out.record(reads)
				}
			}
		}
	}
	slices.Sort(written)
	for _, path := range slices.Compact(written) {
		for read, outs := range reads {
			for _, out := range outs {
				out.edited = out.edited || sameFile(read, path)
			}
		}
	}
	return outputs
}

// record files the output under each path that it shows.
func (o *output) record(reads map[string][]*output) {
	lines := func(a checkpoint.Action) (from, to int) { return max(a.From, 1), cmp.Or(a.To, math.MaxInt) }
	from, to := lines(o.action)
	for _, path := range o.action.Reads {
		reads[path] = append(slices.DeleteFunc(reads[path], func(earlier *output) bool {
			first, last := lines(earlier.action)
			if o.isPlainRead() && earlier.isPlainRead() && from <= first && last <= to {
				earlier.supersededBy = o.id
			}
			return earlier.supersededBy != 0
		}), o)
	}
}

func (o *output) isPlainRead() bool {
	return o.action.Effect == checkpoint.EffectRead && len(o.action.Reads) == 1
}

// sameFile allows for one path being relative and the other absolute.
func sameFile(a, b string) bool {
	if len(a) < len(b) {
		a, b = b, a
	}
	dir, ok := strings.CutSuffix(a, strings.TrimPrefix(b, "./"))
	return ok && (dir == "" || strings.HasSuffix(dir, "/") || strings.HasSuffix(dir, `\`))
}
