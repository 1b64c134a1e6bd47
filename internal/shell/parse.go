package shell

import (
	"path"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/recap/recap/internal/change"
)

// Limits on the work that one command line gets. What lies beyond is Opaque.
const (
	MaxSteps  = 128
	maxBytes  = 1 << 20
	maxDepth  = 200 // of nested statements
	maxVisits = 16 * MaxSteps
	maxOpen   = 20_000 // brackets, each of which may cost the parser a stack frame
)

// Parse returns the steps of a command line, in the order in which they start.
func Parse(command string) []Step {
	w := walker{steps: make([]Step, 0, min(1+strings.Count(command, "&&")+strings.Count(command, "| ")+strings.Count(command, "\n"), 8))}
	w.script(command, flow{final: true})
	if w.overrun {
		w.steps = append(w.steps, Step{Kind: Opaque, Maybe: true, Quotes: true})
	}
	return w.steps
}

type walker struct {
	steps []Step
	draft Step // the step that is being described
	src   string
	env   env

	files map[string]string // text that earlier steps wrote, by path
	logs  map[string]int    // the step whose output went to a file, by path

	depth, visits int
	overrun       bool
	mayQuit       bool // an earlier step may have ended the script with success
}

// An env is what a subshell does not pass back.
type env struct {
	dir, oldDir       string
	vars              *variable
	errexit, pipefail bool
}

// A flow says how a statement is reached and where its output goes.
type flow struct {
	guard        int
	maybe, final bool
	sight        Sight
	muted        bool
	piped        bool   // its input is another step's output
	stdin        string // its input, if that is known
}

// aside returns the flow of a statement that may not run and decides nothing.
func (f flow) aside() flow {
	f.maybe, f.final = true, false
	return f
}

// parsers holds idle parsers, which cost more to make than to run.
var parsers = sync.Pool{New: func() any { return syntax.NewParser() }}

func parse(src string) (*syntax.File, error) {
	parser := parsers.Get().(*syntax.Parser)
	defer parsers.Put(parser)
	if file, err := parser.Parse(strings.NewReader(src), ""); err == nil {
		return file, nil
	}
	return syntax.NewParser(syntax.Variant(syntax.LangZsh)).Parse(strings.NewReader(src), "")
}

func (w *walker) script(src string, f flow) int {
	if len(src) <= maxBytes && strings.Count(src, "(")+strings.Count(src, "{") <= maxOpen {
		if file, err := parse(src); err == nil {
			defer func(outer string, e env) { w.src, w.env = outer, e }(w.src, w.env)
			w.src = src
			return w.list(file.Stmts, f)
		}
	}
	name, _, _ := strings.Cut(strings.TrimSpace(src), " ")
	return w.add(Step{Kind: Opaque, Name: name, Text: src, Quotes: true}, f)
}

// add appends a step and returns its number.
func (w *walker) add(s Step, f flow) int {
	if len(w.steps) == MaxSteps {
		w.overrun = true
		return 0
	}
	s.Guard, s.Maybe, s.Final = f.guard, f.maybe || w.mayQuit, f.final && !w.mayQuit
	s.Sight, s.Muted = f.sight, f.muted
	s.Quotes = s.Quotes && f.sight != Hidden
	w.steps = append(w.steps, s)
	return len(w.steps)
}

// list walks statements in sequence. Like stmt, it returns the number of the
// step whose status is that of the whole, or 0.
func (w *walker) list(stmts []*syntax.Stmt, f flow) (last int) {
	start := len(w.steps)
	for i, s := range stmts {
		w.noteStatus(s, start, last)
		g, b := f, binary(s)
		stops := w.env.errexit && (b == nil || b.Op != syntax.AndStmt) || b != nil && b.Op == syntax.OrStmt && w.bails(b.Y)
		g.final = f.final && (stops || i == len(stmts)-1)
		start = len(w.steps)
		if last = w.stmt(s, g); stops && last > 0 {
			f.guard = last
		} else if i < len(stmts)-1 && (w.env.errexit || slices.ContainsFunc(w.steps[start:], func(s Step) bool { return s.Name == "exit" })) {
			f.guard = w.derived(f) // the script may have ended there with a failure
		}
	}
	return last
}

