package checkpoint

import (
	"cmp"
	"slices"
	"strings"

	"github.com/recap/recap/internal/change"
	"github.com/recap/recap/internal/literal"
	"github.com/recap/recap/internal/shell"
	"github.com/recap/recap/transcript"
)

// A plan is a call as steps, whichever tool it is for.
type plan struct {
	effect  Effect
	steps   []shell.Step
	command string
	poll    string // the handle of the running command that it asks after
	tells   bool   // it is a script that prints the handle of a command that is still running
}

// cell starts the handle of a script, which is apart from those of commands.
const cell = "cell "

// arguments holds a call's arguments by what they mean.
type arguments struct {
	path, to, dir, command, patch, code, handle, agent literal.Value
	before, after, content, edits                      literal.Value
	offset, limit, last, span, inner                   literal.Value
	cell                                               bool
}

func readArguments(object literal.Value, script *literal.Script) (a arguments) {
	for key, v := range object.Fields() {
		switch v = script.Resolve(v); fold(key) {
		case "path", "filepath", "file", "filename", "targetfile", "absolutepath", "notebookpath", "source", "oldpath":
			a.path = v
		case "destination", "newpath":
			a.to = v
		case "workdir", "cwd", "workingdir", "workingdirectory", "directory", "dirpath":
			a.dir = v
		case "command", "cmd", "commandline", "script":
			a.command = v
		case "input", "patch", "patchtext", "diff":
			a.patch = v
		case "code":
			a.code = v
		case "sessionid", "bashid", "taskid", "shellid":
			a.handle = v
		case "cellid":
			a.handle, a.cell = v, true
		case "subagenttype":
			a.agent = v
		case "oldtext", "oldstring", "oldstr":
			a.before = v
		case "newtext", "newstring", "newstr":
			a.after = v
		case "content", "contents", "filetext":
			a.content = v
		case "edits":
			a.edits = v
		case "offset", "startline":
			a.offset = v
		case "limit":
			a.limit = v
		case "endline":
			a.last = v
		case "viewrange":
			a.span = v
		case "action", "operation": // the Responses API's own shell and patch tools
			a.inner = v
		}
	}
	return a
}

// acts reports whether a part is a call of the agent's or a command of the user's.
func acts(m *transcript.Message, p *transcript.Part) bool {
	if m.Role == transcript.RoleAssistant {
		return p.Kind == transcript.KindCall
	}
	return p.Kind == transcript.KindShell && m.Role != transcript.RoleEdit
}

// plans returns the plan of each part that acts.
func (t Tools) plans(ms []transcript.Message) []plan {
	plans := make([]plan, 0, (len(ms)+1)/2)
	for i := range ms {
		for j := range ms[i].Parts {
			if p := &ms[i].Parts[j]; acts(&ms[i], p) {
				plans = append(plans, t.plan(*p))
			}
		}
	}
	return plans
}

func (t Tools) plan(call transcript.Part) plan {
	if call.Kind == transcript.KindShell {
		return shellPlan(call.Args, "")
	}
	return t.planOf(call.Tool, literal.Value(strings.TrimSpace(call.Args)), &literal.Script{})
}

func (t Tools) planOf(tool string, args literal.Value, within *literal.Script) plan {
	f := t.form(tool)
	if f == formNone {
		return plan{effect: EffectNone}
	}
	a, raw := readArguments(args, within), ""
	if strings.HasPrefix(string(a.inner), "{") {
		a = readArguments(a.inner, within)
	} else if !strings.HasPrefix(string(args), "{") {
		raw = cmp.Or(args.Text(), string(args))
	}
	if f == formEditor {
		if f = formWrite; a.command.Text() == "view" {
			f = formRead
		}
	}
	file := change.Join(a.dir.Text(), a.path.Text())
	switch {
	case f == formRead && a.path.Text() == "", f == formAgent && (a.agent.Text() == "Explore" || a.agent.Text() == "Plan"):
		return plan{effect: EffectNone}
	case f == formRead:
		s := shell.Step{Reads: []string{file}, Final: true}
		s.From, s.To = a.lines(fold(tool) == "view")
		return plan{effect: EffectRead, steps: []shell.Step{s}}
	case f == formWrite:
		return writePlan(tool, a.changes(file, raw)...)
	case f == formDelete && a.path.Text() != "":
		return writePlan(tool, change.Op{Verb: change.Delete, Path: file})
	case f == formMove && a.path.Text() != "" && a.to.Text() != "":
		return writePlan(tool, change.Op{Verb: change.Move, Path: change.Join(a.dir.Text(), a.to.Text()), From: file})
	case f == formShell, f == formScript && a.command != "":
		return shellPlan(cmp.Or(a.commandLine(), raw), a.dir.Text())
	case f == formScript && within.Source == "":
		return t.scriptPlan(cmp.Or(raw, a.code.Text(), a.patch.Text()))
	case f == formPoll && a.cell:
		return plan{effect: EffectNone, poll: cell + a.handle.Word()}
	case f == formPoll && a.handle != "":
		return plan{effect: EffectNone, poll: a.handle.Word()}
	}
	return plan{steps: []shell.Step{{Kind: shell.Opaque}}}
}

