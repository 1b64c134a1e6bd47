package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/recap/recap/internal/change"
)

// A program is a step while it is being described.
type program struct {
	*Step
	path  string
	args  []string
	flow  flow
	files map[string]string
}

// describe fills in what the program does with its arguments.
func (p *program) describe() {
	if len(p.args) == 1 && has(p.args, "--version", "version") || has(p.args, "--help") {
		return
	}
	if !p.look() && !p.edit() && !p.check() && !p.act() {
		p.Kind = Opaque
		p.interpret()
	}
	if p.Kind != Verify {
		p.Scope = Scope{}
	}
	if p.Kind != Look && p.Verb == "" && p.Name != "patch" {
		names := operands(p.args)
		if p.Verb = first(names); p.Verb == "run" && len(names) > 1 && path.Ext(names[1]) == "" {
			p.Verb += " " + names[1]
		} else if strings.ContainsAny(p.Verb, " \n(;"+unknown) {
			p.Verb = "" // a script given inline
		}
	}
}

// look describes the programs that only print.
func (p *program) look() bool {
	switch p.Name {
	case "cat", "nl", "bat", "less", "more":
		p.show(operands(p.args, "-w", "-s", "-b"), 1, 0)
	case "head":
		p.show(operands(p.args, "-n", "-c"), 1, lineCount(p.args))
	case "tail":
		from, _ := strconv.Atoi(value(p.args, "-n"))
		if !strings.HasPrefix(value(p.args, "-n"), "+") {
			from = 0
		}
		p.show(operands(p.args, "-n", "-c"), from, 0)
	case "sed":
		return p.sed()
	case "grep", "egrep", "fgrep", "rg", "ag", "ack", "jq", "diff", "cut", "strings", "zcat", "tac":
		p.Quotes = !p.flow.piped
		return !has(p.args, "--pre")
	case "awk", "gawk", "yq", "sort":
		p.Quotes = !p.flow.piped
		return !has(p.args, "-i", "--inplace", "-o") && !slices.ContainsFunc(p.args, awkWrites)
	case "find", "fd":
		i := slices.IndexFunc(p.args, func(arg string) bool { return strings.HasPrefix(arg, "-exec") || arg == "-x" || arg == "--exec" })
		if i >= 0 && i+1 < len(p.args) {
			run := program{Step: &Step{Name: p.args[i+1]}, args: p.args[i+2:]}
			p.Quotes = true
			return run.Name != "find" && run.Name != "fd" && run.look() && run.Kind == Look
		}
		return !has(p.args, "-delete", "-fprint", "-ok")
	case "echo", "printf":
		p.Quotes = slices.ContainsFunc(p.args, boasts)
	case "ls", "pwd", "wc", "tree", "stat", "file", "du", "df", "which", "whereis", "type", "command", "test", "[", "true",
		"false", ":", "date", "uname", "whoami", "id", "hostname", "printenv", "basename", "dirname", "realpath", "readlink",
		"uniq", "tr", "cmp", "comm", "column", "paste", "seq", "rev", "fold", "od", "xxd", "hexdump", "base64", "md5", "md5sum",
		"shasum", "sha1sum", "sha256sum", "ps", "pgrep", "lsof", "sleep", "wait", "nproc", "getconf", "man", "expr", "bc",
		"json.tool", "mktemp", "ulimit", "shopt", "trap", "hash", "break", "continue", "eza", "cloc", "tokei":
	default:
		return false
	}
	return true
}

func awkWrites(arg string) bool {
	return strings.Contains(arg, "system(") || strings.Contains(arg, `> "`) || strings.Contains(arg, `>"`)
}

// boasts reports whether printed text could be taken for a check's verdict.
func boasts(arg string) bool {
	arg = strings.ToLower(arg)
	return strings.Contains(arg, "pass") || strings.HasPrefix(arg, "ok") || strings.Contains(arg, "success") || strings.Contains(arg, "0 ")
}

