package shell

import (
	"path"
	"slices"
	"strings"
)

// operands returns the arguments that are neither flags nor the values of the
// given flags.
func operands(args []string, valued ...string) []string {
	var out []string
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			return append(out, args[i+1:]...)
		case slices.Contains(valued, arg):
			i++
		case !isFlag(arg):
			out = append(out, arg)
		}
	}
	return out
}

// skipFlags returns args from its first operand on.
func skipFlags(args []string, valued ...string) []string {
	for len(args) > 0 && isFlag(args[0]) {
		if slices.Contains(valued, args[0]) && len(args) > 1 {
			args = args[1:]
		}
		args = args[1:]
	}
	return args
}

func isFlag(arg string) bool { return len(arg) > 1 && arg[0] == '-' }

// has reports whether one of the flags is given, alone or with "=value".
func has(args []string, flags ...string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return slices.Contains(flags, name)
	})
}

// hasShort reports whether a letter is among the one-letter flags, as in -rf.
func hasShort(args []string, letter string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		letters, _, _ := strings.Cut(arg, ".") // as in -i.bak
		return isFlag(arg) && arg[1] != '-' && len(letters) <= 6 && strings.Contains(letters, letter)
	})
}

// value returns the value of the first of the flags that is given.
func value(args []string, flags ...string) string {
	for i, arg := range args {
		if name, v, joined := strings.Cut(arg, "="); slices.Contains(flags, name) {
			if joined {
				return v
			}
			return first(args[i+1:])
		}
	}
	return ""
}

func first(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}

// unwrap removes the programs that only start another. It reports whether the
// other gets more arguments than those shown.
func unwrap(args []string) (_ []string, indirect bool) {
	for len(args) > 0 {
		name, rest := path.Base(args[0]), args[1:]
		switch sub := first(rest); {
		case name == "env" || name == "sudo" || name == "cross-env":
			rest = skipFlags(rest, "-u", "-g")
			for len(rest) > 0 && strings.Contains(rest[0], "=") {
				rest = rest[1:]
			}
		case name == "command" && !isFlag(sub), name == "time", name == "exec", name == "nohup", name == "nice",
			name == "stdbuf", name == "xvfb-run", name == "npx", name == "bunx", name == "pnpx", name == "uvx":
			rest = skipFlags(rest, "-n", "--package", "--from", "--with")
		case name == "timeout" || name == "gtimeout":
			rest = skipFlags(rest, "-s", "-k")
			rest = rest[min(1, len(rest)):]
		case name == "xargs":
			rest, indirect = skipFlags(rest, "-I", "-n", "-P", "-L", "-d"), true
		case isPython(name) && strings.HasPrefix(first(skipPythonFlags(rest)), "-m"):
			rest = skipPythonFlags(rest)[1:]
		case name == "coverage" && sub == "run" && slices.Contains(rest, "-m"):
			rest = rest[slices.Index(rest, "-m")+1:]
		case launches(name, sub):
			if i := slices.Index(rest, "--"); i >= 0 && (name == "mise" || i == 1) {
				rest = rest[i+1:]
			} else {
				rest = skipFlags(rest[1:], "--with", "--python", "--extra", "--group", "--project", "-n", "-p")
			}
		default:
			return args, indirect
		}
		args = rest
	}
	return nil, indirect
}

func skipPythonFlags(args []string) []string {
	for len(args) > 0 && isFlag(args[0]) && args[0] != "-m" && args[0] != "-c" {
		if (args[0] == "-W" || args[0] == "-X") && len(args) > 1 {
			args = args[1:]
		}
		args = args[1:]
	}
	return args
}

func launches(name, sub string) bool {
	switch name {
	case "uv", "poetry", "pipenv", "pdm", "hatch", "rye", "conda", "pipx":
		return sub == "run"
	case "bundle", "npm", "pnpm", "yarn", "mise", "bun":
		return sub == "exec" || sub == "dlx" || sub == "x"
	}
	return false
}

func isPython(name string) bool {
	return strings.TrimRight(name, "0123456789.") == "python" || name == "py"
}

func isShell(name string) bool {
	return name == "bash" || name == "sh" || name == "zsh" || name == "dash"
}

// nested returns the script that a command hands to another shell.
func nested(name string, args []string, stdin string) (string, bool) {
	if !isShell(name) {
		return "", false
	}
	rest := skipFlags(args, "-o")
	flags := args[:len(args)-len(rest)]
	script := stdin
	if hasShort(flags, "c") {
		script = first(rest)
	} else if len(rest) > 0 {
		return "", false
	}
	if hasShort(flags, "e") {
		script = "set -e\n" + script
	}
	if slices.Contains(flags, "pipefail") {
		script = "set -o pipefail\n" + script
	}
	return strings.ReplaceAll(script, unknown, "${_}"), script != ""
}

// Join returns the command line that runs a program with the given arguments.
func Join(argv []string) string {
	if len(argv) == 3 && isShell(path.Base(argv[0])) && (argv[1] == "-c" || argv[1] == "-lc") {
		return argv[2]
	}
	words := slices.Clone(argv)
	for i, word := range words {
		if word == "" || strings.ContainsAny(word, " \t\r\n\"'`$&|;<>()\\*?#~{}!") {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
