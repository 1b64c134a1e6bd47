package checkpoint_test

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/recap/recap/checkpoint"
	"github.com/recap/recap/transcript"
)

func TestTheLedgerShowsWhatIsDoneOfATask(t *testing.T) {
	d := newDesk().edit("a.go").edit("b.go").run("go test ./...", goPass, 0).add(transcript.Assistant("I also changed c.go."))
	wantListed(t, d.files(), "edited a.go; edited b.go")
	wantListed(t, d.checks(), "PASS go test ./...")
}

func TestEveryHostsWritesAreFollowed(t *testing.T) {
	const patch = "*** Begin Patch\n*** Add File: a.go\n+func New() {}\n*** Update File: b.go\n*** Move to: c.go\n@@ func Old() {\n-\tx\n+\ty\n*** Delete File: d.go\n*** End Patch\n"
	const patched = "new a.go [New]; edited c.go was b.go [Old]; deleted d.go"
	quoted := fmt.Sprintf("%q", patch)
	for _, c := range []struct{ tool, args, result, want string }{
		{"edit", `{"path":"a.go","edits":[{"oldText":"func A() {\n\tx\n}","newText":"func A() {\n\ty\n}"}]}`, "", "edited a.go [A]"},
		{"edit", `{"path":"a.go","edits":"{\"oldText\":\"\",\"newText\":\"type T struct{}\"}"}`, "", "edited a.go [T]"},
		{"Write", `{"file_path":"/shop/a.py","content":"class A:\n  def b(self): pass\n"}`, "File created successfully at: /shop/a.py", "new a.py [A]"},
		{"multiedit", `{"file_path":"../lib/a.rs","edits":[{"old_string":"fn a() {","new_string":"pub fn b() {"}]}`, "", "edited /lib/a.rs [b]"},
		{"NotebookEdit", `{"notebook_path":"a.ipynb"}`, "", "edited a.ipynb"},
		{"write_file", `{"filePath":"C:\\shop\\a.txt"}`, "", "edited C:/shop/a.txt"},
		{"str_replace_editor", `{"command":"create","path":"/shop/a.md","file_text":"x"}`, "OBSERVATION:\nFile created successfully at: /shop/a.md", "new a.md"},
		{"str_replace_editor", `{"command":"view","path":"/shop/a.md"}`, "OBSERVATION:\nx", ""},
		{"str_replace_editor", `{"command":"str_replace","path":"/shop/a.md"}`, "OBSERVATION:\nERROR:\nNo replacement was performed", ""},
		{"delete_file", `{"target_file":"a.md"}`, "", "deleted a.md"},
		{"delete_file", `{"path":""}`, "", ""},
		{"move_file", `{"source":"a.md","destination":"b.md"}`, "", "edited b.md was a.md"},
		{"apply_patch", patch, "Success.", patched},
		{"apply_patch", `{"input":` + quoted + `}`, `{"output":"Success.","metadata":{"exit_code":0}}`, patched},
		{"apply_patch", patch, "apply_patch verification failed: no such lines", ""},
		{"apply_patch", `{"operation":{"type":"update_file","path":"a.md","diff":"@@\n-a\n+b"}}`, "", "edited a.md"},
		{"shell", `{"command":["apply_patch",` + quoted + `]}`, "Success.", patched},
		{"exec_command", jsonObject("cmd", "apply_patch <<'EOF'\n"+patch+"EOF"), "Success.", patched},
		{"exec", "const p = " + quoted + ";\ntext(await tools.apply_patch(p));", "Script completed\nWall time 0 seconds\nOutput:\n{}", patched},
		{"exec", "await tools.apply_patch(`" + patch + "`)", "Script failed\nWall time 0 seconds\nOutput:\n", ""},
		{"exec", `text("tools.apply_patch(x)"); await tools.exec_command({cmd: "rm a", workdir: "/shop/lib"})`, "Script completed\nWall time 0 seconds\nOutput:\n", "deleted lib/a"},
	} {
		t.Run(c.tool, func(t *testing.T) {
			wantListed(t, newDesk().call(c.tool, c.args, c.result, transcript.OutcomeUnknown).files(), c.want)
		})
	}
}

