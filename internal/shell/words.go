package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/recap/recap/internal/change"
)

const (
	// unknown stands for text that only running the command would give.
	unknown = "\x00"
	gitRoot = unknown + "root"

	maxWords = 1024
)

// Known reports whether s is free of parts that only running the command would
// give.
func Known(s string) bool { return !strings.Contains(s, unknown) }

// A variable is a link in a list that subshells can share.
type variable struct {
	name, value string
	next        *variable
}

func (w *walker) set(name, value string) {
	if w.visits++; w.visits <= maxVisits {
		w.env.vars = &variable{name, value, w.env.vars}
	} else {
		w.env.vars, w.overrun = nil, true
	}
}

func (w *walker) get(name string) string {
	for v := w.env.vars; v != nil; v = v.next {
		if v.name == name {
			return v.value
		}
	}
	switch name {
	case "HOME":
		return "~"
	case "PWD":
		if change.IsAbs(w.env.dir) {
			return w.env.dir
		}
		return "."
	}
	return unknown
}

func (w *walker) assign(assigns []*syntax.Assign, f flow) {
	for _, a := range assigns {
		if a.Name == nil || a.Naked {
			continue
		}
		value := w.word(a.Value, f)
		if a.Append || a.Array != nil || a.Index != nil || f.maybe || len(value) > 4096 {
			value = unknown
		}
		w.set(a.Name.Value, value)
	}
}

// words expands arguments as far as the command line itself allows.
func (w *walker) words(words []*syntax.Word, f flow) []string {
	out := make([]string, 0, len(words))
	for _, word := range words {
		if len(out) >= maxWords {
			return append(out, unknown)
		}
		s := w.word(word, f)
		switch word.Parts[0].(type) {
		case *syntax.ParamExp:
			out = append(out, strings.Fields(s)...)
		case *syntax.Lit:
			out = append(out, braces(s)...)
		default:
			out = append(out, s)
		}
	}
	return out
}

// braces expands one list, as in src/{a,b}.go.
func braces(s string) []string {
	before, rest, _ := strings.Cut(s, "{")
	list, after, closed := strings.Cut(rest, "}")
	if !closed || !strings.Contains(list, ",") || strings.ContainsAny(s, " \n") || len(s) > 1024 {
		return []string{s}
	}
	items := strings.Split(list, ",")
	for i, item := range items {
		items[i] = before + item + after
	}
	return items
}

func (w *walker) word(word *syntax.Word, f flow) string {
	if word == nil {
		return ""
	}
	return w.parts(word.Parts, "", f)
}

// parts expands a word, in which a backslash escapes the given characters, or
// any if none is given.
func (w *walker) parts(parts []syntax.WordPart, escapes string, f flow) string {
	if len(parts) == 1 {
		return w.part(parts[0], escapes, f)
	}
	var b strings.Builder
	for _, p := range parts {
		if b.Len() > maxBytes {
			return unknown
		}
		b.WriteString(w.part(p, escapes, f))
	}
	return b.String()
}

func (w *walker) part(part syntax.WordPart, escapes string, f flow) string {
	switch p := part.(type) {
	case *syntax.Lit:
		return unescape(p.Value, escapes)
	case *syntax.SglQuoted:
		if p.Dollar {
			return strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\'`, "'", `\\`, `\`).Replace(p.Value)
		}
		return p.Value
	case *syntax.DblQuoted:
		return w.parts(p.Parts, "\"$`\\", f)
	case *syntax.ParamExp:
		if source := w.source(p.Pos(), p.End()); p.Param != nil && (p.Short && p.Index == nil || len(source) == len(p.Param.Value)+len("${}")) {
			return w.get(p.Param.Value)
		}
	case *syntax.CmdSubst:
		return w.substitute(p.Stmts, f)
	case *syntax.ProcSubst:
		w.substitute(p.Stmts, f)
	}
	return unknown
}

// substitute walks the commands in $(...) and returns their output if it is
// known, as it is for the usual way to write a commit message.
func (w *walker) substitute(stmts []*syntax.Stmt, f flow) string {
	if len(stmts) == 1 {
		if c, ok := stmts[0].Cmd.(*syntax.CallExpr); ok {
			switch w.source(c.Pos(), c.End()) {
			case "pwd":
				return w.get("PWD")
			case "git rev-parse --show-toplevel":
				return gitRoot
			case "cat":
				if r := stmts[0].Redirs; len(r) == 1 && r[0].Hdoc != nil {
					return strings.TrimRight(w.heredoc(r[0], f), "\n")
				}
			}
		}
	}
	defer func(e env) { w.env = e }(w.env)
	w.list(stmts, flow{guard: f.guard, maybe: f.maybe, sight: Hidden})
	return unknown
}

