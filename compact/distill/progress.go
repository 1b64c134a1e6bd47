package distill

import (
	"fmt"
	"slices"
	"strings"

	"github.com/recap/recap/checkpoint"
	"github.com/recap/recap/compact"
	"github.com/recap/recap/internal/inert"
	"github.com/recap/recap/internal/layout"
	"github.com/recap/recap/internal/text"
	"github.com/recap/recap/transcript"
)

// For each degree of detail: its price, and the code points that it gives.
var (
	eventPrices = [...]int{0, 5, 11, 18, 26}
	eventRunes  = [...]int{140, 300, 600, 1200, 2000}
)

// substantial is the length in bytes from which a note says more than "let me look".
const substantial = 200

// An event is something that the agent said or did.
type event struct {
	id   transcript.ID
	base int
	draw func(runes int) string
}

// progressSection tells the agent's last words and deeds in order.
func progressSection(p *layout.Page, s *checkpoint.State, protected string) *layout.Section {
	events := slices.Concat(commandEvents(s), noteEvents(s), stepEvents(s, protected))
	slices.SortStableFunc(events, func(a, b event) int { return int(a.id - b.id) })
	// What led up to an earlier answer is told by that answer.
	if live := min(liveFrom(s.Requests), len(s.Requests)-1); live > 0 {
		events = slices.DeleteFunc(events, func(e event) bool { return e.id < s.Requests[live].ID })
	}
	var l ladder
	for _, e := range events {
		l.add(e.base, eventPrices[:])
	}
	return p.Add(compact.Closing, l.finish(), func(level int) string {
		var b strings.Builder
		for i, detail := range l.at(level) {
			if detail > 0 {
				b.WriteString(events[i].id.String() + " " + inert.Text(events[i].draw(eventRunes[detail-1])) + "\n")
			}
		}
		return b.String()
	})
}

// commandEvents explains work that no request asked for.
func commandEvents(s *checkpoint.State) []event {
	if len(s.Requests) == 0 || len(s.Steps) == 0 {
		return nil
	}
	command := s.Requests[len(s.Requests)-1].Command
	if command.ID == 0 || s.Steps[len(s.Steps)-1].ID < command.ID {
		return nil
	}
	return []event{{command.ID, -13, func(int) string { return "the command " + command.Text + " began a new turn" }}}
}

// lastWords returns what the agent said last, if that was on the latest request
// and is too long to be told beside it.
func lastWords(s *checkpoint.State) (checkpoint.Quote, bool) {
	if len(s.Notes) == 0 {
		return checkpoint.Quote{}, false
	}
	last := s.Notes[len(s.Notes)-1]
	return last, len(last.Text) >= 100 && (len(s.Requests) == 0 || last.ID > s.Requests[len(s.Requests)-1].ID)
}

// noteEvents leaves out what the list of requests already quotes.
func noteEvents(s *checkpoint.State) (events []event) {
	quoted := func(note checkpoint.Quote) bool {
		return slices.ContainsFunc(s.Requests, func(r checkpoint.Request) bool {
			return r.Answer.ID == note.ID || r.Status != checkpoint.Answered && r.Opening.ID == note.ID && len(note.Text) <= maxOpening
		})
	}
	_, toldHere := lastWords(s)
	age, weighty := 0, 0
	for i, note := range slices.Backward(s.Notes) {
		final := i == len(s.Notes)-1 && (len(s.Requests) == 0 || note.ID > s.Requests[len(s.Requests)-1].ID)
		if quoted(note) && (!final || !toldHere) || slices.ContainsFunc(s.Notes[i+1:], func(n checkpoint.Quote) bool { return n.Text == note.Text }) {
			continue
		}
		base := 2 + 3*age
		if final {
			base = -12
		} else if len(note.Text) >= substantial {
			base = min(base, 4*weighty)
			weighty++
		}
		events = append(events, event{note.ID, base, func(runes int) string { return "said: " + text.Ends(note.Text, runes) }})
		age++
	}
	return events
}

// A run is a step that stands for itself and the like steps before it.
type run struct {
	checkpoint.Step
	times, failures int
	verdict         checkpoint.Verdict // if the list of checks tells its outcome
}