func TestTheShellsWritesAreFollowed(t *testing.T) {
	for command, want := range map[string]string{
		"cat > a.go <<'EOF'\nfunc A() {}\nEOF":                      "edited a.go [A]",
		"cat <<EOF | tee -a a.go\nfunc A() {}\nEOF":                 "edited a.go [A]",
		"cd lib && echo x >> 'a b.txt' 2>/dev/null":                 "edited lib/a b.txt",
		"(cd lib; touch a); touch b":                                "edited lib/a; edited b",
		"sed -i '' -e 's/a/b/' -e 's/c/d/' a b":                     "edited a; edited b",
		"sed -i.bak s/a/b/ a; perl -pi -e 's/a/b/' b; sed s/i/j/ c": "edited a; edited b",
		"D=lib; for f in a b; do sed -Ei s/a/b/ \"$D/$f.go\"; done": "edited lib/a.go; edited lib/b.go",
		"touch src/{a,b}.ts":                                        "edited src/a.ts; edited src/b.ts",
		"touch a; mv a b; git mv b c":                               "edited c was a",
		"mv a b; mv b a":                                            "edited a",
		"mv a.go b.go lib; cp c.go old/":                            "edited lib/a.go was a.go; edited lib/b.go was b.go; edited old/c.go",
		"touch lib/a.go; mv lib pkg":                                "edited pkg/a.go was lib/a.go; edited pkg was lib",
		"touch lib/a.go lib/b.md; mv lib/*.go pkg/":                 "edited lib/b.md; edited pkg/a.go was lib/a.go; edited pkg/*.go was lib/*.go",
		"sed s/a/b/ a > a.tmp && mv a.tmp a":                        "edited a",
		"touch lib/a; rm -rf lib node_modules":                      "deleted lib/a; deleted lib",
		"touch lib/a; rm -r lib; mv old/* lib/":                     "edited lib/* was old/*",
		"touch a.log b.md; rm *.log; git rm c; git rm --cached d":   "edited b.md; deleted a.log; deleted c",
		"mv '' . a b":                      "edited b/a was a",
		"rm a; touch a":                    "edited a",
		"touch a.go; git checkout -- a.go": "restored a.go",
		"git -C lib apply <<E\n--- a/a.md\n+++ b/a.md\n@@\n-x\n+y\nE":          "edited lib/a.md",
		"cat >/tmp/p <<E\n--- /dev/null\n+++ b/n\nE\npatch -p1 </tmp/p":        "edited /tmp/p; new n",
		"python - <<E\np = Path('a.py')\np.write_text(open('b.py').read())\nE": "edited a.py",
		`node -e "fs.writeFileSync('a.json', x)"`:                              "edited a.json",
		"echo 'rm a' '>' b; grep '>' c; ls > /dev/null; rm \"$X\"":             "",
		"go test > test.log; npm start > /tmp/out 2>&1":                        "",
		"if [ -f a ]; then rm a; fi; f() { rm b; }":                            "",
	} {
		t.Run(command, func(t *testing.T) { wantListed(t, newDesk().run(command, "", 0).files(), want) })
	}
}

func TestOnlyTheWritesThatHappenedAreListed(t *testing.T) {
	for _, c := range []struct {
		command, output string
		status          int
		files, risks    string
	}{
		{"cat > a.py <<E\nE\npython a.py", "Traceback", 1, "edited a.py", ""},
		{"touch a && go test && touch b", goFail, 1, "edited a", ""},
		{"mv a b && touch c", "mv: cannot stat 'a': No such file or directory", 1, "", "b: the write failed: mv: cannot stat 'a': No such file or directory"},
		{"sed -i s/a/b/ one two; ls", "sed: can't read one: No such file", 0, "edited two", "one: the write failed: sed: can't read one: No such file"},
		{"echo x > lib/a; ls", "bash: lib/a: Permission denied", 0, "", "lib/a: the write failed: bash: lib/a: Permission denied"},
		{"./one && touch a && ./two", "", 1, "", "a: the command that writes it may not have run to its end"},
		{"rm gone", "rm: gone: No such file or directory", 1, "", ""},
		{"cd typo; touch a", "bash: cd: typo: No such file or directory", 0, "", "typo/a: the command that writes it may not have run to its end"},
	} {
		t.Run(c.command, func(t *testing.T) {
			d := newDesk().run(c.command, c.output, c.status)
			wantListed(t, d.files(), c.files)
			wantListed(t, d.risks(), c.risks)
		})
	}
}

func TestAFailedWriteIsARiskUntilTheFileIsSeen(t *testing.T) {
	d := newDesk().call("edit", `{"path":"a.go"}`, "Could not find the text in /shop/a.go.", transcript.OutcomeFailed).
		call("Edit", `{"file_path":"b.go"}`, "The user doesn't want to proceed with this tool use.", transcript.OutcomeFailed).
		add(transcript.Assistant("", transcript.Call("lost", "write", `{"path":"c.go","content":"packa`)), transcript.User("Stop."))
	wantListed(t, d.risks(), "a.go: the write failed: Could not find the text in a.go.; b.go: the user refused the write; c.go: the write was never answered")
	wantListed(t, d.files(), "")

	d.read("a.go").edit("b.go").run("sed -n 1,20p c.go", "text", 0)
	wantListed(t, d.risks(), "")
	wantListed(t, listed(d.Reads, func(r checkpoint.Read) string { return d.Rel(r.Path) }), "a.go; c.go")
}

func TestARenamedDeclarationReplacesItsOldName(t *testing.T) {
	d := newDesk().call("write", jsonObject("path", "a.go", "content", "func Old() {}\nfunc Kept() {}"), "", transcript.OutcomeOK).
		call("edit", jsonObject("path", "a.go", "oldText", "func Old() {}", "newText", "func New() {}"), "", transcript.OutcomeOK)
	wantListed(t, d.files(), "edited a.go [Kept New]")
}

