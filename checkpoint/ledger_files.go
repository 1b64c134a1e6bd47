package checkpoint

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/recap/recap/internal/change"
	"github.com/recap/recap/internal/report"
	"github.com/recap/recap/internal/shell"
	"github.com/recap/recap/transcript"
)

const unanswered = "the write was never answered"

// doubt enters what a step may have done, should its result never come.
func (l *Ledger) doubt(s *shell.Step, id transcript.ID) {
	if s.Kind == shell.Opaque {
		l.staleAll()
	}
	for _, op := range s.Ops {
		for i := range l.Checks {
			c := &l.Checks[i]
			c.Stale = c.Stale || l.bearsOn(c, op.Path) || op.Verb == change.Move
		}
		if !slices.ContainsFunc(l.Risks, func(r Risk) bool { return r.Path == op.Path }) && op.Verb != change.Restore {
			l.Risks = newest(append(l.Risks, Risk{op.Path, unanswered, id}), ledgerCalls, func(r *Risk) bool { return r.Reason == unanswered })
		}
	}
}

func (l *Ledger) clearUnanswered(c *openCall) {
	l.Risks = orNil(slices.DeleteFunc(l.Risks, func(r Risk) bool {
		return r.ID == c.ID && r.Reason == unanswered && slices.ContainsFunc(c.Steps, func(s shell.Step) bool {
			return slices.ContainsFunc(s.Ops, func(op change.Op) bool { return op.Path == r.Path })
		})
	}))
}

func (l *Ledger) clearRisk(file string) {
	l.Risks = orNil(slices.DeleteFunc(l.Risks, func(r Risk) bool { return r.Path == file }))
}

func (l *Ledger) read(file string, id transcript.ID) {
	if i := slices.IndexFunc(l.Reads, func(r Read) bool { return r.Path == file }); i >= 0 {
		l.Reads = slices.Delete(l.Reads, i, i+1)
	}
	l.Reads = newest(append(l.Reads, Read{file, id, l.Work.Tick}), ledgerReads, nil)
	l.clearRisk(file)
}

// enterOps applies the changes of a step that succeeded. Those of any other
// become risks.
func (l *Ledger) enterOps(s *shell.Step, f *fate, t *trial, id transcript.ID) {
	if len(s.Ops) == 0 {
		return
	}
	// Programs such as rm go on after a file that they complain of. Patches stop.
	partial := !strings.Contains(s.Name+s.Verb, "apply") && s.Name != "patch" &&
		slices.ContainsFunc(s.Ops, func(op change.Op) bool { return mentions(f.complaint, op) })
	presumed := f.ok == unsure && f.ran == yes && t.State != report.Running && t.State != report.Stopped && t.calm()
	for _, op := range s.Ops {
		reason := "the command that writes it may not have run to its end"
		switch {
		case f.ok == yes || presumed || partial && !mentions(f.complaint, op):
			if op.Verb == change.Edit && s.Text == "" && strings.HasPrefix(t.Output, "File created successfully") {
				op.Verb = change.Create
			}
			l.apply(op, id)
			continue
		case op.Verb == change.Restore, op.Verb == change.Delete && strings.Contains(f.complaint, "No such file"):
			continue
		case t.State == report.Refused && strings.Contains(t.Output, "user"):
			reason = "the user refused the write"
		case f.ok == no && s.Kind == shell.Edit:
			why, _, _ := strings.Cut(cmp.Or(f.complaint, report.Tag(t.Output, "tool_use_error"), strings.TrimPrefix(t.Output, "ERROR:\n")), "\n")
			reason = "the write failed: " + keepLine(l.shorten(strings.TrimPrefix(why, "apply_patch verification failed: ")), evidenceRunes/2)
		case f.ok == no:
			reason = "the command that writes it failed"
		}
		l.clearRisk(op.Path)
		l.Risks = newest(append(l.Risks, Risk{op.Path, reason, id}), ledgerRisks, func(r *Risk) bool { return r.Reason != unanswered })
	}
}

func (l *Ledger) shorten(s string) string {
	if l.Dir == "" || l.Dir == "/" {
		return s
	}
	return strings.ReplaceAll(s, l.Dir+"/", "")
}

func (l *Ledger) apply(op change.Op, id transcript.ID) {
	switch op.Verb {
	case change.Move:
		l.move(op, id)
	case change.Delete:
		l.remove(op.Path, id)
	case change.Restore:
		l.restore(op.Path, id)
	default:
		f, known := l.take(op.Path)
		switch {
		case op.Verb == change.Create && !known:
			f.Change = Created
		case f.Change != Created:
			f.Change = Edited
		}
		if op.Verb == change.Copy {
			f.Symbols = nil
		}
		f.note(op)
		l.put(f, id)
	}
}

// note adds the declarations that an edit touched.
func (f *File) note(op change.Op) {
	if len(op.Touched)+len(op.Removed) > 0 {
		kept := slices.DeleteFunc(slices.Clone(f.Symbols), func(name string) bool {
			return slices.Contains(op.Touched, name) || slices.Contains(op.Removed, name)
		})
		f.Symbols = orNil(newest(append(kept, op.Touched...), change.MaxSymbols, nil))
	}
}

