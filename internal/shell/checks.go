package shell

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/recap/recap/internal/change"
)

// check describes the programs that test, build or lint.
func (p *program) check() bool {
	if has(p.args, "--watch", "--watchAll", "--collect-only", "--co", "--list", "-list", "--listTests", "--dry-run", "--init",
		"--fix", "--write", "--update", "-update", "--updateSnapshot", "--snapshot-update", "--autocorrect", "--apply") {
		return false
	}
	switch p.Name {
	case "jest", "vitest":
		args := p.args
		if first(args) == "run" {
			args = args[1:]
		}
		return !has(args, "-u", "watch") && p.verify(Tests, p.Name, args)
	case "pytest", "py.test":
		return p.verify(Tests, "pytest", p.args)
	case "unittest", "nose2", "nosetests", "mocha", "ava", "jasmine", "rspec", "phpunit", "pest", "bats", "ctest", "gotestsum",
		"ginkgo", "prove", "busted":
		return p.verify(Tests, p.Name, p.args)
	case "tox", "nox":
		return p.verify(Both, p.Name, p.args)
	case "tsc", "tsgo", "vue-tsc", "staticcheck", "flake8", "pyflakes", "eslint", "shellcheck", "actionlint", "py_compile":
		p.Scope.Quiet = true
		return p.verify(Static, p.Name, p.args)
	case "mypy", "pyright", "basedpyright", "pylint", "oxlint", "stylelint", "svelte-check", "rubocop", "phpstan", "psalm",
		"swiftlint", "ktlint", "hadolint", "yamllint", "markdownlint", "govulncheck", "clang-tidy", "luacheck", "tflint", "ninja":
		return !has(p.args, "-a", "-A") && p.verify(Static, p.Name, p.args)
	case "black", "isort", "prettier", "rustfmt", "clang-format":
		p.Scope.Layout = true
		return has(p.args, "--check", "--check-only") && p.verify(Static, p.Name, p.args)
	case "npm", "pnpm", "yarn", "bun", "composer", "deno":
		return p.packageScript()
	case "make", "gmake", "just", "task", "mise", "rake", "mage", "turbo", "nx", "gradle", "gradlew", "mvn", "mvnw", "sbt", "lein", "poe":
		return p.tasks()
	case "cmake":
		return has(p.args, "--build") && p.verify(Static, "cmake --build", p.args)
	case "xcodebuild":
		return p.verify(Both, p.Name, p.args)
	case "node", "tsx":
		if has(p.args, "--test") {
			return p.verify(Tests, "node --test", slices.DeleteFunc(slices.Clone(p.args), func(arg string) bool { return arg == "--test" }))
		}
	}
	return p.subcommand() || p.testScript()
}

// subcommand describes toolchains, such as go and cargo.
func (p *program) subcommand() bool {
	args := p.args
	if strings.HasPrefix(first(args), "+") { // cargo +nightly
		args = args[1:]
	}
	if p.Name == "go" && first(args) == "-C" && len(args) > 2 {
		p.Dir, args = change.Join(p.Dir, args[1]), args[2:]
	}
	if len(args) == 0 {
		return false
	}
	tool, rest := p.Name+" "+args[0], args[1:]
	switch tool {
	case "go vet", "go build":
		p.Scope.Quiet = true
		return p.verify(Static, tool, rest)
	case "cargo nextest":
		return first(rest) == "run" && p.verify(Tests, "cargo test", rest[1:])
	case "cargo fmt", "ruff format", "mix format", "dotnet format", "terraform fmt":
		p.Scope.Layout, p.Scope.Quiet = true, tool != "ruff format"
		return has(rest, "--check", "-check", "--check-formatted", "--verify-no-changes") && p.verify(Static, tool, rest)
	case "go mod":
		return first(rest) == "verify" && p.verify(Static, "go mod verify", nil)
	case "golangci-lint run", "ruff check", "ty check", "biome check", "biome lint", "biome ci", "buf lint", "helm lint",
		"terraform validate", "mix credo", "mix dialyzer", "cargo clippy", "cargo check", "astro check", "next lint":
		return p.verify(Static, tool, rest)
	case "pre-commit run", "R CMD", "nix flake":
		return (p.Name == "pre-commit" || first(rest) == "check") && p.verify(Both, tool, rest)
	case "cypress run":
		return p.verify(Tests, tool, rest)
	}
	switch p.Name {
	case "go", "cargo", "dotnet", "swift", "mix", "dart", "flutter", "zig", "bazel", "bazelisk", "cabal", "stack", "dune", "gleam",
		"rails", "playwright", "ng", "next", "vite", "meson", "forge", "rebar3", "crystal", "django", "django-admin", "artisan":
		switch args[0] {
		case "test", "runtest", "eunit", "spec":
			return p.verify(Tests, tool, rest)
		case "build", "compile", "analyze":
			if slices.Contains(rest, "test") { // zig build test
				return p.verify(Both, tool, rest)
			}
			return p.verify(Static, tool, rest)
		}
	}
	return false
}

