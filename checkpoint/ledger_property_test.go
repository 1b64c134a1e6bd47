package checkpoint_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/recap/recap/checkpoint"
	"github.com/recap/recap/transcript"
)

// commandLines draws command lines from simple commands, numbered through %d.
func commandLines(simple ...string) *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string {
		line := rapid.SampledFrom([]string{"", "", "set -e; ", "set -o pipefail; "}).Draw(t, "options")
		for i := range rapid.IntRange(1, 4).Draw(t, "length") {
			if i > 0 {
				line += rapid.SampledFrom([]string{" && ", " && ", "; ", " || "}).Draw(t, "joint")
			}
			command := strings.ReplaceAll(rapid.SampledFrom(simple).Draw(t, "command"), "%d", fmt.Sprint(i))
			line += fmt.Sprintf(rapid.SampledFrom([]string{
				"%s", "%s", "%s", "%s 2>&1 | tail -3", "%s | head -1", "%s | grep ok", "%s >/dev/null", "(%s)", "! %s", "{ %s; echo rc=$?; }",
				"if %s; then echo fine; fi", "{ %s || exit 1; }", "( %s && echo fine )",
			}).Draw(t, "form"), command)
		}
		return line
	})
}

// Real bash runs each command line, with a go that notes what became of it.
func TestReceiptsAndFilesAgreeWithARealShell(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip("bash is not installed")
	}
	const prelude = `go() {
		case $2 in
		./good*) : > $2.PASS; if [ $1 = test ]; then printf 'ok  \t%s\t0.1s\n' $2; fi ;;
		./bad*) : > $2.FAIL; if [ $1 = test ]; then printf 'ok  \tother\t0.1s\n--- FAIL: TestA\nFAIL\t%s\t0.1s\nFAIL\n' $2; else echo 'a.go:1:2: wrong' >&2; fi; return 1 ;;
		esac
	}
	`
	lines := commandLines("go test ./good%d", "go test ./bad%d", "go vet ./good%d", "go vet ./bad%d", "touch made%d", "touch lost/made%d", "grep -q x /dev/null", "true")
	root := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		dir, err := os.MkdirTemp(root, "")
		if err != nil {
			t.Fatal(err)
		}
		line := lines.Draw(t, "line")
		cmd := exec.CommandContext(t.Context(), bash, "-c", prelude+line)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "LC_ALL=C")
		output, err := cmd.CombinedOutput()
		if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
			t.Fatal(err)
		}
		exists := func(name string) bool { _, err := os.Stat(filepath.Join(dir, name)); return err == nil }

		d := newDesk().run(line, string(output), cmd.ProcessState.ExitCode())
		for _, c := range d.Checks {
			holds := c.Verdict == checkpoint.Unknown
			for word := range strings.FieldsSeq(c.Command) {
				holds = holds || exists(word+"."+string(c.Verdict))
			}
			if !holds {
				t.Fatalf("%s: %s is false; the output was %q", line, d.checks(), output)
			}
		}
		for _, f := range d.Files {
			if !exists(d.Rel(f.Path)) {
				t.Fatalf("%s: %s is false; the output was %q", line, d.files(), output)
			}
		}
	})
}

const plantedSecret = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"

// toolTraffic draws calls and results that need not match up.
func toolTraffic() *rapid.Generator[transcript.Message] {
	lines := commandLines("go test ./p%d", "TOKEN="+plantedSecret+" make test", "mv f%d f0", "rm -r f%d", "echo 'func "+plantedSecret+"() {' > f%d.go",
		"git commit -m "+plantedSecret, "git switch -c "+plantedSecret, "cd "+plantedSecret, "cd $X", "./run "+plantedSecret, "cat f%d", "git reset --hard HEAD~1", "touch '\xff'")
	outputs := rapid.SampledFrom([]string{
		"", goPass, goFail, "error: bad key " + plantedSecret, "\xff", "[main 1a2b3c4] " + plantedSecret, "mv: f1: " + plantedSecret, "FAIL\t" + plantedSecret,
		"Chunk ID: 1\nWall time: 1\nProcess running with session ID 7\nOutput:\nerror: " + plantedSecret, "Chunk ID: 1\nWall time: 1\nProcess exited with code 0\nOutput:\n",
	})
	return rapid.Custom(func(t *rapid.T) transcript.Message {
		id := rapid.SampledFrom([]string{"a", "b", ""}).Draw(t, "id")
		switch rapid.IntRange(0, 5).Draw(t, "kind") {
		case 0:
			return transcript.Assistant("", transcript.Call(id, "bash", lines.Draw(t, "line")))
		case 1:
			file := rapid.SampledFrom([]string{"f1", "f1.go", plantedSecret}).Draw(t, "file")
			return transcript.Assistant("", transcript.Call(id, "edit", jsonObject("path", file, "oldText", "func A() {", "newText", rapid.SampledFrom([]string{"", "func A(b) {"}).Draw(t, "text"))))
		case 2:
			return transcript.Assistant("", transcript.Call(id, "write_stdin", `{"session_id":7}`))
		}
		return transcript.Result(id, outputs.Draw(t, "output"), rapid.SampledFrom([]transcript.Outcome{"", "ok", "failed"}).Draw(t, "outcome"))
	})
}

