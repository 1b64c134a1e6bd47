package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/recap/recap/internal/change"
)

func (w *walker) call(c *syntax.CallExpr, f flow) int {
	if len(c.Args) == 0 {
		w.assign(c.Assigns, f)
		return 0
	}
	args, indirect := unwrap(w.words(c.Args, f))
	if len(args) == 0 {
		return w.add(Step{}, f)
	}
	if indirect {
		args = append(args, unknown)
	}
	name := strings.TrimSuffix(path.Base(args[0]), ".exe")
	if script, ok := nested(name, args[1:], f.stdin); ok {
		f.stdin = ""
		return w.script(script, f)
	}
	s := &w.draft
	if *s = (Step{Name: name, Dir: w.env.dir}); !w.builtin(s, args[1:], f) {
		(&program{Step: s, path: args[0], args: args[1:], flow: f, files: w.files}).describe()
	}
	if s.Kind != Look {
		s.Text = w.typed(c)
	}
	if s.Git.Subject != "" {
		s.Text = `git commit -m "` + s.Git.Subject + `"`
	}
	n := w.add(*s, f)
	if n > 0 && len(w.logs) > 0 && s.Kind == Look {
		w.showLog(n, args[1:])
	}
	return n
}

// showLog recognises `check > log; tail log`, which shows the check's output.
func (w *walker) showLog(n int, args []string) {
	for _, arg := range args {
		if from := w.logs[change.Join(w.env.dir, arg)]; from > 0 && from < n && w.steps[n-1].Quotes {
			w.steps[from-1].Sight, w.steps[n-1].Quotes = Whole, false
			w.filter(w.steps[from-1:from], &w.steps[n-1])
		}
	}
}

// builtin applies a command that changes the shell itself.
func (w *walker) builtin(s *Step, args []string, f flow) bool {
	switch s.Name {
	case "cd", "pushd":
		to := "~"
		if operands := operands(args); len(operands) > 0 {
			to = operands[0]
		}
		if to == "-" {
			w.env.dir, w.env.oldDir = w.env.oldDir, w.env.dir
		} else if !strings.HasPrefix(to, gitRoot) {
			w.env.dir, w.env.oldDir = change.Join(w.env.dir, to), w.env.dir
		}
	case "popd":
		w.env.dir = w.env.oldDir
	case "set":
		for _, arg := range args {
			if len(arg) > 1 && (arg[0] == '-' || arg[0] == '+') {
				if strings.Contains(arg, "e") {
					w.env.errexit = arg[0] == '-'
				}
				if strings.Contains(arg, "o") && slices.Contains(args, "pipefail") {
					w.env.pipefail = arg[0] == '-'
				}
			}
		}
	case "exit", "return":
		w.mayQuit = w.mayQuit || f.maybe && (len(args) == 0 || args[0] == "0") || !f.maybe
	case "read", "unset":
		for _, name := range operands(args) {
			w.set(name, unknown)
		}
	default:
		return false
	}
	return true
}

// bails reports whether s ends the script with a failure.
func (w *walker) bails(s *syntax.Stmt) bool {
	if b, ok := s.Cmd.(*syntax.Block); ok && len(b.Stmts) > 0 {
		s = b.Stmts[len(b.Stmts)-1]
	}
	call, ok := s.Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) == 2 && call.Args[0].Lit() == "exit" && call.Args[1].Lit() != "0"
}

// echoed returns the source of what s prints, if s is a plain echo.
func (w *walker) echoed(s *syntax.Stmt) string {
	call, ok := s.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) < 2 || len(s.Redirs) > 0 || call.Args[0].Lit() != "echo" {
		return ""
	}
	return strings.Trim(w.source(call.Args[1].Pos(), call.End()), `"'`)
}

// saysOnce reports whether no other echo in the script starts with the text.
func (w *walker) saysOnce(text string) bool {
	return strings.Count(w.src, "echo "+text)+strings.Count(w.src, `echo "`+text)+strings.Count(w.src, "echo '"+text) == 1
}

// noteStatus recognises the idiom `check; echo "exit: $?"`. The statement before
// s made the steps after start, of which last gave its status.
func (w *walker) noteStatus(s *syntax.Stmt, start, last int) {
	if last == 0 {
		return
	}
	text := w.echoed(s)
	if label, _, ok := strings.Cut(text, "$?"); ok {
		w.steps[last-1].Status = label + "$"
	} else if label, _, ok := strings.Cut(text, "${PIPESTATUS[0]}"); ok {
		for last > start+1 && w.steps[last-2].Guard == w.steps[last-1].Guard {
			last--
		}
		w.steps[last-1].Status = label + "$"
	}
}
