package checkpoint

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/recap/recap/internal/intent"
	"github.com/recap/recap/internal/redact"
	"github.com/recap/recap/internal/report"
	"github.com/recap/recap/internal/text"
	"github.com/recap/recap/transcript"
)

const (
	maxNotes  = 12
	maxNote   = 2000
	maxSteps  = 24
	maxTarget = 600
	maxOutput = 240
)

// A Step is a recent call with what came of it.
type Step struct {
	ID     transcript.ID `json:"id"` // the call
	Call   string        `json:"call,omitempty"`
	Tool   string        `json:"tool"`
	Effect Effect        `json:"effect,omitempty"`

	// Target is the command, the files, or else the arguments.
	Target string `json:"target,omitempty"`

	Answered bool   `json:"answered,omitempty"`
	Failed   bool   `json:"failed,omitempty"`
	Running  bool   `json:"running,omitempty"` // it was, when its result came
	Output   string `json:"output,omitempty"`  // both ends of it, unless a file was read or written
}

func (s *State) note(id transcript.ID, said string) {
	s.Notes = keepLatest(s.Notes, Quote{id, digest(said)}, maxNotes)
}

// digest returns both ends of what the agent said, as one line.
func digest(said string) string {
	return text.Ends(text.Prose(intent.Substance(said), 4*maxNote), maxNote)
}

func (s *State) foldSteps(tools Tools, m *transcript.Message) {
	for i := range m.Parts {
		switch p := &m.Parts[i]; {
		case p.Kind == transcript.KindCall && m.Role == transcript.RoleAssistant:
			s.Steps = keepLatest(s.Steps, newStep(tools, m.ID, p), maxSteps)
		case p.Kind == transcript.KindResult:
			s.answerStep(p)
		}
	}
}

func newStep(tools Tools, id transcript.ID, call *transcript.Part) Step {
	action := tools.Classify(*call)
	target := action.Command
	switch {
	case action.Effect == EffectRead && len(action.Reads) > 0:
		target = strings.Join(action.Reads, ", ")
	case action.Effect == EffectWrite && len(action.Writes) > 0:
		target = strings.Join(action.Writes, ", ")
	case target == "":
		target = argumentValues(redact.Message(transcript.Assistant("", *call)).Parts[0].Args)
	}
	return Step{
		ID: id, Call: stepKey(call), Tool: text.Line(redact.String(call.Tool), 64), Effect: action.Effect,
		Target: text.Flat(redact.String(target), maxTarget),
	}
}

func stepKey(p *transcript.Part) string { return text.Line(p.CallID, 64) }

// argumentValues returns the strings in a JSON object, or else the text as it is.
func argumentValues(args string) string {
	var fields map[string]any
	if json.Unmarshal([]byte(args), &fields) != nil {
		return args
	}
	var values []string
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if value, _ := fields[name].(string); value != "" {
			values = append(values, name+"="+value)
		}
	}
	return strings.Join(values, " ")
}

// answerStep pairs a result with the latest call that has its id. Calls of one
// message that share an id, or have none, are answered in order.
func (s *State) answerStep(result *transcript.Part) {
	var step *Step
	key := stepKey(result)
	for i := range s.Steps {
		if next := &s.Steps[i]; next.Call == key && !next.Answered && (step == nil || next.ID > step.ID) {
			step = next
		}
	}
	if step == nil {
		return
	}
	onFile, unwrap := step.Effect == EffectRead || step.Effect == EffectWrite, report.Unwrap
	if onFile {
		unwrap = report.UnwrapTool
	}
	r := unwrap(result.Text, result.Outcome)
	step.Answered, step.Failed = true, r.State == report.Failed || r.State == report.Refused
	if step.Running = r.State == report.Running; step.Failed || !onFile {
		step.Output = text.Ends(unruled(text.Flat(redact.String(r.Output), 2*maxOutput)), maxOutput)
	}
}

// unruled shortens the rows of dots and dashes with which programs lay out output.
func unruled(s string) string {
	var last rune
	run := 0
	return strings.Map(func(r rune) rune {
		if run++; r != last {
			last, run = r, 1
		}
		if run > 3 && strings.ContainsRune(".-=_*#─━", r) {
			return -1
		}
		return r
	}, s)
}