// take removes a file's entry and returns it, or else a new one.
func (l *Ledger) take(file string) (f File, known bool) {
	for i := range l.Files {
		if l.Files[i].Path == file {
			f = l.Files[i]
			l.Files = orNil(slices.Delete(l.Files, i, i+1))
			return f, true
		}
	}
	return File{Path: file, Change: Edited}, false
}

// put enters a file as just changed.
func (l *Ledger) put(f File, id transcript.ID) {
	for i := range l.Checks {
		if c := &l.Checks[i]; l.bearsOn(c, f.Path) {
			if c.Stale = true; f.Tick <= c.Run.Tick {
				c.Changed++
			}
		}
	}
	if f.Change != Deleted {
		// Its folder exists again, and so may what a pattern or a folder brings back.
		for i := len(l.Files) - 1; i >= 0; i-- {
			if old := &l.Files[i]; old.Change == Deleted && (change.Within(old.Path, f.Path) || f.From != "" && matches(f.Path, old.Path)) {
				l.Files = slices.Delete(l.Files, i, i+1)
			}
		}
	}
	l.Work.Tick++
	f.ID, f.Tick = id, l.Work.Tick
	l.Files = newest(append(l.Files, f), ledgerFiles, nil)
	l.clearRisk(f.Path)
}

func matches(pattern, file string) bool {
	_, ok := change.Match(pattern, file)
	return ok
}

// under returns the entries of the existing files that a pattern takes in.
func (l *Ledger) under(pattern string) (files []File) {
	for _, f := range l.Files {
		if matches(pattern, f.Path) && f.Change != Deleted {
			files = append(files, f)
		}
	}
	return files
}

func (l *Ledger) move(op change.Op, id transcript.ID) {
	moved := func(file string) string {
		head, ok := change.Match(op.From, file)
		switch {
		case !ok:
			return file
		case change.IsGlob(op.From):
			return keepExact(path.Join(path.Dir(op.Path), path.Base(head), file[len(head):]))
		}
		return keepExact(op.Path + strings.TrimPrefix(file, head))
	}
	files := l.under(op.From)
	if !slices.ContainsFunc(files, func(f File) bool { return f.Path == op.From }) {
		files = append(files, File{Path: op.From, Change: Edited})
	}
	for _, f := range files {
		l.take(f.Path)
		l.clearRisk(f.Path)
		f.From, f.Path = cmp.Or(f.From, f.Path), moved(f.Path)
		if _, existed := l.take(f.Path); existed || f.Change == Restored {
			f.Change = Edited
		}
		if strings.HasPrefix(f.From, f.Path+".") || f.From == f.Path || l.Scratch(f.From) { // as when a.tmp replaces a
			f.From = ""
		}
		f.note(op)
		l.put(f, id)
	}
	for i := range l.Reads {
		l.Reads[i].Path = moved(l.Reads[i].Path)
	}
}

func (l *Ledger) remove(pattern string, id transcript.ID) {
	files := l.under(pattern)
	if !slices.ContainsFunc(files, func(f File) bool { return f.Path == pattern }) && !l.disposable(pattern) &&
		(len(files) == 0 || !change.IsGlob(pattern)) {
		files = append(files, File{Path: pattern})
	}
	for _, f := range files {
		old, _ := l.take(f.Path)
		f.Change, f.Symbols, f.Tick = Deleted, nil, old.Tick
		l.put(f, id)
	}
	l.Reads = orNil(slices.DeleteFunc(l.Reads, func(r Read) bool { return matches(pattern, r.Path) }))
	l.Risks = orNil(slices.DeleteFunc(l.Risks, func(r Risk) bool { return matches(pattern, r.Path) }))

	// A throwaway script that failed is no open problem once it is gone.
	for _, f := range files {
		name := path.Base(f.Path)
		l.Failures = orNil(slices.DeleteFunc(l.Failures, func(old Failure) bool { return strings.HasSuffix(old.Program, name) }))
		l.dropScopes(func(s shell.Scope) bool { return s.Tool == name || len(s.Targets) == 1 && s.Targets[0] == f.Path })
	}
}

// disposable reports whether a path is one that builds make and cleaning removes.
func (l *Ledger) disposable(file string) bool {
	return l.Scratch(file) || slices.ContainsFunc(strings.Split(l.Rel(file), "/"), func(name string) bool {
		switch name {
		case "node_modules", "dist", "build", "target", "__pycache__", "coverage", ".git", ".cache", ".next", ".venv", ".pytest_cache", "*.pyc":
			return true
		}
		return false
	})
}

func (l *Ledger) restore(pattern string, id transcript.ID) {
	var committed transcript.ID
	if n := len(l.Commits); n > 0 {
		committed = l.Commits[n-1].ID
	}
	for _, f := range slices.Clone(l.Files) {
		// Among many files, git leaves alone those that it does not track. Only a
		// file that was named, or read before it was changed, is known to be tracked.
		tracked := f.Change == Edited && f.From == "" && slices.ContainsFunc(l.Reads, func(r Read) bool { return r.Path == f.Path })
		if f.Path == pattern || matches(pattern, f.Path) && tracked && f.ID > committed {
			l.take(f.Path)
			f.Change, f.Symbols = Restored, nil
			l.put(f, id)
		}
	}
	l.clearRisk(pattern)
}
