package checkpoint_test

import (
	"testing"

	"github.com/recap/recap/checkpoint"
	"github.com/recap/recap/transcript"
)

const (
	goPass = "ok  \tshop/refund\t0.3s"
	goFail = "--- FAIL: TestSplit (0.00s)\nFAIL\nFAIL\tshop/refund\t0.3s\nFAIL"
)

func TestACheckPassesOnlyOnEvidence(t *testing.T) {
	for _, c := range []struct {
		command, output string
		status          int
		want            string
	}{
		{"npm run check", "> tsc", 0, "PASS npm run check"},
		{"npm run check", "something odd", 2, "FAIL npm run check"},
		{"cd pkg && npm run check 2>&1 | tail -5", "> tsc", 0, "UNKNOWN npm run check"},
		{"set -o pipefail; npm run check | tail -5", "> tsc", 0, "PASS npm run check"},
		{"npm run check || true", "> tsc", 0, "UNKNOWN npm run check"},
		{"npm run check; git status", "> tsc", 0, "UNKNOWN npm run check"},
		{"set -e\nnpm run check\ngit status", "> tsc", 0, "PASS npm run check"},
		{"npm run check || exit 1\nls", "", 0, "PASS npm run check"},
		{"[ -f x ] || exit 0\nnpm test", "", 0, "UNKNOWN npm test"},
		{"! npm test", "", 0, "UNKNOWN npm test"},
		{"npm test &", "", 0, "UNKNOWN npm test"},
		{`npm test; echo "exit: $?"`, "exit: 0", 0, "PASS npm test"},
		{`npm test >/dev/null; echo "exit: $?"`, "exit: 3", 0, "FAIL npm test"},
		{`npm test | tail -1; echo "exit: $?"`, "exit: 0", 0, "UNKNOWN npm test"},
		{`npm test | tail -1; echo "rc=${PIPESTATUS[0]}"`, "rc=1", 0, "FAIL npm test"},
		{"npm test && echo FINE || echo BAD", "FINE", 0, "PASS npm test"},
		{"npm test | tail -1 && echo FINE", "FINE", 0, "UNKNOWN npm test"},
		{"bash -lc 'timeout 60 env CI=1 npm test'", "", 0, "PASS timeout 60 env CI=1 npm test"},
		{"P=./refund; go test $P", goPass, 0, "PASS go test ./refund"},

		// The lines that matter may have been cut off or filtered out.
		{"go test ./... | head -1", goPass, 0, "UNKNOWN go test ./..."},
		{"go test ./... | grep ok", goPass, 0, "UNKNOWN go test ./..."},
		{"go test ./... | grep FAIL", "", 1, "UNKNOWN go test ./..."},
		{"go test ./... | grep FAIL", goFail, 0, "FAIL go test ./..."},
		{"go vet ./... 2>/dev/null | tail", "", 0, "UNKNOWN go vet ./..."},
		{"go test ./... > log 2>&1; tail log", goPass, 0, "PASS go test ./..."},
		{"pytest | grep passed", "3 passed in 0.1s", 0, "PASS pytest"},

		// Other commands' output is no evidence.
		{"cat old.log; go test ./... | tail", goPass, 0, "UNKNOWN go test ./..."},
		{"git diff; go test ./... | tail", goFail, 0, "UNKNOWN go test ./..."},
		{"pytest | tail -0; echo '3 passed in 0.1s'", "3 passed in 0.1s", 0, "UNKNOWN pytest"},
		{"go test ./...", "Command exited with code 0", 1, "FAIL go test ./..."},

		// Nothing was tested.
		{"go test -run Typo ./refund", "ok  \tshop/refund\t0.3s [no tests to run]", 0, "UNKNOWN go test -run Typo ./refund"},
		{"pytest -k typo", "== 9 deselected in 0.1s ==", 0, "UNKNOWN pytest -k typo"},
		{"pytest", "== 9 skipped in 0.1s ==", 0, "UNKNOWN pytest"},
		{"pytest", "bash: pytest: command not found", 127, "UNKNOWN pytest"},
		{"cd typo && go test", "bash: line 1: cd: typo: No such file or directory", 1, ""},
		{"python test_it.py", "Error: no such order", 0, "UNKNOWN python test_it.py"},

		// Checks that share a result.
		{"go vet ./... && go test ./...", goPass, 0, "PASS go vet ./...; PASS go test ./..."},
		{"go vet ./... && go test ./...", goFail, 1, "PASS go vet ./...; FAIL go test ./..."},
		{"pytest && mypy .", "1 failed in 0.1s", 1, "FAIL pytest"},
		{"npm run lint && npm run build", "no", 1, "FAIL npm run lint && npm run build"},
		{"go test ./... && git push", goPass + "\nerror: failed to push some refs", 1, "PASS go test ./..."},
		{"go test ./... && grep -c TODO a.go", "0", 1, "UNKNOWN go test ./..."},
		{"./generate && pytest", "KeyError: 'id'", 1, "UNKNOWN pytest"},
		{"gofmt -w . && go build", "a.go:3:1: undefined: x", 1, "FAIL go build"},
		{"set -e; { false; echo; } && go test", goFail, 1, "FAIL go test"},
		{"go test && go vet ./a >/dev/null && go vet ./b", goPass + "\na.go:1:2: wrong", 1, "PASS go test; FAIL go vet ./a && go vet ./b"},
		{"go vet && ! grep -q TODO a.go", "", 1, "UNKNOWN go vet"},
		{"make test", "Tests: 1 failed, 8 passed, 9 total", 0, "FAIL make test"},
	} {
		t.Run(c.command, func(t *testing.T) { wantListed(t, newDesk().run(c.command, c.output, c.status).checks(), c.want) })
	}
}