// lines returns the range that a read asks for.
func (a *arguments) lines(fromZero bool) (from, to int) {
	from, _ = a.offset.Int()
	to, _ = a.last.Int()
	if span := slices.Collect(a.span.Items()); len(span) == 2 {
		from, _ = span[0].Int()
		to, _ = span[1].Int()
	} else if fromZero {
		from++
	}
	from = max(from, 1)
	if limit, _ := a.limit.Int(); limit > 0 {
		to = from + limit - 1
	}
	return from, max(to, 0)
}

func (a *arguments) commandLine() string {
	var argv []string
	for item := range a.command.Items() {
		argv = append(argv, item.Word())
	}
	return cmp.Or(shell.Join(argv), a.command.Text())
}

// changes returns what a write does to a file, or else what its patch does.
func (a *arguments) changes(file, raw string) []change.Op {
	if a.path.Text() == "" {
		ops := change.Patch(cmp.Or(raw, a.patch.Text(), a.command.Text()))
		for i, op := range ops {
			ops[i] = op.In(a.dir.Text())
		}
		return ops
	}
	op := change.Op{Verb: change.Edit, Path: file}
	if op.Code() {
		content, _ := a.content.Head(change.MaxSource)
		op.Write(content)
		op.Replace(a.before, a.after)
		edits := literal.Value(a.edits.Word()) // models also send it as a string
		if strings.HasPrefix(string(edits), "{") {
			edits = "[" + edits + "]"
		}
		for edit := range edits.Items() {
			e := readArguments(edit, &literal.Script{})
			op.Replace(e.before, e.after)
		}
	}
	return []change.Op{op}
}

func writePlan(tool string, ops ...change.Op) plan {
	s := shell.Step{Kind: shell.Edit, Name: tool, Ops: ops, Final: true}
	if len(ops) == 0 {
		s.Kind = shell.Opaque
	}
	return plan{effect: EffectWrite, steps: []shell.Step{s}}
}

func shellPlan(command, dir string) plan {
	p := plan{effect: EffectShell, command: command, steps: shell.Parse(command)}
	if dir != "" {
		for i := range p.steps {
			p.steps[i].Enter(dir)
		}
	}
	return p
}

// scriptPlan joins the plans of the calls in a script.
func (t Tools) scriptPlan(source string) plan {
	script := literal.Script{Source: source}
	whole, calls := plan{}, 0
	for tool, args := range script.Calls("tools") {
		p := t.planOf(tool, args, &script)
		if p.effect == EffectShell && p.command == "" || len(whole.steps) > shell.MaxSteps {
			p.steps = []shell.Step{{Kind: shell.Opaque}}
		}
		if calls++; calls == 1 {
			whole = p
			continue
		}
		base := len(whole.steps)
		for _, s := range p.steps {
			if s.Guard > 0 {
				s.Guard += base
			}
			whole.steps = append(whole.steps, s)
		}
		if whole.effect != p.effect {
			whole.effect = EffectShell
		}
		whole.command, whole.poll = strings.TrimSpace(whole.command+"\n"+p.command), ""
		if base > shell.MaxSteps {
			break
		}
	}
	whole.tells = strings.Contains(source, ".session_id")
	if calls == 0 {
		whole.steps = []shell.Step{{Kind: shell.Opaque}}
	}
	if calls > 1 { // one result stands for all, so a status in it proves nothing
		for i := range whole.steps {
			whole.steps[i].Final = false
		}
	}
	return whole
}