func binary(s *syntax.Stmt) *syntax.BinaryCmd {
	b, _ := s.Cmd.(*syntax.BinaryCmd)
	return b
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

func (w *walker) stmt(s *syntax.Stmt, f flow) (last int) {
	if w.visits++; w.depth == maxDepth || w.visits > maxVisits {
		w.overrun = true
		return 0
	}
	w.depth++
	defer func() { w.depth-- }()

	inner := f
	if inner.final = f.final && !s.Negated && !s.Background; s.Background {
		inner.sight = Hidden
	}
	r := w.redirect(s.Redirs, &inner)
	first := len(w.steps)
	last = w.command(s.Cmd, inner)
	if len(r.outputs) > 0 || r.unknown {
		if len(w.steps) == first {
			last = w.add(Step{}, inner)
		}
		w.write(r, first, inner.stdin)
	}
	switch s.Cmd.(type) {
	case *syntax.IfClause, *syntax.WhileClause, *syntax.CaseClause, *syntax.ForClause:
		return w.derived(f)
	}
	if s.Negated || s.Background {
		return w.derived(f)
	}
	return last
}

// derived adds a step that stands for a status which is no one command's, such
// as that of a negation, and so takes the blame or credit for it.
func (w *walker) derived(f flow) int { return w.add(Step{Name: "test"}, f) }

func (w *walker) command(cmd syntax.Command, f flow) int {
	switch c := cmd.(type) {
	case nil, *syntax.ArithmCmd, *syntax.LetClause, *syntax.FuncDecl:
	case *syntax.CallExpr:
		return w.call(c, f)
	case *syntax.BinaryCmd:
		return w.binary(c, f)
	case *syntax.Block:
		return w.list(c.Stmts, f)
	case *syntax.Subshell:
		defer func(e env) { w.env = e }(w.env)
		return w.list(c.Stmts, f)
	case *syntax.TimeClause:
		if c.Stmt != nil {
			return w.stmt(c.Stmt, f)
		}
	case *syntax.TestClause:
		return w.derived(f)
	case *syntax.DeclClause:
		w.assign(c.Args, f)
	case *syntax.IfClause:
		cond := f
		for cond.final = false; c != nil; c, cond = c.Else, f.aside() {
			w.list(c.Cond, cond)
			w.list(c.Then, f.aside())
		}
	case *syntax.WhileClause:
		w.list(c.Cond, f.aside())
		w.list(c.Do, f.aside())
	case *syntax.CaseClause:
		for _, item := range c.Items {
			w.list(item.Stmts, f.aside())
		}
	case *syntax.ForClause:
		w.loop(c, f)
	default:
		return w.add(Step{Kind: Opaque}, f)
	}
	return 0
}

func (w *walker) binary(c *syntax.BinaryCmd, f flow) int {
	switch c.Op {
	case syntax.AndStmt:
		if left := w.stmt(c.X, f); left > 0 {
			f.guard = left
			if text := w.echoed(c.Y); f.sight == Whole && text != "" && !strings.ContainsAny(text, "$`\\") && w.saysOnce(text) {
				w.steps[left-1].Cheer = text
			}
		}
		return w.stmt(c.Y, f)
	case syntax.OrStmt:
		g, bails := f, w.bails(c.Y)
		g.final = f.final && bails
		left := w.stmt(c.X, g)
		if w.stmt(c.Y, f.aside()); bails {
			return left
		}
		if call, ok := c.Y.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 && (call.Args[0].Lit() == "true" || call.Args[0].Lit() == "echo") {
			return w.add(Step{Name: "true"}, f)
		}
		return w.derived(f)
	}
	defer func(e env) { w.env = e }(w.env)
	g := f
	g.final = f.final && w.env.pipefail
	first := len(w.steps)
	w.stmt(c.X, g)
	mid := len(w.steps)
	f.piped, f.stdin = true, ""
	if call, ok := c.X.Cmd.(*syntax.CallExpr); ok && len(call.Args) == 1 && call.Args[0].Lit() == "cat" {
		w.redirect(c.X.Redirs, &f)
	}
	last := w.stmt(c.Y, f)
	if mid < len(w.steps) {
		w.filter(w.steps[first:mid], &w.steps[mid])
	}
	return last
}

// filter narrows the sight of steps whose output passes through another.
func (w *walker) filter(steps []Step, through *Step) {
	sight := Filtered
	switch {
	case through.Sight == Hidden || through.Name == "wc":
		sight = Hidden
	case through.Name == "tail":
		sight = End
	case through.Name == "head":
		sight = Start
	case through.Name == "cat" || through.Name == "tee":
		sight = Whole
	}
	for i := range steps {
		s := &steps[i]
		switch {
		case s.From == 1 && s.To == 0 && through.From > 0:
			s.From, s.To = through.From, through.To
		case through.Name != "cat":
			s.From, s.To = 0, 0
		}
		switch {
		case s.Sight == Whole || sight == Hidden:
			s.Sight, s.Lines = sight, through.To
			s.Quotes = s.Quotes && sight != Hidden
		case s.Sight != Hidden && s.Sight != sight && sight != Whole:
			s.Sight = Filtered
		}
	}
}

// loop unrolls a loop over words, so that the paths in its body are known.
func (w *walker) loop(c *syntax.ForClause, f flow) {
	f.final = false
	over, ok := c.Loop.(*syntax.WordIter)
	if !ok || len(over.Items) == 0 {
		w.list(c.Do, f.aside())
		return
	}
	for _, item := range w.words(over.Items, f) {
		if w.overrun {
			return
		}
		w.set(over.Name.Value, item)
		w.list(c.Do, f)
	}
}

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