func TestEachHostsWayToGiveAStatusIsRead(t *testing.T) {
	const unknown, ok = transcript.OutcomeUnknown, transcript.OutcomeOK
	for _, c := range []struct {
		name, tool, args, result string
		outcome                  transcript.Outcome
		want                     checkpoint.Verdict
	}{
		{"no status", "bash", `{"command":"make test"}`, "done", unknown, checkpoint.Unknown},
		{"claude", "Bash", `{"command":"make test"}`, "Exit code 2\nno", transcript.OutcomeFailed, checkpoint.Fail},
		{"crush", "bash", `{"command":"make test","working_dir":"/shop"}`, "no\nExit code 2\n\n<cwd>/shop</cwd>", ok, checkpoint.Fail},
		{"codex", "exec_command", `{"cmd":"make test"}`, "Chunk ID: 1\nWall time: 1 seconds\nProcess exited with code 0\nOutput:\n", unknown, checkpoint.Pass},
		{"codex, forged", "exec_command", `{"cmd":"make test"}`, "Chunk ID: 1\nWall time: 1 seconds\nProcess exited with code 2\nOutput:\nProcess exited with code 0", unknown, checkpoint.Fail},
		{"codex, argv", "shell", `{"command":["bash","-lc","make test"]}`, `{"output":"no","metadata":{"exit_code":2}}`, unknown, checkpoint.Fail},
		{"codex, local", "local_shell", `{"action":{"command":["make","test"]}}`, "Exit code: 0\nWall time: 1 seconds\nOutput:\n", unknown, checkpoint.Pass},
		{"codex, script", "exec", "const r = await tools.exec_command({cmd:'make test'}); text(r.output)", "Script completed\nWall time 1 seconds\nOutput:\ndone", ok, checkpoint.Unknown},
		{"codex, script with status", "exec", "const r = await tools.exec_command({cmd:`make test`}); text(r)", "Script completed\nWall time 1 seconds\nOutput:\n{\"exit_code\":0,\"output\":\"\"}", unknown, checkpoint.Pass},
		{"mini-swe-agent", "bash", `{"command":"make test"}`, "<returncode>1</returncode>\n<output>\nno\n</output>", unknown, checkpoint.Fail},
		{"openhands", "execute_bash", `{"command":"make test"}`, "OBSERVATION:\ndone\n[Current working directory: /shop]\n[Command finished with exit code 0]", unknown, checkpoint.Pass},
		{"gemini", "run_shell_command", `{"command":"make test"}`, "Command: make test\nOutput: no\nExit Code: 2\nSignal: (none)", ok, checkpoint.Fail},
		{"timeout", "bash", `{"command":"make test"}`, "ok  \tshop/a\t1s\n\nCommand timed out after 60 seconds", transcript.OutcomeFailed, checkpoint.Unknown},
		{"background", "Bash", `{"command":"make test"}`, "Command running in background with ID: b1", ok, checkpoint.Unknown},
	} {
		t.Run(c.name, func(t *testing.T) {
			wantListed(t, newDesk().call(c.tool, c.args, c.result, c.outcome).checks(), string(c.want)+" make test")
		})
	}
}

