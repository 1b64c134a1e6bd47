package change

import (
	"cmp"
	"strings"
)

// Patch returns what a patch does, be it a unified diff or in the form of
// Codex's apply_patch.
func Patch(patch string) []Op {
	var p patcher
	codex := strings.Contains(patch, "*** Begin Patch") || strings.HasPrefix(patch, "*** ")
	previous := ""
	for line := range strings.Lines(patch) {
		line = strings.TrimRight(line, "\r\n")
		if codex && !p.codexHeader(line) || !codex && !p.diffHeader(previous, line) {
			p.body(line)
		}
		previous = line
	}
	return p.ops
}

type patcher struct {
	ops   []Op
	scope scope
	code  bool // the current file is source code
}

func (p *patcher) start(op Op) {
	if op.Path = strings.TrimSpace(op.Path); op.Path != "" {
		p.ops, p.scope, p.code = append(p.ops, op), scope{}, op.Code() && op.Verb != Delete
	}
}

func (p *patcher) codexHeader(line string) bool {
	header, ok := strings.CutPrefix(line, "*** ")
	if !ok {
		return false
	}
	switch kind, name, _ := strings.Cut(header, ": "); kind {
	case "Add File":
		p.start(Op{Verb: Create, Path: name})
	case "Update File":
		p.start(Op{Verb: Edit, Path: name})
	case "Delete File":
		p.start(Op{Verb: Delete, Path: name})
	case "Move to":
		if n := len(p.ops) - 1; n >= 0 {
			from := p.ops[n].Path
			p.ops = p.ops[:n]
			p.start(Op{Verb: Move, Path: name, From: from})
		}
	}
	return true
}

func (p *patcher) diffHeader(previous, line string) bool {
	if to, ok := strings.CutPrefix(line, "rename to "); ok && strings.HasPrefix(previous, "rename from ") {
		p.start(Op{Verb: Move, Path: to, From: previous[len("rename from "):]})
		return true
	}
	if !strings.HasPrefix(line, "+++ ") || !strings.HasPrefix(previous, "--- ") {
		return false
	}
	switch from, to := diffPath(previous, "a/"), diffPath(line, "b/"); {
	case to == "/dev/null":
		p.start(Op{Verb: Delete, Path: from})
	case from == "/dev/null":
		p.start(Op{Verb: Create, Path: to})
	default:
		p.start(Op{Verb: Edit, Path: to})
	}
	return true
}

func diffPath(header, prefix string) string {
	name, _, _ := strings.Cut(header[len("+++ "):], "\t")
	return strings.TrimPrefix(strings.Trim(name, `"`), prefix)
}

func (p *patcher) body(line string) {
	if !p.code || line == "" {
		return
	}
	op := &p.ops[len(p.ops)-1]
	switch line[0] {
	case '@':
		before, after, _ := strings.Cut(strings.TrimPrefix(line, "@@"), "@@")
		p.scope = scope{}
		p.scope.pass(strings.TrimPrefix(cmp.Or(after, before), " "))
	case ' ':
		p.scope.pass(line[1:])
	case '+':
		op.touch(p.scope.alter(line[1:]))
	case '-':
		if name := declared(line[1:]); name != "" {
			op.remove(name)
			p.scope = scope{}
		} else if !strings.HasPrefix(line, "--- ") {
			op.touch(p.scope.alter(line[1:]))
		}
	}
}