func TestBranchAndCommitsComeFromGit(t *testing.T) {
	d := newDesk().edit("a.go").run("git switch -qc refunds", "", 0)
	wantListed(t, d.Branch, "refunds")

	d.run("git commit -am \"$(cat <<'EOF'\nAdd refunds\n\nWhy.\nEOF\n)\" && git push", "[refunds 1a2b3c4] Add refunds\n create mode 100644 a.go\nfatal: no remote", 128).
		run("git commit -qm Quiet", "", 0).
		run("git commit -m Refused", "nothing to commit", 1).
		run("git commit -m Hidden | tail -0", "", 0).
		run("cat log", "[main 9999999] Quoted", 0).
		run("cd /tmp/try && git commit -m Elsewhere", "[main 8888888] Elsewhere", 0)
	wantListed(t, d.commits(), "1a2b3c4 Add refunds; Quiet")
	wantListed(t, d.files()+" on "+d.Branch, "new a.go on refunds")

	wantListed(t, d.run("git commit --amend --no-edit", "[refunds 5d6e7f8] Quiet", 0).commits(), "1a2b3c4 Add refunds; 5d6e7f8 Quiet")
	wantListed(t, d.run("git reset --soft HEAD~1", "", 0).commits(), "1a2b3c4 Add refunds")
	wantListed(t, d.run("git checkout typo", "error: pathspec 'typo' did not match", 1).Branch, "refunds")
	wantListed(t, d.run("git checkout main", "Switched to branch 'main'", 0).Branch, "main")
	wantListed(t, d.run("git status -sb", "## next...origin/next [ahead 1]", 0).Branch, "next")
	wantListed(t, d.run("git branch --show-current", "fix/cents\n", 0).Branch, "fix/cents")
}

func TestTheUsersOwnCommandsCount(t *testing.T) {
	ran := transcript.Part{Kind: transcript.KindShell, Args: "rm a.go && make test", Outcome: transcript.OutcomeOK}
	d := newDesk().add(transcript.Message{Role: transcript.RoleUser, Origin: transcript.OriginInjected, Parts: []transcript.Part{ran}})
	wantListed(t, d.files()+"; "+d.checks(), "deleted a.go; PASS make test")
}

func TestCallsWithoutIdsArePairedInOrder(t *testing.T) {
	call := func(tool, args string) transcript.Part { return transcript.Call("", tool, args) }
	d := newDesk().add(transcript.Assistant("", call("grep", "{}"), call("edit", `{"path":"a"}`), call("edit", `{"path":"b"}`)),
		transcript.Result("", "", transcript.OutcomeOK), transcript.Result("", "no", transcript.OutcomeFailed), transcript.Result("", "", transcript.OutcomeOK))
	wantListed(t, d.files(), "edited b")
}

func TestClassify(t *testing.T) {
	read := func(file string, from, to int) checkpoint.Action {
		return checkpoint.Action{Effect: checkpoint.EffectRead, Reads: []string{file}, From: from, To: to}
	}
	shell := func(reads, writes []string) checkpoint.Action {
		return checkpoint.Action{Effect: checkpoint.EffectShell, Reads: reads, Writes: writes}
	}
	tools := checkpoint.Tools{"open": checkpoint.EffectRead, "grep": checkpoint.EffectUnknown}
	for _, c := range []struct {
		tool, args string
		want       checkpoint.Action
	}{
		{"read", `{"path":"a","offset":10,"limit":5}`, read("a", 10, 14)},
		{"view", `{"file_path":"a","offset":10,"limit":5}`, read("a", 11, 15)},
		{"str_replace_editor", `{"command":"view","path":"a","view_range":[3,-1]}`, read("a", 3, 0)},
		{"open", `{"file":"a"}`, read("a", 0, 0)},
		{"grep", `{}`, checkpoint.Action{}},
		{"TodoWrite", `{}`, checkpoint.Action{Effect: checkpoint.EffectNone}},
		{"Edit", `{"file_path":"/a"}`, checkpoint.Action{Effect: checkpoint.EffectWrite, Writes: []string{"/a"}}},
		{"bash", `{"command":"cd lib && cat a"}`, read("lib/a", 0, 0)},
		{"exec_command", `{"cmd":"nl -ba a | sed -n '5,9p'","workdir":"/shop"}`, read("/shop/a", 5, 9)},
		{"bash", `{"command":"head -n 30 a"}`, read("a", 0, 30)},
		{"bash", `{"command":"tail -5 a"}`, shell([]string{"a"}, nil)},
		{"bash", `{"command":"cat a | grep x"}`, shell([]string{"a"}, nil)},
		{"bash", `{"command":"cat a b"}`, shell([]string{"a", "b"}, nil)},
		{"bash", `{"command":"cat a > b; mv c d"}`, shell([]string{"a"}, []string{"b", "c", "d"})},
	} {
		got := tools.Classify(transcript.Call("1", c.tool, c.args))
		if got.Command = ""; !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s %s: got %+v, want %+v", c.tool, c.args, got, c.want)
		}
	}
}
