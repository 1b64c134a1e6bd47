package checkpoint_test

import (
	"strings"
	"testing"

	"github.com/recap/recap/checkpoint"
)

// Behind a pipe the status is always 0, so the output alone must decide.
func TestRunnersAreJudgedByTheirOutput(t *testing.T) {
	for _, c := range []struct{ command, pass, fail, evidence string }{
		{
			"go test ./...", "?   \tshop/cmd\t[no test files]\nok  \tshop/refund\t0.31s",
			"--- FAIL: TestSplit (0.00s)\n    split_test.go:12: got 333, want 334\nFAIL\nFAIL\tshop/refund\t0.3s\nFAIL", "TestSplit (0.00s): split_test.go:12: got 333",
		},
		{
			"go test -v ./refund", "=== RUN   TestFailedRefund\n    log.go:9: error: card declined\n--- PASS: TestFailedRefund (0.00s)\nPASS\nok  \tshop/refund\t(cached)",
			"=== RUN   TestSplit\n    split_test.go:12: got 333\n--- FAIL: TestSplit (0.00s)\nFAIL", "got 333",
		},
		{"go vet ./...", "", "# shop/refund\nrefund/split.go:9:2: unreachable code", "unreachable"},
		{"golangci-lint run", "0 issues.", "refund/a.go:3:1: unused (unused)\n1 issues:\n* unused: 1", "a.go:3:1"},
		{
			"cargo test", "test result: ok. 8 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.01s\n\nrunning 0 tests\n\ntest result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s",
			"test split::rounds ... FAILED\n\ntest result: FAILED. 7 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.01s", "split::rounds",
		},
		{
			"cargo nextest run", "     Summary [   0.021s] 14 tests run: 14 passed, 0 skipped",
			"        FAIL [   0.004s] shop split::rounds\n     Summary [   0.021s] 14 tests run: 13 passed, 1 failed, 0 skipped", "split::rounds",
		},
		{
			"cargo clippy", "warning: unused import\n --> src/a.rs:1:5\n    Finished `dev` profile [unoptimized + debuginfo] target(s) in 1.08s",
			"error[E0425]: cannot find value `x`\n --> src/a.rs:4:9\nerror: could not compile `shop`", "src/a.rs:4:9",
		},
		{
			"uv run pytest -q", "...s\n3 passed, 1 skipped, 2 warnings in 0.12s",
			"E       assert 333 == 334\nFAILED tests/test_split.py::test_rounds - assert 333 == 334\n========= 1 failed, 3 passed in 65.12s (0:01:05) =========", "test_rounds - assert 333",
		},
		{
			"python3 -m pytest", "\x1b[32m====== \x1b[1m4 passed\x1b[0m\x1b[32m in 0.02s ======\x1b[0m",
			"ERROR tests/test_split.py\n!!!! Interrupted: 1 error during collection !!!!\n==== 1 error in 0.10s ====", "test_split.py",
		},
		{
			"python manage.py test orders", "Ran 12 tests in 0.4s\n\nOK (skipped=1)\nDestroying test database for alias 'default'...",
			"FAIL: test_rounds (orders.tests.Split)\nTraceback (most recent call last):\n  File \"t.py\", line 3\nAssertionError: 333 != 334\nRan 12 tests in 0.4s\n\nFAILED (failures=1)", "333 != 334",
		},
		{"mypy src", "Success: no issues found in 14 source files", "src/a.py:3: error: Missing return\nFound 1 error in 1 file (checked 14 source files)", "Missing return"},
		{"pyright", "0 errors, 2 warnings, 0 informations", "  /shop/a.py:3:5 - error: \"x\" is not defined\n1 error, 0 warnings, 0 informations", "not defined"},
		{"ruff check .", "All checks passed!", "a.py:1:8: F401 `os` imported but unused\nFound 1 error.", "F401"},
		{"tox", "  py312: OK (3.1 seconds)\n  congratulations :) (3.2 seconds)", "  py312: FAIL code 1 (3.1 seconds)\n  evaluation failed :( (3.2 seconds)", "failed"},
		{
			"npx jest", "Test Suites: 2 passed, 2 total\nTests:       9 passed, 9 total\nSnapshots:   0 total\nTime:        1.2 s",
			"  ● split › rounds once\n\nTest Suites: 1 failed, 1 passed, 2 total\nTests:       1 failed, 8 passed, 9 total\nTime:        1.2 s", "rounds once",
		},
		{
			"pnpm vitest run", " ✓ a.test.ts > fails on 3 errors\n Test Files  1 passed (1)\n      Tests  8 passed (8)\n   Start at  10:02:11\n   Duration  310ms",
			" FAIL  a.test.ts > rounds once\nAssertionError: expected 333 to be 334\n Test Files  1 failed (1)\n      Tests  1 failed | 7 passed (8)", "expected 333",
		},
		{"npm test", "  12 passing (40ms)\n  1 pending", "  11 passing (40ms)\n  1 failing\n\n  1) split rounds once:\n     AssertionError: expected 333", "expected 333"},
		{"node --test", "ℹ tests 3\nℹ suites 0\nℹ pass 3\nℹ fail 0\nℹ cancelled 0\nℹ skipped 0\nℹ todo 0\nℹ duration_ms 51", "not ok 2 - rounds once\n# tests 3\n# pass 2\n# fail 1", "rounds once"},
		{"bun test", " 5 pass\n 0 fail\n 9 expect() calls\nRan 5 tests across 1 files. [12.00ms]", "(fail) split > rounds once\n 4 pass\n 1 fail", "rounds once"},
		{"deno test", "ok | 4 passed | 0 failed (12ms)", "FAILED | 3 passed | 1 failed (12ms)\n\nerror: Test failed", "1 failed"},
		{"npx playwright test", "  6 passed (4.1s)", "  1 failed\n    [chromium] › a.spec.ts:3:1 › pays\n  5 passed (4.1s)", "1 failed"},
		{"npx tsc --noEmit", "", "src/a.ts(3,7): error TS2322: Type 'string' is not assignable", "TS2322"},
		{"yarn eslint src", "", "/shop/src/a.js\n  3:7  error  'x' is unused  no-unused-vars\n\n✖ 1 problem (1 error, 0 warnings)", "'x' is unused"},
		{
			"./mvnw test", "[INFO] Tests run: 5, Failures: 0, Errors: 0, Skipped: 0\n[INFO] BUILD SUCCESS\n[INFO] Total time:  3.1 s",
			"[ERROR]   SplitTest.rounds:14 expected: <334> but was: <333>\n[ERROR] Tests run: 5, Failures: 1, Errors: 0, Skipped: 0\n[INFO] BUILD FAILURE", "expected: <334>",
		},
		{
			"./gradlew :app:testDebugUnitTest", "BUILD SUCCESSFUL in 4s\n5 actionable tasks: 2 executed, 3 up-to-date",
			"SplitTest > rounds() FAILED\n5 tests completed, 1 failed\nBUILD FAILED in 4s", "rounds()",
		},
		{"sbt test", "[info] Tests: succeeded 5, failed 0, canceled 0, ignored 0, pending 0\n[info] All tests passed.", "[info] Tests: succeeded 4, failed 1, canceled 0, ignored 0, pending 0", "failed 1"},
		{
			"dotnet test", "Passed!  - Failed:     0, Passed:     5, Skipped:     0, Total:     5, Duration: 9 ms - Shop.dll (net8.0)",
			"  Failed Shop.Split.Rounds [3 ms]\nFailed!  - Failed:     1, Passed:     4, Skipped:     0, Total:     5, Duration: 9 ms - Shop.dll", "Split.Rounds",
		},
		{"dotnet build", "Build succeeded.\n    0 Warning(s)\n    0 Error(s)", "A.cs(3,5): error CS1002: ; expected\nBuild FAILED.", "CS1002"},
		{"bundle exec rspec", "14 examples, 0 failures, 1 pending", "14 examples, 1 failure\n\nrspec ./spec/split_spec.rb:4 # rounds once", "rounds once"},
		{"bin/rails test", "5 runs, 9 assertions, 0 failures, 0 errors, 0 skips", "5 runs, 8 assertions, 0 failures, 1 errors, 0 skips", "1 errors"},
		{"rubocop", "9 files inspected, no offenses detected", "a.rb:1:1: C: Missing comment\n9 files inspected, 1 offense detected", "Missing comment"},
		{"vendor/bin/phpunit", "OK (5 tests, 9 assertions)", "FAILURES!\nTests: 5, Assertions: 9, Failures: 1.", "Failures: 1"},
		{"mix test", "2 doctests, 12 tests, 0 failures", "2 doctests, 12 tests, 1 failure", "1 failure"},
		{"swift test", "\t Executed 5 tests, with 0 failures (0 unexpected) in 0.003 (0.004) seconds", "\t Executed 5 tests, with 1 failure (0 unexpected) in 0.1 (0.1) seconds", "1 failure"},
		{"flutter test", "00:02 +12: All tests passed!", "00:02 +11 -1: Some tests failed.", "Some tests failed"},
		{"ctest", "100% tests passed, 0 tests failed out of 5\n\nTotal Test time (real) =   0.02 sec", "80% tests passed, 1 tests failed out of 5", "1 tests failed"},
		{"make test", "[  PASSED  ] 5 tests.", "[  PASSED  ] 4 tests.\n[  FAILED  ] Split.Rounds\nmake: *** [Makefile:9: test] Error 1", "Split.Rounds"},
		{"bazel test //...", "Executed 3 out of 3 tests: 3 tests pass.", "Executed 3 out of 3 tests: 2 tests pass and 1 fails locally.", "1 fails"},
		{"bats test", "1..2\nok 1 pays\nok 2 refunds", "1..2\nok 1 pays\nnot ok 2 refunds", "refunds"},
	} {
		t.Run(c.command, func(t *testing.T) {
			line := "cd pkg && " + c.command + " 2>&1 | tail -20"
			wantListed(t, newDesk().run(line, c.pass, 0).checks(), "PASS "+c.command)

			d := newDesk().run(line, c.fail, 0)
			if wantListed(t, d.checks(), "FAIL "+c.command); len(d.Checks) == 1 && !strings.Contains(d.Checks[0].Evidence, c.evidence) {
				t.Errorf("the evidence %q lacks %q", d.Checks[0].Evidence, c.evidence)
			}
			if d := newDesk().run(line, "Killed", 0); len(d.Checks) != 1 || d.Checks[0].Verdict != checkpoint.Unknown || d.Checks[0].Dir != "/shop/pkg" {
				t.Errorf("output that says nothing gave %+v", d.Checks)
			}
		})
	}
}

func TestWhatOnlyResemblesACheckLeavesNoReceipt(t *testing.T) {
	for _, command := range []string{
		"echo go test", "grep -rn 'npm test' .", "pytest --version", "pytest --collect-only", "npm ci", "npm install jest", "npm run test:watch",
		"npm run lint:fix", "eslint --fix .", "jest -u", "cargo fmt", "make clean", "make -n test", "test -f a", "cat test_a.py", "go test --help",
		"pip install pytest", "python fix_tests.py", "docker build .", "git commit -m 'go test'", "cat > t.sh <<EOF\ngo test\nEOF",
	} {
		wantListed(t, newDesk().run(command, "1 passed in 0.1s", 0).checks(), "")
	}
}
