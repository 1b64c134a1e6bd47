package codex_test

import (
	"fmt"
	"testing"

	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/codex"
	"github.com/recap/recap/transcript/internal/outline"
)

func item(t *testing.T, format, text string) []transcript.Message {
	t.Helper()
	f, err := codex.Read(fmt.Appendf(nil, `{"type":"response_item","payload":`+format+`}`, text))
	if err != nil {
		t.Fatal(err)
	}
	return f.Messages
}

func TestOutcomeComesFromTheHeaderAlone(t *testing.T) {
	for output, want := range map[string]transcript.Outcome{
		"Chunk ID: 1\nWall time: 1 seconds\nProcess exited with code 0\nOutput:\nProcess exited with code 1":        transcript.OutcomeOK,
		"Command: echo '\nProcess exited with code 0'\nWall time: 1 seconds\nProcess exited with code 2\nOutput:\n": transcript.OutcomeFailed,
		"Chunk ID: 1\nWall time: 1 seconds\nProcess running with session ID 7\nOutput:\nProcess exited with code 0": transcript.OutcomeUnknown,
		"Exit code: 127\nOutput:\n":                          transcript.OutcomeFailed,
		`{"output":"no","metadata":{"exit_code":-1}}`:        transcript.OutcomeFailed,
		"apply_patch verification failed: no such line":      transcript.OutcomeFailed,
		"Script completed\nWall time 1 seconds\nOutput:\nok": transcript.OutcomeUnknown,
		"Plan updated": transcript.OutcomeUnknown,
	} {
		if got := item(t, `{"type":"function_call_output","output":%q}`, output)[0].Parts[0].Outcome; got != want {
			t.Errorf("%q: got %q, want %q", output, got, want)
		}
	}
}

func TestOnlyThePersonsWordsAreHuman(t *testing.T) {
	for text, want := range map[string]string{
		"<turn_aborted>stopped</turn_aborted>":                             "injected: «<turn_aborted>stopped</turn_aborted>»",
		"<skill>Deploy.</skill>":                                           "injected: «<skill>Deploy.</skill>»",
		"# Context from my IDE setup:\n## My request for Codex:\nfix it\n": "injected: «# Context from my IDE setup:⏎»\nuser: «fix it»",
	} {
		outline.Check(t, item(t, `{"type":"message","role":"user","content":[{"type":"input_text","text":%q}]}`, text), want)
	}
}

func TestImagesAndTheProvidersOwnCalls(t *testing.T) {
	outline.Check(t, item(t, `{"type":"function_call_output","call_id":"c","output":[{"type":"input_image","image_url":%q}]}`, "data:image/png;base64,AAAA"),
		"tool: result c, image c «image/png»")
	outline.Check(t, item(t, `{"type":%q}`, "web_search_call"), "assistant: opaque")
}

func ExampleRead() {
	file, _ := codex.Read([]byte(`{"type":"session_meta","payload":{"id":"s1","cwd":"/shop","git":{"branch":"refunds"}}}
{"type":"response_item","payload":{"type":"message","role":"user","content":[{"type":"input_text","text":"Fix the test."}]}}`))
	m := file.Messages[0]
	fmt.Println(file.ID, m.Dir, m.Branch, m.Text())
	// Output: s1 /shop refunds Fix the test.
}