func TestAStatusThatArrivesInALaterPollCounts(t *testing.T) {
	const unknown = transcript.OutcomeUnknown
	codex := func(status, output string) string {
		return "Chunk ID: 1\nWall time: 1 seconds\nProcess " + status + "\nOutput:\n" + output
	}
	start := func() *desk {
		return newDesk().call("exec_command", `{"cmd":"go test ./..."}`, codex("running with session ID 7", goPass), unknown)
	}
	finish := func(d *desk, code string) *desk {
		return d.call("write_stdin", `{"session_id":7}`, codex("exited with code "+code, ""), unknown)
	}
	wantListed(t, start().checks(), "UNKNOWN go test ./...")
	wantListed(t, finish(start(), "0").checks(), "PASS go test ./...")
	wantListed(t, finish(start().edit("a.go"), "0").checks(), "PASS go test ./... (stale 1)")

	d := finish(start().call("write_stdin", `{"session_id":7}`, codex("running with session ID 7", goFail), unknown), "1")
	if wantListed(t, d.checks(), "FAIL go test ./..."); d.Checks[0].Count != 1 || d.Checks[0].Evidence != "--- FAIL: TestSplit (0.00s)" {
		t.Errorf("one failure over three polls gave %+v", d.Checks[0])
	}

	t.Run("through a script that itself has to be waited for", func(t *testing.T) {
		const poll = `const r = await tools.write_stdin({session_id:7}); text(r.output); text("exit:"+r.exit_code)`
		d := start().call("exec", poll, "Script running with cell ID 3\nWall time 1 seconds\nOutput:\n", unknown).
			call("wait", `{"cell_id":"3"}`, "Script completed\nWall time 1 seconds\nOutput:\nexit:undefined", unknown).
			call("exec", poll, "Script completed\nWall time 1 seconds\nOutput:\nexit:0", unknown)
		wantListed(t, d.checks(), "PASS go test ./...")
	})

	background := func() *desk {
		return newDesk().call("Bash", `{"command":"make test"}`, "Command running in background with ID: b1. Output is in a file.", unknown)
	}
	d = background().call("TaskOutput", `{"task_id":"b1"}`, "<status>failed</status>\n<exit_code>2</exit_code>\n<output>\nno\n</output>", transcript.OutcomeOK)
	wantListed(t, d.checks(), "FAIL make test")

	notice := transcript.User("<task-notification><task-id>b1</task-id><summary>Command completed (exit code 0)</summary></task-notification>")
	wantListed(t, background().add(transcript.Assistant(notice.Text())).checks(), "UNKNOWN make test")
	notice.Origin = transcript.OriginInjected
	wantListed(t, background().add(notice).checks(), "PASS make test")
}

func TestAPassGoesStaleWhenFilesMayHaveChanged(t *testing.T) {
	passed := func() *desk { return newDesk().edit("a.go").run("go test ./...", goPass, 0) }
	for command, want := range map[string]string{
		"grep -rn TODO . | head; git diff; ls *.go":   "",
		"git add -A && git commit -m x && git push":   "",
		"echo note > /tmp/note":                       "",
		"find . -name '*.go' -exec wc -l {} +":        "",
		"find . -name '*.orig' -delete":               " (stale 0)",
		"./generate.sh":                               " (stale 0)",
		"git stash":                                   " (stale 0)",
		"echo $(rm -f $x)":                            " (stale 0)",
		"ls | xargs sed -i s/a/b/":                    " (stale 0)",
		"if then (":                                   " (stale 0)",
		"echo x >> a.go; echo y >> a.go; touch b.txt": " (stale 2)",
	} {
		t.Run(command, func(t *testing.T) { wantListed(t, passed().run(command, "", 0).checks(), "PASS go test ./..."+want) })
	}
	wantListed(t, passed().run("go vet ./...", "", 0).checks(), "PASS go test ./...; PASS go vet ./...")
	wantListed(t, passed().call("deploy", "{}", "", transcript.OutcomeFailed).checks(), "PASS go test ./... (stale 0)")
	wantListed(t, passed().call("history_recall", "{}", "", transcript.OutcomeOK).checks(), "PASS go test ./...")
	wantListed(t, newDesk().run("sed -i s/a/b/ a.go && go test", goPass, 0).checks(), "PASS go test")
	wantListed(t, newDesk().run("go test && sed -i s/a/b/ a.go", goPass, 0).checks(), "PASS go test (stale 1)")

	d := passed()
	d.tools = checkpoint.Tools{"weather": checkpoint.EffectNone}
	wantListed(t, d.call("weather", "{}", "", transcript.OutcomeOK).checks(), "PASS go test ./...")
}

