package shell

import (
	"slices"
	"strconv"
	"strings"

	"github.com/recap/recap/internal/change"
)

// git describes a git command, which starts out as an Act.
func (p *program) git() {
	rest := skipFlags(p.args, "-C", "-c", "--git-dir", "--work-tree")
	p.Dir = change.Join(p.Dir, value(p.args[:len(p.args)-len(rest)], "-C"))
	if len(rest) == 0 {
		p.Kind = Look
		return
	}
	p.Verb, p.args = rest[0], rest[1:]
	switch p.Verb {
	case "status":
		p.Kind, p.Git.Shows = Look, true
	case "branch":
		if has(p.args, "-m", "-M") && len(operands(p.args)) == 1 {
			p.Git.Branch = operands(p.args)[0]
		} else if !has(p.args, "-d", "-D", "-m", "-M", "-f") {
			p.Kind, p.Git.Shows = Look, has(p.args, "--show-current")
		}
	case "diff", "show", "log", "grep", "blame", "cat-file":
		p.Kind, p.Quotes = Look, !has(p.args, "--stat", "--oneline", "--name-only", "--name-status")
		if p.Verb == "diff" && has(p.args, "--check") {
			p.verify(Static, "git diff --check", nil)
			p.Quotes, p.Scope.Quiet = false, true
		} else if has(p.args, "--output") {
			p.Kind = Opaque
		}
	case "ls-files", "ls-tree", "ls-remote", "rev-parse", "rev-list", "describe", "shortlog", "reflog", "merge-base", "config",
		"remote", "show-ref", "for-each-ref", "check-ignore", "count-objects", "fsck", "diff-tree", "name-rev", "verify-pack",
		"symbolic-ref", "hash-object", "version", "help", "range-diff", "cherry":
		p.Kind = Look
	case "add", "push", "fetch", "tag", "init", "gc", "prune", "notes", "update-index", "update-ref", "worktree", "format-patch":
	case "commit":
		p.commit()
	case "mv":
		p.Kind = Edit
		p.transfer(change.Move, p.args)
	case "rm":
		if !has(p.args, "--cached") {
			p.Kind = Edit
			p.each(change.Delete, operands(p.args))
		}
	case "apply":
		p.Kind = Edit
		p.applyDiff(first(operands(p.args)))
	case "restore":
		if !has(p.args, "--staged", "-S") || has(p.args, "--worktree", "-W") {
			p.restore(value(p.args, "--source", "-s"), operands(p.args, "--source", "-s"))
		}
	case "checkout", "switch":
		p.checkout()
	case "reset":
		p.reset()
	case "stash":
		if p.Kind = Opaque; has(p.args, "list", "show") {
			p.Kind = Look
		}
	case "merge", "cherry-pick", "revert", "rebase", "am", "pull":
		p.Kind, p.Git.Shows = Opaque, true
	default:
		p.Kind = Opaque
	}
}

func (p *program) commit() {
	if has(p.args, "--dry-run") {
		return
	}
	message := value(p.args, "-m", "--message", "-am", "-qm", "-sm", "-qam", "-aqm")
	if file := value(p.args, "-F", "--file"); file == "-" {
		message = p.flow.stdin
	} else if file != "" {
		message = p.files[change.Join(p.Dir, file)]
	}
	subject, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
	p.Git = Git{Commit: true, Amend: has(p.args, "--amend"), Subject: strings.ReplaceAll(subject, unknown, "…"), Shows: true}
}

// restore describes checking files out of a revision.
func (p *program) restore(revision string, files []string) {
	p.Kind = Edit
	if revision == "" || revision == "HEAD" {
		p.each(change.Restore, files)
	} else {
		p.each(change.Edit, slices.DeleteFunc(files, func(file string) bool { return file == "." }))
		p.Kind = Opaque
	}
}

func (p *program) checkout() {
	names := operands(p.args)
	created := value(p.args, "-b", "-B", "-qb", "-c", "-C", "-qc", "--create", "--orphan")
	dashes := slices.Index(p.args, "--")
	switch {
	case has(p.args, "--ours", "--theirs"):
		p.restore("MERGE_HEAD", names)
	case dashes >= 0:
		p.restore(first(operands(p.args[:dashes])), slices.Clone(p.args[dashes+1:]))
	case created != "":
		if p.Git = (Git{Branch: created, Shows: true}); len(names) > 1 {
			p.Kind = Opaque
		}
	case p.Verb == "checkout" && len(names) > 0 && isFile(names[0]):
		p.restore("", names)
	case p.Verb == "checkout" && len(names) > 1:
		p.restore(names[0], names[1:])
	default:
		p.Kind, p.Git.Shows = Opaque, true
	}
}

// isFile tells a path from the name of a branch or tag, such as release/v1.2.
func isFile(name string) bool {
	dot := strings.LastIndexByte(name, '.')
	ext := name[dot+1:]
	return name == "." || strings.HasSuffix(name, "/") || dot >= 0 && len(ext) <= 6 && ext != "x" && !strings.ContainsAny(ext, "0123456789/-")
}

func (p *program) reset() {
	revision := first(operands(p.args))
	if back, ok := strings.CutPrefix(revision, "HEAD"); ok && len(operands(p.args)) == 1 {
		if n, err := strconv.Atoi(strings.TrimPrefix(back, "~")); err == nil {
			p.Git.Undo = max(n, 0)
		} else {
			p.Git.Undo = strings.Count(back, "^") + strings.Count(back, "~")
		}
	}
	if has(p.args, "--hard") {
		p.each(change.Restore, []string{"."})
		p.Kind = Opaque
	}
}