func (w *walker) heredoc(r *syntax.Redirect, f flow) string {
	if r.Hdoc == nil {
		return ""
	}
	if end := r.Word.Lit(); end == "" || strings.Contains(end, `\`) { // quoted, so nothing expands
		return r.Hdoc.Lit()
	}
	return w.parts(r.Hdoc.Parts, "$`\\", f)
}

func unescape(s, escapes string) string {
	if !strings.Contains(s, `\`) {
		return s
	}
	b := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		if s[i] == '\\' && i+1 < len(s) && (escapes == "" || strings.IndexByte(escapes, s[i+1]) >= 0) {
			i++
		}
		b = append(b, s[i])
	}
	return string(b)
}

func (w *walker) source(from, to syntax.Pos) string {
	end := min(int(to.Offset()), len(w.src))
	return w.src[min(int(from.Offset()), end):end]
}

// typed returns a call as it was typed, with the values of the command line's
// own variables filled in, so that it can be run alone.
func (w *walker) typed(c *syntax.CallExpr) string {
	texts := make([]string, 0, len(c.Assigns)+len(c.Args))
	for _, a := range c.Assigns {
		texts = append(texts, w.source(a.Pos(), a.End()))
	}
	for _, word := range c.Args {
		text := w.source(word.Pos(), word.End())
		if w.env.vars != nil && strings.Contains(text, "$") && !strings.ContainsAny(text, "(`") {
			if value := w.word(word, flow{}); Known(value) && !strings.ContainsAny(value, " \n|&;") {
				text = value
			}
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, " ")
}

// redirection lists the files that a statement's output goes to.
type redirection struct {
	outputs []string
	unknown bool
}

func (w *walker) redirect(redirs []*syntax.Redirect, f *flow) (r redirection) {
	for _, rd := range redirs {
		stderr := rd.N != nil && rd.N.Value == "2"
		switch rd.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			f.stdin, f.piped = w.heredoc(rd, *f), false
		case syntax.WordHdoc:
			f.stdin, f.piped = w.word(rd.Word, *f), false
		case syntax.RdrIn:
			f.stdin = w.files[change.Join(w.env.dir, w.word(rd.Word, *f))]
		case syntax.DplIn:
		default:
			target := w.word(rd.Word, *f)
			if rd.Op == syntax.DplOut && len(target) == 1 {
				f.muted = f.muted || stderr && f.sight == Hidden
				continue
			}
			switch file := change.Join(w.env.dir, target); {
			case target == "/dev/stderr" || target == "/dev/stdout":
				continue
			case !Known(file):
				r.unknown = true
			case !strings.HasPrefix(target, "/dev/") && target != "":
				r.outputs = append(r.outputs, file)
			}
			if f.muted = f.muted || stderr || rd.Op == syntax.RdrAll || rd.Op == syntax.AppAll; !stderr {
				f.sight = Hidden
			}
		}
	}
	return r
}

// write records that the output of the steps after first went to files.
func (w *walker) write(r redirection, first int, stdin string) {
	if first >= len(w.steps) {
		return
	}
	s := &w.steps[len(w.steps)-1]
	if w.files == nil {
		w.files, w.logs = map[string]string{}, map[string]int{}
	}
	for _, file := range r.outputs {
		if s.Kind == Verify || isLog(file) && s.Name != "cat" && s.Name != "echo" && s.Name != "printf" {
			w.logs[file] = len(w.steps)
			continue // a log is no part of the work
		}
		op := change.Op{Verb: change.Edit, Path: file}
		if s.Name == "cat" {
			op.Write(stdin)
			w.files[file] = stdin
		}
		s.Ops = append(slices.Clip(s.Ops), op)
	}
	if s.From = 0; s.Kind == Look && len(s.Ops) > 0 {
		s.Kind, s.Text = Edit, s.Name+" > "+strings.Join(r.outputs, " ")
	}
	if r.unknown && s.Kind != Verify {
		s.Kind = Opaque
	}
}