// packageScript describes running a script of package.json or the like.
func (p *program) packageScript() bool {
	rest := skipFlags(p.args, "--prefix", "-C", "--dir", "--cwd", "--filter", "-F", "-w", "--workspace")
	if first(rest) == "workspace" && len(rest) > 2 {
		rest = rest[2:]
	}
	flags := slices.Clone(p.args[:len(p.args)-len(rest)])
	explicit := first(rest) == "run" || first(rest) == "run-script" || first(rest) == "task"
	if explicit {
		script := skipFlags(rest[1:], "--filter", "-w", "--workspace")
		flags, rest = append(flags, rest[1:len(rest)-len(script)]...), script
	}
	name := first(rest)
	switch {
	case name == "", !explicit && name == "ci":
		return false
	case name == "t":
		name = "test"
	case !explicit && (p.Name == "pnpm" || p.Name == "yarn"): // they also start programs
		tool := program{Step: &Step{Name: name, Dir: p.Dir}, args: rest[1:]}
		if name != "pnpm" && name != "yarn" && tool.check() {
			p.Kind, p.Scope, p.Verb = Verify, tool.Scope, name
			return true
		}
	}
	aim := aimOf(name)
	if aim == "" || path.Ext(name) != "" {
		return p.testScript()
	}
	p.Dir, p.Verb = change.Join(p.Dir, value(p.args, "--prefix", "-C", "--dir", "--cwd")), name
	p.verify(aim, p.Name+" "+name, append(flags, rest[1:]...))
	p.Scope.Task = true
	return true
}

// tasks describes a task runner, which is a check if a task's name says so.
func (p *program) tasks() bool {
	names := operands(p.args, "-C", "-f", "-j", "-pl", "-p", "-x", "--tests", "--filter", "-d", "--dir")
	if first(names) == "run" || first(names) == "r" {
		names = names[1:]
	}
	var aim Aim
	var tasks []string
	for _, name := range names {
		a := aimOf(name)
		// These end a run of tests as they end a build.
		if maven := strings.HasPrefix(p.Name, "mvn"); maven && (name == "install" || name == "package") ||
			a == Tests && (maven || strings.HasPrefix(p.Name, "gradle")) {
			a = Both
		}
		switch {
		case a != "" && !strings.ContainsAny(name, "/=."):
			if tasks = append(tasks, name); aim != "" && aim != a {
				a = Both
			}
			aim = a
		case len(tasks) == 0 && name != "clean" && !strings.Contains(name, "="):
			return false
		}
	}
	if len(names) == 0 && strings.HasSuffix(p.Name, "make") {
		aim = Static
	}
	if aim == "" || has(p.args, "-n") {
		return false
	}
	args := slices.DeleteFunc(slices.Clone(p.args), func(arg string) bool {
		return arg == "run" || arg == "clean" || slices.Contains(tasks, arg)
	})
	p.Dir, p.Verb = change.Join(p.Dir, value(p.args, "-C")), first(tasks)
	p.verify(aim, strings.Join(append([]string{strings.TrimSuffix(p.Name, "w")}, tasks...), " "), args)
	p.Scope.Task = true
	return true
}

// testScript describes running a file whose name says that it is a check, as
// in ./run_tests.sh, python test_api.py and python manage.py test.
func (p *program) testScript() bool {
	file, args := p.path, p.args
	switch {
	case isPython(p.Name):
		args = skipPythonFlags(args)
		file, args = first(args), args[min(1, len(args)):]
	case isShell(p.Name), slices.Contains([]string{"node", "tsx", "bun", "ruby", "php"}, p.Name):
		file, args = first(args), args[min(1, len(args)):]
	case !strings.Contains(file, "/"):
		return false
	}
	name := path.Base(file)
	if (name == "manage.py" || name == "setup.py" || name == "artisan") && first(args) == "test" {
		return p.verify(Tests, name+" test", args[1:])
	}
	// A script named check_x.py or build.js is as likely to be a probe or a generator.
	stem := strings.TrimSuffix(name, path.Ext(name))
	aim := aimOf(stem)
	if strings.HasPrefix(stem, "test_") {
		aim = Tests
	}
	if isFlag(file) || aim == "" || aim != Tests && stem != "lint" && stem != "check" && stem != "ci" {
		return false
	}
	p.Verb = name
	p.verify(aim, name, args)
	p.Scope.Task, p.Scope.Script = true, true
	return true
}

// aimOf tells from the name of a task what it checks, if anything.
func aimOf(name string) (aim Aim) {
	changes := false
	for _, word := range nameWords(name) {
		switch word {
		case "debug": // a variant of a build, or else a probe
			changes = changes || aim == ""
		case "test", "tests", "runtests", "unittest", "spec", "specs", "e2e", "pytest", "jest", "vitest", "bats", "coverage":
			aim = Tests
		case "lint", "vet", "typecheck", "tsc", "clippy", "mypy", "build", "compile", "assemble":
			if aim == "" {
				aim = Static
			}
		case "check", "checks", "ci", "verify", "validate":
			if changes = false; aim == "" {
				aim = Both
			}
		case "fmt", "format":
			changes = aim != Both
		case "fix", "watch", "update", "write", "dev", "generate", "gen", "clean", "setup", "install", "create", "add":
			return ""
		}
	}
	if changes {
		return ""
	}
	return aim
}

// nameWords splits a name such as test:unit or testDebugUnitTest.
func nameWords(name string) []string {
	var b strings.Builder
	lower := false
	for _, r := range name {
		if lower && unicode.IsUpper(r) {
			b.WriteByte(' ')
		}
		lower = unicode.IsLower(r)
		b.WriteRune(unicode.ToLower(r))
	}
	return strings.FieldsFunc(b.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
