package shell

import (
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// Limits on the work that one command line gets. What lies beyond is Opaque.
const (
	MaxSteps  = 128
	maxBytes  = 1 << 20
	maxDepth  = 200 // of nested statements
	maxVisits = 16 * MaxSteps
	maxOpen   = 20_000 // brackets and keywords, each of which may cost the parser a stack frame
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
	tested       bool // its status is asked for, so set -e lets it fail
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

// asked returns the flow of a statement whose status is a condition.
func (f flow) asked() flow {
	f.tested = true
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
	if len(src) <= maxBytes && (len(src) <= maxOpen || openers(src) <= maxOpen) {
		if file, err := parse(src); err == nil {
			defer func(outer string, e env) { w.src, w.env = outer, e }(w.src, w.env)
			w.src = src
			return w.list(file.Stmts, f)
		}
	}
	name, _, _ := strings.Cut(strings.TrimSpace(src), " ")
	return w.add(Step{Kind: Opaque, Name: name, Text: src, Quotes: true}, f)
}

// openers counts what may nest, heredocs and strings included.
func openers(src string) (n int) {
	for _, opener := range [...]string{"(", "{", "`", "if", "while", "until", "for", "case", "time", "!", "|", "&&"} {
		n += strings.Count(src, opener)
	}
	return n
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
		g, b, errexit := f, binary(s), w.env.errexit && !f.tested
		stops := errexit && (b == nil || b.Op != syntax.AndStmt) || b != nil && b.Op == syntax.OrStmt && w.bails(b.Y)
		g.final = f.final && (stops || i == len(stmts)-1)
		start = len(w.steps)
		if last = w.stmt(s, g); stops && last > 0 {
			f.guard = last
		} else if i < len(stmts)-1 && (errexit || slices.ContainsFunc(w.steps[start:], func(s Step) bool { return s.Name == "exit" })) {
			f.guard = w.derived(f) // the script may have ended there with a failure
		}
	}
	return last
}

func binary(s *syntax.Stmt) *syntax.BinaryCmd {
	b, _ := s.Cmd.(*syntax.BinaryCmd)
	return b
}

func (w *walker) stmt(s *syntax.Stmt, f flow) (last int) {
	if w.visits++; w.depth == maxDepth || w.visits > maxVisits {
		w.overrun = true
		return 0
	}
	w.depth++
	defer func() { w.depth-- }()

	inner := f
	inner.tested = f.tested || s.Negated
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
			w.list(c.Cond, cond.asked())
			w.list(c.Then, f.aside())
		}
	case *syntax.WhileClause:
		w.list(c.Cond, f.aside().asked())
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
		if left := w.stmt(c.X, f.asked()); left > 0 {
			f.guard = left
			if text := w.echoed(c.Y); f.sight == Whole && text != "" && !strings.ContainsAny(text, "$`\\") && w.saysOnce(text) {
				w.steps[left-1].Cheer = text
			}
		}
		return w.stmt(c.Y, f)
	case syntax.OrStmt:
		g, bails := f.asked(), w.bails(c.Y)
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
	left := w.stmt(c.X, g)
	mid := len(w.steps)
	f.piped, f.stdin = true, ""
	if call, ok := c.X.Cmd.(*syntax.CallExpr); ok && len(call.Args) == 1 && call.Args[0].Lit() == "cat" {
		w.redirect(c.X.Redirs, &f)
	}
	last := w.stmt(c.Y, f)
	if mid < len(w.steps) {
		w.filter(w.steps[first:mid], &w.steps[mid])
		if w.env.pipefail && w.steps[mid].Steady() {
			return left
		} else if w.env.pipefail {
			return w.derived(f)
		}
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
