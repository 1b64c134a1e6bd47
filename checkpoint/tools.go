package checkpoint

import (
	"slices"
	"strings"

	"github.com/recap/recap/internal/shell"
	"github.com/recap/recap/transcript"
)

// An Effect says what a tool does to the workspace.
type Effect string

// The effects.
const (
	EffectUnknown Effect = ""      // may write anything
	EffectNone    Effect = "none"  // changes no file: searches, plans, recall
	EffectRead    Effect = "read"  // shows one file
	EffectWrite   Effect = "write" // edits, creates or patches files
	EffectShell   Effect = "shell" // runs a command line
)

// Tools says what a host's tools do, by name. Its entries extend and override a
// built-in table of the common agents' tools, so nil is ready to use. A tool's
// arguments are found under their usual names, such as path, file_path, command
// and cwd.
type Tools map[string]Effect

// An Action is what a call sets out to do. Its paths are as the call gave them,
// joined to any folder that the call itself names. A shell command's may be
// folders or glob patterns.
type Action struct {
	Effect  Effect
	Reads   []string
	Writes  []string
	Command string // of a shell call

	// From and To are the first and last line that a read asks for. Zero leaves
	// that end open.
	From, To int
}

// Classify says what a call sets out to do. A shell command that does nothing
// but print one file, or a range of its lines, is a read.
func (t Tools) Classify(call transcript.Part) Action {
	p := t.plan(call)
	a := Action{Effect: p.effect, Command: p.command}
	var busy []*shell.Step
	for i := range p.steps {
		s := &p.steps[i]
		a.Reads = append(a.Reads, s.Reads...)
		for _, op := range s.Ops {
			a.Writes = append(a.Writes, op.Changes()...)
		}
		if s.Name != "cd" && (s.From == 0 || len(s.Reads) > 0) { // not a mere filter
			busy = append(busy, s)
		}
	}
	if len(busy) == 1 && busy[0].Kind == shell.Look && busy[0].From > 0 && !busy[0].Maybe {
		a.Effect, a.From, a.To = EffectRead, busy[0].From, busy[0].To
		if a.From == 1 {
			a.From = 0
		}
	}
	a.Reads, a.Writes = slices.Compact(a.Reads), slices.Compact(a.Writes)
	return a
}

// A form is a way in which a tool takes its arguments.
type form int

const (
	formUnknown form = iota
	formNone
	formRead
	formWrite
	formShell
	formEditor // a subcommand selects viewing or editing
	formDelete
	formMove
	formScript // JavaScript that calls other tools
	formPoll   // asks after a command that is still running
	formAgent
)

func (t Tools) form(name string) form {
	if effect, ok := t[name]; ok {
		switch effect {
		case EffectNone:
			return formNone
		case EffectRead:
			return formRead
		case EffectWrite:
			return formWrite
		case EffectShell:
			return formShell
		}
		return formUnknown
	}
	switch fold(strings.TrimPrefix(name, "functions.")) {
	case "read", "view", "readfile", "viewfile", "readtextfile", "notebookread", "fsread":
		return formRead
	case "edit", "write", "multiedit", "writefile", "editfile", "createfile", "writetofile", "replaceinfile", "replace", "strreplace",
		"searchreplace", "replacestringinfile", "notebookedit", "applypatch", "applydiff", "patch", "download":
		return formWrite
	case "bash", "shell", "sh", "powershell", "terminal", "execcommand", "shellcommand", "localshell", "container.exec", "execute",
		"executebash", "executecommand", "runcommand", "runshellcommand", "runterminalcmd", "runinterminal":
		return formShell
	case "strreplaceeditor", "strreplacebasededittool", "fileeditor", "texteditor", "fswrite":
		return formEditor
	case "deletefile", "removefile":
		return formDelete
	case "movefile", "renamefile":
		return formMove
	case "exec", "codemode":
		return formScript
	case "writestdin", "wait", "bashoutput", "taskoutput", "joboutput":
		return formPoll
	case "task", "agent":
		return formAgent
	case "grep", "glob", "ls", "find", "search", "listdir", "listdirectory", "listfiles", "searchfiles", "grepsearch", "grepfiles", "filesearch",
		"codebasesearch", "searchfilecontent", "readmanyfiles", "viewimage", "sourcegraph", "diagnostics", "lsp", "lspdiagnostics",
		"lspreferences", "references", "fetch", "webfetch", "websearch", "webrun", "agenticfetch", "googlewebsearch", "toolsearch",
		"listmcpresources", "readmcpresource", "listmcpresourcetemplates", "skill", "think", "finish", "attemptcompletion",
		"todowrite", "todoread", "todos", "todo", "writetodos", "updateplan", "tasktracker", "taskcreate", "taskupdate", "tasklist", "taskget",
		"taskstop", "killshell", "killbash", "jobkill", "closeagent", "enterplanmode", "exitplanmode", "askuserquestion", "requestuserinput",
		"compact", "savedistillhandoff", "recallcompaction":
		return formNone
	}
	if strings.HasPrefix(name, "history_") || strings.HasPrefix(name, "memory_") {
		return formNone
	}
	return formUnknown
}

// fold gives file_path, filePath and FilePath one spelling.
func fold(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