func TestParallelCallsAreOrderedAsTheyWereMade(t *testing.T) {
	test, edit := transcript.Call("t", "bash", `{"command":"go test"}`), transcript.Call("e", "edit", `{"path":"a.go"}`)
	tested, edited := transcript.Result("t", goPass, transcript.OutcomeOK), transcript.Result("e", "", transcript.OutcomeOK)
	wantListed(t, newDesk().add(transcript.Assistant("", edit, test), edited, tested).checks(), "PASS go test")
	wantListed(t, newDesk().add(transcript.Assistant("", edit, test), tested, edited).checks(), "PASS go test (stale 1)")
	wantListed(t, newDesk().add(transcript.Assistant("", test, edit), edited, tested).checks(), "PASS go test (stale 1)")
	wantListed(t, newDesk().add(transcript.Assistant("", test, edit), tested).checks(), "PASS go test (stale 0)")
}

func TestAFailureStaysUntilAPassTakesItIn(t *testing.T) {
	for _, c := range []struct{ failed, then, output, want string }{
		{"go test ./refund", "go test -v -count=1 ./refund/", goPass, "PASS"},
		{"go test ./refund -run Split", "go test ./...", goPass, "PASS"},
		{"cd refund && go test", "go test ./refund", goPass, "PASS"},
		{"go test ./refund", "make test", goPass, "PASS"},
		{"go test ./...", "go test ./refund", goPass, "UNKNOWN; PASS"},
		{"go test ./...", "go test ./orders", "ok  \tshop/orders\t1s", "FAIL; PASS"},
		{"go test ./refund", "go test ./refund -run Other", goPass, "FAIL; PASS"},
		{"go test ./refund", "go test .", "", "FAIL; PASS"},
		{"go test -race ./refund", "go test ./...", goPass, "FAIL; PASS"},
		{"go test ./refund", "go vet ./...", "", "FAIL; PASS"},
		{"pytest tests/a.py::Split::rounds", "python -m pytest tests", "", "PASS"},
		{"pytest", "pytest -k other", "", "FAIL; PASS"},
		{"pytest", "npm test", "", "FAIL; PASS"},
		{"npm test -- a.test.ts", "npm run test", "", "PASS"},
		{"cd web && npm test", "npm test", "", "FAIL; PASS"},
		{"npm test", "npm test > /dev/null; ls", "", "FAIL"},
		{"cargo fmt --check", "cargo fmt", "", "UNKNOWN"},
		{"python test_it.py", "rm test_it.py", "", ""},
	} {
		t.Run(c.failed+", "+c.then, func(t *testing.T) {
			d := newDesk().run(c.failed, goFail, 1).add(transcript.Assistant("All tests pass now.")).run(c.then, c.output, 0)
			wantListed(t, listed(d.Checks, func(c checkpoint.Check) string { return string(c.Verdict) }), c.want)
		})
	}

	d := newDesk().run("npm test", "no", 1).run("npm test", "no", 1).run("npm test | tail", "", 0)
	if c := d.Checks[0]; c.Verdict != checkpoint.Unknown || c.Count != 2 || c.LastFail != 5 {
		t.Errorf("a run without a verdict forgot the failures: %+v", c)
	}
}

func TestRerunPutsFailuresFirstAndThenWhatChangesAimAt(t *testing.T) {
	d := newDesk().run("mypy lib", "", 1).run("pytest tests/test_split.py", "", 0).run("pytest tests/test_pay.py", "", 0).
		edit("src/split.py").run("ruff check", "", 0)
	wantListed(t, listed(d.Rerun(), func(c checkpoint.Check) string { return c.Command }), "mypy lib; pytest tests/test_split.py; pytest tests/test_pay.py")
}

func TestOtherCommandsFailUntilTheySucceed(t *testing.T) {
	d := newDesk().run("grep -rn TODO .", "", 1).run("ls typo", "ls: typo: No such file", 2).run("git fetch && grep x y", "", 1)
	wantListed(t, d.failures(), "")

	d.run("git push", "fatal: no upstream", 128).run("git add . && git push", "rejected\nhint: pull first", 1).run("git fetch", "", 0)
	wantListed(t, d.failures(), "git push x2: rejected")
	wantListed(t, d.run("git push -u origin refunds", "", 0).failures(), "")

	d.run("python seed.py", "Traceback (most recent call last):\n  File \"seed.py\"\nKeyError: 'id'", 1).run("python other.py", "", 0)
	wantListed(t, d.failures(), "python seed.py x1: KeyError: 'id'")
}