// show describes printing lines from to to of files, or of the input.
func (p *program) show(files []string, from, to int) {
	for _, file := range files {
		if file = change.Join(p.Dir, file); Known(file) && !change.IsGlob(file) && path.Base(file) != "-" && !strings.HasPrefix(file, "/dev/") {
			p.Reads = append(p.Reads, file)
		}
	}
	p.Quotes = len(files) > 0 || !p.flow.piped
	if len(files) <= 1 && len(files) == len(p.Reads) && to >= 0 {
		p.From, p.To = from, to
	}
}

// lineCount returns how many lines head prints, or -1 if that is not plain.
func lineCount(args []string) int {
	count := "10"
	for i, arg := range args {
		if arg == "-n" {
			count = first(args[i+1:])
			break
		} else if isFlag(arg) {
			count = strings.TrimPrefix(arg[1:], "n")
		}
	}
	if n, err := strconv.Atoi(count); err == nil && n > 0 {
		return n
	}
	return -1
}

// sed describes sed, unless it edits in place.
func (p *program) sed() bool {
	if hasShort(p.args, "i") || has(p.args, "--in-place") {
		return false
	}
	script, files := sedArgs(p.args)
	start, end, ranged := strings.Cut(strings.TrimSuffix(script, "p"), ",")
	if !ranged {
		end = start
	}
	from, _ := strconv.Atoi(start)
	to, err := strconv.Atoi(end)
	if err != nil && end != "$" || !slices.Contains(p.args, "-n") || !strings.HasSuffix(script, "p") {
		from, to = 0, 0
	}
	p.show(files, from, to)
	return true
}

// sedArgs tells the files from the script, for sed and perl.
func sedArgs(args []string) (script string, files []string) {
	scripts := 0
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "-i" && i+1 < len(args) && (args[i+1] == "" || args[i+1] == ".bak"): // BSD's suffix
			i++
		case arg == "-f" || arg == "--expression" || isFlag(arg) && arg[1] != '-' && strings.HasSuffix(arg, "e"):
			script, scripts = first(args[i+1:]), scripts+1
			i++
		case !isFlag(arg):
			files = append(files, arg)
		}
	}
	switch {
	case scripts == 0 && len(files) > 0:
		return files[0], files[1:]
	case scripts > 1:
		return "", files
	}
	return script, files
}

// edit describes the programs that change the files that they are given.
func (p *program) edit() bool {
	p.Kind = Edit
	switch p.Name {
	case "sed", "gsed", "perl":
		if !hasShort(p.args, "i") && !has(p.args, "--in-place") {
			return false
		}
		_, files := sedArgs(p.args)
		p.each(change.Edit, files)
	case "tee":
		p.each(change.Edit, operands(p.args))
		for i := range p.Ops {
			p.Ops[i].Write(p.flow.stdin)
		}
		if p.flow.piped && p.flow.stdin == "" {
			p.Ops = slices.DeleteFunc(p.Ops, func(op change.Op) bool { return isLog(op.Path) })
		}
		if len(p.Ops) == 0 && p.Kind == Edit {
			p.Kind = Look
		}
	case "touch", "truncate":
		p.each(change.Edit, operands(p.args, "-s", "-t", "-d", "-r"))
	case "rm", "unlink", "trash":
		p.each(change.Delete, operands(p.args))
	case "mv":
		p.transfer(change.Move, p.args)
	case "cp", "ln":
		p.transfer(change.Copy, p.args)
	case "apply_patch", "applypatch":
		p.patch(first(p.args) + p.flow.stdin)
	case "patch":
		p.applyDiff(value(p.args, "-i"))
	case "mkdir", "rmdir", "chmod", "chown":
	default:
		return false
	}
	return true
}

func isLog(name string) bool {
	ext := path.Ext(name)
	return ext == ".log" || ext == ".out" || strings.HasPrefix(name, "/tmp/")
}