// collapse drops each read that a later read or write of the file made obsolete,
// and folds repeated calls into the last.
func collapse(steps []checkpoint.Step) (runs []run) {
	for _, step := range steps {
		r := run{Step: step, times: 1}
		runs = slices.DeleteFunc(runs, func(old run) bool {
			if old.Target != step.Target {
				return false
			}
			if old.Effect == checkpoint.EffectRead && (step.Effect == checkpoint.EffectRead || step.Effect == checkpoint.EffectWrite) {
				return step.Answered && !step.Failed
			}
			if old.Tool != step.Tool {
				return false
			}
			r.times, r.failures = r.times+old.times, r.failures+old.failures
			return true
		})
		if step.Failed {
			r.failures++
		}
		runs = append(runs, r)
	}
	return runs
}

// verdictOf returns the verdict on a step that was nothing but a check, if the
// protected state shows it.
func verdictOf(step checkpoint.Step, l *checkpoint.Ledger, protected string) checkpoint.Verdict {
	for _, c := range l.Checks {
		rest, ok := strings.CutPrefix(step.Target, c.Command)
		if ok && c.ID == step.ID+1 && c.Verdict != checkpoint.Unknown && !strings.ContainsAny(strings.ReplaceAll(rest, ">&", ""), "&;⏎") &&
			strings.Contains(protected, fmt.Sprintf("\n%s %v ", c.Verdict, c.ID)) {
			return c.Verdict
		}
	}
	return ""
}

func stepEvents(s *checkpoint.State, protected string) (events []event) {
	runs := collapse(s.Steps)
	for i, r := range runs {
		if r.Target == "" && !r.Failed && r.Effect != checkpoint.EffectWrite {
			continue // a poll, or the like
		}
		if r.Effect == checkpoint.EffectNone && !r.Failed {
			if r.ID == s.Plan.ID {
				continue // the plan is shown as it stands
			}
			if i < len(runs)-1 {
				r.Output = "" // what the agent did next tells more
			}
		}
		base := 2 * (len(runs) - 1 - i)
		if s.LastWord.ID != 0 {
			base += 10 // the agent's own account comes first
		}
		if r.Effect == checkpoint.EffectNone || r.Effect == checkpoint.EffectRead {
			base += 6
		}
		if dir := s.Ledger.Dir; len(dir) > 1 {
			r.Target = strings.ReplaceAll(strings.TrimPrefix(r.Target, "cd "+dir+" && "), dir+"/", "")
			r.Target = strings.ReplaceAll(r.Target, "="+dir+" ", "=. ")
			r.Output = strings.ReplaceAll(r.Output, dir+"/", "")
		}
		r.verdict = verdictOf(r.Step, &s.Ledger, protected)
		events = append(events, event{r.ID, base, r.line})
	}
	return events
}

func (r run) line(runes int) string {
	target := text.Excerpt(r.Target, runes*2/3)
	var line string
	switch done := r.Answered && !r.Failed; {
	case r.Effect == checkpoint.EffectShell:
		line = "ran `" + target + "`"
	case r.Effect == checkpoint.EffectRead && done:
		line = "read " + target
	case r.Effect == checkpoint.EffectWrite && done:
		line = "changed " + target
	default:
		line = strings.TrimSpace("called " + r.Tool + " " + target)
	}
	switch {
	case r.times > 1 && r.failures > 0:
		line += fmt.Sprintf(" (%d times, %d failed)", r.times, r.failures)
	case r.times > 1:
		line += fmt.Sprintf(" (%d times)", r.times)
	}
	output := text.Ends(r.Output, runes/2)
	switch {
	case !r.Answered:
		return line + " → no result"
	case r.verdict != "":
		return line + " → " + string(r.verdict) + ", see Checks"
	case r.Failed && output == "":
		return line + " → non-zero status, no output"
	case r.Failed:
		return line + " → FAILED: " + output
	case r.Running:
		return line + " → was left running"
	case output != "":
		return line + " → " + output
	}
	return line
}
