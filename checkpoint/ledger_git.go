package checkpoint

import (
	"slices"
	"strings"

	"github.com/recap/recap/internal/change"
	"github.com/recap/recap/internal/report"
	"github.com/recap/recap/internal/shell"
	"github.com/recap/recap/transcript"
)

// hearCommits pairs the lines by which git announces commits with the steps
// that make them, in order.
func (t *trial) hearCommits() {
	var makers []int
	for i := range t.steps {
		if s := &t.steps[i]; s.Git.Commit || s.Name == "git" && (s.Verb == "cherry-pick" || s.Verb == "revert") {
			makers = append(makers, i)
		}
	}
	if len(makers) == 0 {
		return
	}
	for line := range strings.Lines(t.Output) {
		if _, hash, subject := report.Commit(line); hash != "" && len(makers) > 0 {
			subject = keepLine(subject, commandRunes)
			n := max(0, slices.IndexFunc(makers, func(i int) bool { return t.steps[i].Git.Subject == subject }))
			f := &t.fates[makers[n]]
			f.ok, f.commit, makers = yes, Commit{Hash: hash, Subject: subject}, makers[n+1:]
		}
	}
}

// hearStatus notes that git status ran, which vouches for the chain before it.
func (t *trial) hearStatus() {
	gits := t.among(nil, func(s *shell.Step, _ *fate) bool {
		return s.Name == "git" && (s.Verb == "status" || s.Kind == shell.Opaque || s.Git.Commit)
	})
	if len(gits) == 1 && t.steps[gits[0]].Verb == "status" && !t.quoted && report.EndsInStatus(t.Output) {
		t.fates[gits[0]].ok = yes
	}
}

// enterGit follows the branch and the commits.
func (l *Ledger) enterGit(s *shell.Step, f *fate, t *trial, id transcript.ID) {
	if l.Dir != "" && l.Scratch(s.Dir) {
		return // an experiment in a repository of its own
	}
	if f.ok == yes {
		l.Commits = orNil(l.Commits[:max(0, len(l.Commits)-s.Git.Undo)])
	}
	if commit := f.commit; commit.Hash != "" || f.ok == yes && s.Git.Commit {
		if commit.ID = id; commit.Hash == "" {
			commit.Subject = s.Git.Subject
		}
		if n := len(l.Commits) - 1; s.Git.Amend && n >= 0 {
			if commit.Subject == "" {
				commit.Subject = l.Commits[n].Subject
			}
			l.Commits = l.Commits[:n]
		}
		l.Commits = newest(append(l.Commits, commit), ledgerCommits, nil)
		l.noteCreated(t.Output)
	}
	if l.Dir != "" && s.Dir != "" && !change.Within(l.Dir, s.Dir) && !change.Within(s.Dir, l.Dir) {
		return
	}
	if f.ok == yes && s.Git.Branch != "" {
		l.Branch = s.Git.Branch
	}
	if s.Git.Shows && s.Verb == "branch" { // which prints the bare name
		if words := strings.Fields(t.Output); len(t.steps) == 1 && f.ok == yes && len(words) == 1 {
			l.Branch = keepExact(words[0])
		}
	} else if s.Git.Shows && s.Sight != shell.Hidden {
		for line := range strings.Lines(t.Output) {
			if branch := report.Branch(line); branch != "" && (!t.quoted || !strings.HasPrefix(line, "## ") || strings.Contains(line, "...")) {
				l.Branch = keepExact(branch)
			}
		}
	}
}

// noteCreated learns from a commit's listing which of the written files are new.
func (l *Ledger) noteCreated(output string) {
	for line := range strings.Lines(output) {
		if listed, ok := strings.CutPrefix(line, " create mode "); ok {
			_, name, _ := strings.Cut(strings.TrimSpace(listed), " ")
			file := change.Join(l.Dir, name)
			if i := slices.IndexFunc(l.Files, func(f File) bool { return f.Path == file && f.Change == Edited && f.From == "" }); i >= 0 {
				l.Files[i].Change = Created
			}
		}
	}
}