func (p *program) each(verb change.Verb, files []string) {
	for _, file := range files {
		if !strings.HasPrefix(file, "/dev/") && file != "" {
			p.op(change.Op{Verb: verb, Path: file})
		}
	}
}

// op adds a change, or gives up on knowing the changes if its paths are unknown.
func (p *program) op(op change.Op) {
	if op = op.In(p.Dir); !Known(op.Path) || !Known(op.From) || strings.Contains(op.Path, "{}") {
		p.Kind = Opaque
		return
	}
	p.Ops = append(p.Ops, op)
}

// transfer describes a move or a copy.
func (p *program) transfer(verb change.Verb, args []string) {
	files := operands(args, "-t")
	target := value(args, "-t") + "/"
	if target == "/" {
		if len(files) < 2 {
			p.Kind = Opaque
			return
		}
		target, files = files[len(files)-1], files[:len(files)-1]
	}
	for _, file := range files {
		if file == "" || target == "" || verb == change.Move && path.Clean(file) == "." {
			continue // which the program refuses
		}
		to := target
		// Nothing says whether the target is a folder but the way that it is written.
		if base := path.Base(target); len(files) > 1 || change.IsGlob(file) || strings.HasSuffix(target, "/") ||
			base == "." || base == ".." || path.Ext(base) == "" && path.Ext(file) != "" && !strings.HasPrefix(path.Base(file), base) {
			to = path.Join(target, path.Base(file))
		}
		p.op(change.Op{Verb: verb, Path: to, From: file})
	}
}

func (p *program) patch(text string) {
	ops := change.Patch(text)
	if len(ops) == 0 {
		p.Kind = Opaque
	}
	for _, op := range ops {
		p.op(op)
	}
}

// applyDiff describes applying the diff in a file, or else in the input.
func (p *program) applyDiff(file string) {
	switch {
	case has(p.args, "--check", "--dry-run", "--stat", "--cached"):
		p.Kind = Act
	case has(p.args, "-R", "--reverse"):
		p.Kind = Opaque
	case file != "" && file != "-":
		p.patch(p.files[change.Join(p.Dir, file)])
	default:
		p.patch(p.flow.stdin)
	}
}

// act describes the programs that leave source files alone, and git.
func (p *program) act() bool {
	p.Kind = Act
	operands := operands(p.args, "-R", "--repo")
	sub := first(operands)
	switch p.Name {
	case "git":
		p.git()
	case "gh", "glab":
		p.Verb = strings.Join(operands[:min(2, len(operands))], " ")
		switch action := path.Base(strings.ReplaceAll(p.Verb, " ", "/")); {
		case action == "checkout" || action == "clone" || action == "download" || action == "merge":
			p.Kind, p.Git.Shows = Opaque, true
		case action == "view" || action == "list" || action == "status" || action == "diff" || action == "checks" || action == "watch" ||
			sub == "search" || sub == "api" && !has(p.args, "-X", "--method", "-f", "-F"):
			p.Kind, p.Quotes = Look, true
		}
	case "curl":
		if has(p.args, "--output", "--remote-name") || hasShort(p.args, "O") || hasShort(p.args, "o") && !slices.Contains(p.args, "/dev/null") {
			return false
		}
		p.Quotes = true
	case "source", ".", "kill", "pkill", "killall", "open":
	case "gofmt", "goimports", "gofumpt":
		if p.Kind = Look; has(p.args, "-w") {
			p.Kind = Opaque
		}
	case "go", "npm", "pnpm", "yarn", "pip", "pip3", "cargo", "docker", "kubectl", "mise", "brew":
		switch sub {
		case "list", "ls", "env", "doc", "show", "view", "info", "why", "tree", "metadata", "search", "outdated", "freeze",
			"version", "help", "ps", "images", "logs", "inspect", "describe", "tasks", "which", "where":
			if p.Kind = Look; sub != "version" || p.Name == "go" {
				return true
			}
		}
		return false
	default:
		return false
	}
	return true
}
