package sessionfile_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"github.com/recap/recap/internal/realsessions"
	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/internal/outline"
	"github.com/recap/recap/transcript/sessionfile"
)

var samples = []string{"pi.jsonl", "claude.jsonl", "codex.jsonl", "openai.json"}

func load(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func read(t testing.TB, data []byte) *transcript.File {
	t.Helper()
	f, err := sessionfile.Read(data)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func equal(t *testing.T, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func exported(f *transcript.File) []byte { return append(bytes.Join(f.Records, []byte("\n")), '\n') }

func TestClaudeSession(t *testing.T) {
	f := read(t, load(t, "claude.jsonl"))
	equal(t, "header", []string{f.Format, f.ID, f.Dir}, []string{"claude", "5f0c-refunds", "/home/dev/shop"})
	outline.Check(t, f.Active(), `
		user: «Add partial refunds. 金额必须精确到分。»
		assistant: reasoning «Read first.»
		assistant: call c1 Read «{"file_path":"refund.go"}»
		assistant: call c2 Bash «{"command":"go test ./..."}»
		tool: result c1 Read ok «package refund»
		tool: result c2 Bash failed «Exit code 1⏎--- FAIL: TestRefund»
		assistant: call c3 Bash «{"command":"git switch -c refunds"}»
		tool: result c3 Bash ok «Switched»
		assistant: call c4 Edit «{"file_path":"api/gen/api.go","old_string":"a","new_string":"b"}»
		tool: result c4 Edit failed «The user doesn't want to proceed with this tool use. The tool use was rejected. To tell you how to proceed, the user said:⏎never touch api/gen»
		user: «never touch api/gen»
		assistant: call c5 AskUserQuestion «{"questions":[{"question":"Round how?"}]}»
		tool: result c5 AskUserQuestion ok «User has answered your questions: "Round how?"="half up"»
		user: «half up»
		user: «and add a test»
		assistant: «Refunds now round half up.»
		injected: shell «git status -s» « M refund.go»
		summary: «This session is being continued: refunds round half up.»
		user: image «image/png», «Why this?»`)
	ms := f.Messages
	equal(t, "alias and time", []any{ms[0].Alias, ms[0].Time}, []any{"u1", time.Date(2026, 3, 2, 9, 0, 1, 0, time.UTC)})
	equal(t, "signature and model", []string{ms[1].Parts[0].Opaque, ms[1].Model}, []string{"c2lnbmVk", "claude-opus-4-5"})
	equal(t, "usage", ms[1].Usage, transcript.Usage{Input: 10, Output: 40, CacheRead: 3000, CacheWrite: 200})
	equal(t, "usage of the reply's second piece", ms[2].Usage, transcript.Usage{})
	equal(t, "branches", []string{ms[0].Branch, ms[1].Branch, ms[8].Branch, ms[9].Branch}, []string{"main", "", "refunds", ""})
}

func TestCodexSession(t *testing.T) {
	f := read(t, load(t, "codex.jsonl"))
	equal(t, "header", []string{f.Format, f.ID, f.Dir}, []string{"codex", "019d-refunds", "/home/dev/shop"})
	outline.Check(t, f.Active(), `
		system: «The sandbox is read-write.»
		injected: «# AGENTS.md instructions for /home/dev/shop», «<environment_context>zsh</environment_context>»
		user: «# Task⏎Add partial refunds, café-style.»
		assistant: reasoning «Test first.»
		assistant: call c1 exec_command «{"cmd":"go test ./..."}»
		tool: result c1 exec_command failed «Wall time: 1 seconds⏎Process exited with code 1⏎Output:⏎FAIL»
		assistant: call c2 apply_patch «*** Begin Patch⏎*** Update File: refund.go⏎*** End Patch»
		tool: result c2 apply_patch ok «Exit code: 0⏎Output:⏎M refund.go»
		assistant: «Refunds work.»`)
	ms := f.Messages
	equal(t, "alias, model and branches", []string{ms[2].Alias, ms[3].Model, ms[0].Branch, ms[8].Branch}, []string{"4", "gpt-5.4", "main", "refunds"})
	equal(t, "usage", ms[3].Usage, transcript.Usage{Input: 200, CacheRead: 1000, Output: 30})
	equal(t, "reasoning that the next item depends on", transcript.WithoutReasoning(ms[3]), ms[3])
}

func TestOpenAISession(t *testing.T) {
	f := read(t, load(t, "openai.json"))
	outline.Check(t, f.Active(), `
		system: «You can use a shell.»
		user: «<pr_description>Fix the rounding of €.</pr_description>»
		assistant: call c1 bash «{"command": "pytest"}»
		tool: result c1 failed «<returncode>1</returncode>⏎<output>1 failed</output>»
		injected: «Please continue working on the task.»
		assistant: «Fixed.», call c2 bash «{"command": "git diff"}»
		injected: «diff --git»`)
	m := f.Messages[2]
	equal(t, "alias, model and time", []any{m.Alias, m.Model, m.Time.UnixMilli()}, []any{"2", "deepseek-chat", int64(1772442000500)})
	equal(t, "usage", m.Usage, transcript.Usage{Input: 300, CacheRead: 600, Output: 20})
}

func TestOpenAIMessagesInEveryWrapping(t *testing.T) {
	const user, reply = `{"role":"user","content":"hi"}`, `{"role":"assistant","content":"hello"}`
	want := read(t, []byte(`{"messages":[`+user+`,`+reply+`]}`))
	outline.Check(t, want.Messages, "user: «hi»\nassistant: «hello»")
	for _, text := range []string{"[" + user + ",\n" + reply + "]", user + "\n" + reply} {
		f := read(t, []byte(text))
		equal(t, text, []any{f.ID, f.Messages}, []any{want.ID, want.Messages})
	}
	if grown := read(t, []byte(user+"\n"+reply+"\n"+user)); grown.ID != want.ID {
		t.Error("the id changed as the file grew")
	}
	if other := read(t, []byte(user+"\n"+`{"role":"assistant","content":"hey"}`)); other.ID == want.ID {
		t.Error("two runs of one task have the same id")
	}
}

func TestPiSession(t *testing.T) {
	f := read(t, load(t, "pi.jsonl"))
	equal(t, "header", []string{f.Format, f.ID, f.Dir}, []string{"pi", "01a2d750-77fa-72ec-a30c-c74aa3d31a51", "/home/user/project"})
	all, active := map[string]transcript.Message{}, map[string]transcript.Message{}
	for _, m := range f.Messages {
		all[m.Alias] = m
	}
	for _, m := range f.Active() {
		active[m.Alias] = m
	}
	equal(t, "messages in all and on the branch", []int{len(all), len(active)}, []int{38, 31})
	equal(t, "the abandoned request and the hidden failure", []transcript.ID{active["2376bfe3"].ID, active["60a7b97f"].ID}, []transcript.ID{0, 0})
	equal(t, "stop", all["60a7b97f"].Stop, transcript.StopError)
	equal(t, "the parent of the branch summary", all["5a76f3fe"].Parent, all["9befc74b"].ID)
	equal(t, "usage", all["1d89c0ef"].Usage, transcript.Usage{Input: 1017, Output: 20, CacheRead: 1024})
	outline.Check(t, []transcript.Message{active["961f1787"], active["b975f9dc"], active["1d82340c"], active["387c7abf"], active["c574dcf1"]}, `
		assistant: reasoning «Read the source and run the test first.», call call_1_0 ls «{}», call call_1_1 read «{"path":"calc.go"}», call call_1_2 bash «{"command":"go test ./..."}»
		injected: shell ok «ls *.go» «calc.go⏎calc_test.go⏎»
		summary: «Goal: fix Add and add Sub in calc.go, keeping int signatures.⏎Done: Add fixed, Sub added, go test passed.⏎Dropped: a generic Add.»
		injected: «Hint: Add was fixed earlier in this session.»
		tool: result call_16_0 read ok «[read of calc.go removed]»`)
}

func TestRecordsReproduceTheFile(t *testing.T) {
	for _, name := range samples {
		if data := load(t, name); !bytes.Equal(exported(read(t, data)), data) {
			t.Errorf("the records of %s differ from it", name)
		}
	}
}

func TestBeginningOfAFileGivesTheBeginningOfItsMessages(t *testing.T) {
	for _, name := range samples {
		data := load(t, name)
		whole, readable := read(t, data), false
		for end := 0; end < len(data); end += 7 + len(data)/200 {
			f, err := sessionfile.Read(data[:end])
			if err != nil && readable {
				t.Fatalf("%s cut at %d: %v", name, end, err)
			} else if err != nil || len(f.Messages) == 0 {
				continue
			}
			readable = true
			for i, m := range f.Messages {
				want := whole.Messages[i]
				m.Usage = want.Usage // Codex reports it afterwards
				equal(t, fmt.Sprint(name, " cut at ", end), m, want)
			}
			if f.Format != "openai" {
				equal(t, "id", f.ID, whole.ID)
			}
		}
	}
}

func TestRealSessionsAreReadWhole(t *testing.T) {
	for _, path := range realsessions.Paths(t) {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		f := read(t, data)
		equal(t, path, f.Format, filepath.Base(filepath.Dir(path)))
		if !bytes.Equal(bytes.TrimSpace(exported(f)), bytes.TrimSpace(data)) {
			t.Errorf("%s: the records differ from the file", path)
		}
		repaired, kept := transcript.Repair(f.Active()), map[transcript.ID]bool{}
		if err := transcript.Validate(repaired); err != nil {
			t.Errorf("%s: %v", path, err)
		}
		for _, m := range repaired {
			kept[m.ID] = true
		}
		for _, m := range f.Active() {
			if (m.Role == transcript.RoleTool || m.Human()) && !kept[m.ID] {
				t.Errorf("%s: repair dropped %s message %v", path, m.Role, m.ID)
			}
		}
	}
}

// Between two requests, the prompt grows by the reply and its results.
func TestEstimatesFollowTheUsageOfRealSessions(t *testing.T) {
	for _, path := range realsessions.Paths(t) {
		f, err := sessionfile.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		var estimated, reported, pending, last int
		for _, m := range f.Active() {
			if prompt := m.Usage.Prompt(); prompt > 0 {
				if last > 0 && prompt > last {
					estimated, reported = estimated+pending, reported+prompt-last
				}
				pending, last = 0, prompt
			}
			if pending += transcript.Estimate(m); m.Role == transcript.RoleUser {
				last = 0 // a new turn drops earlier reasoning
			}
		}
		if reported == 0 {
			continue
		}
		ratio := float64(estimated) / float64(reported)
		if t.Logf("%s: estimated / reported = %.2f", filepath.Base(path), ratio); ratio < 0.7 || ratio > 1.4 {
			t.Fail()
		}
	}
}

func ExampleOpen() {
	file, err := sessionfile.Open("testdata/claude.jsonl")
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, problem := range file.Problems {
		fmt.Println("skipped", problem)
	}
	for _, m := range file.Active() {
		if m.Human() {
			fmt.Println(m.ID, m.Text())
		}
	}
	// Output:
	// #1 Add partial refunds. 金额必须精确到分。
	// #11 never touch api/gen
	// #14 half up
	// #15 and add a test
	// #19 Why this?
}