func throughJSON[T any](t rapid.TB, value T) (copied T, encoded string) {
	t.Helper()
	data, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(data, &copied)
	}
	if err != nil {
		t.Fatal(err)
	}
	return copied, string(data)
}

func TestTheLedgerCanBeStoredOrClonedAtAnyPointAndHoldsNoSecret(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var whole, stored checkpoint.State
		for i, m := range rapid.SliceOfN(toolTraffic(), 10, 60).Draw(t, "messages") {
			m.ID = transcript.ID(i + 1)
			clone := whole.Clone()
			_, before := throughJSON(t, clone)
			whole.Fold(nil, m)
			if _, after := throughJSON(t, clone); after != before {
				t.Fatalf("folding changed a clone:\n%s\n%s", before, after)
			}
			stored.Fold(nil, m)
			var encoded string
			if stored, encoded = throughJSON(t, stored); !reflect.DeepEqual(stored.Ledger, whole.Ledger) {
				t.Fatalf("stored: %#v\n whole: %#v", stored.Ledger, whole.Ledger)
			}
			if strings.Contains(encoded, plantedSecret[:20]) {
				t.Fatalf("the secret is in %s", encoded)
			}
		}
	})
}

func TestTheLedgerStopsGrowing(t *testing.T) {
	d := newDesk()
	grow := func(rounds int) int {
		for range rounds {
			n := fmt.Sprint(1e6 + len(d.messages))
			d.edit("e"+n).read("r"+n).run("go test ./"+n, goFail, 1).run("./tool"+n+"x", "no", 1).run("git commit -qm "+n, "", 0).
				call("edit", jsonObject("path", "f"+n), "no", transcript.OutcomeFailed).
				call("bash", jsonObject("command", "make test A="+n), "Command running in background with ID: "+n, "").
				add(transcript.Assistant("", transcript.Call(n, "write", jsonObject("path", "u"+n))))
		}
		_, encoded := throughJSON(t, d.Ledger)
		return len(encoded)
	}
	if first, second := grow(450), grow(450); second > first+first/20 || second > 100_000 {
		t.Errorf("the ledger went from %d to %d bytes", first, second)
	}
}

func FuzzLedger(f *testing.F) {
	f.Add("bash", `{"command":"cd a && go test ./... 2>&1 | tail -5; mv a/* b; git commit -m x"}`, goFail)
	f.Add("bash", "for f in a b; do cat > $f <<E\nx\nE\ndone; bash -ec 'rm -r a || exit 1'", "rm: a: no")
	f.Add("apply_patch", "*** Begin Patch\n*** Update File: a.go\n*** Move to: b.go\n@@ func A() {\n+x", "Success")
	f.Add("exec", "const c = 'pytest'; await tools.exec_command({cmd: c}); tools.write_stdin({session_id: 1})", "Script completed\nWall time 1\nOutput:\nSESSION_ID=1")
	f.Add("edit", `{"path":"a.ts","edits":[{"oldText":"class A {\n b() {\n","newText":"class A {\n c() {\n"}]}`, "<returncode>0</returncode>")
	f.Fuzz(func(t *testing.T, tool, args, result string) {
		d := newDesk().edit("a/b.go").run("go test ./...", goFail, 1).call(tool, args, result, "").call(tool, args, result, transcript.OutcomeFailed)
		checkpoint.Tools(nil).Classify(transcript.Call("", tool, args))
		if stored, _ := throughJSON(t, d.Ledger); !reflect.DeepEqual(stored, d.Ledger) {
			t.Errorf("stored: %#v\n whole: %#v", stored, d.Ledger)
		}
	})
}
