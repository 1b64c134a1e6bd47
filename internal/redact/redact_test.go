package redact_test

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/recap/recap/internal/realsessions"
	"github.com/recap/recap/internal/redact"
	"github.com/recap/recap/transcript"
)

var marked = regexp.MustCompile(`«([^»]*)»`)

func unmarked(s string) string { return marked.ReplaceAllString(s, "$1") }

func TestSecretsAreMaskedAndNothingElse(t *testing.T) {
	for _, s := range secrets() {
		if got, want := redact.String(unmarked(s)), marked.ReplaceAllString(s, redact.Mask); got != want {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
}

func TestHarmlessTextIsLeftAlone(t *testing.T) {
	for _, s := range harmless() {
		if got := redact.String(s); got != s {
			t.Errorf("got  %q\nwant %q", got, s)
		} else if allocs := testing.AllocsPerRun(1, func() { redact.String(s) }); allocs > 0 {
			t.Errorf("%v allocations for %q", allocs, s)
		}
	}
}

func TestSecretsAreMaskedAmongOtherLinesAndInArguments(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := rapid.SampledFrom(secrets()).Draw(t, "secret")
		lines := rapid.SliceOfN(rapid.SampledFrom(harmless()), 2, 2).Draw(t, "neighbours")
		text := lines[0] + "\n" + unmarked(secret) + "\n" + lines[1]
		args, _ := json.Marshal(map[string]any{"content": text, "line": 12})
		m := transcript.Assistant(text, transcript.Call("c", "write", string(args)))
		m.Native = "the original"

		got := redact.Message(m)
		value := marked.FindStringSubmatch(secret)[1]
		value = value[:min(len(value), 6)]
		if masked := got.Parts[0].Text + got.Parts[1].Args; strings.Count(masked, value) > 2*strings.Count(lines[0]+lines[1]+marked.ReplaceAllString(secret, ""), value) {
			t.Fatalf("%q is still in %q", value, masked)
		}
		if !json.Valid([]byte(got.Parts[1].Args)) || got.Native != nil || m.Parts[0].Text != text {
			t.Fatalf("arguments %s, native %v, original %q", got.Parts[1].Args, got.Native, m.Parts[0].Text)
		}
	})
}

func TestArgumentsStayJSON(t *testing.T) {
	got := redact.Message(transcript.Assistant("", transcript.Call("c", "login", `{"password":20481234,"port":5432,"tags":["a<b"]}`)))
	if want := `{"password":"[REDACTED]","port":5432,"tags":["a<b"]}`; got.Parts[0].Args != want {
		t.Errorf("got %s, want %s", got.Parts[0].Args, want)
	}
}

func FuzzString(f *testing.F) {
	for _, s := range append(secrets(), harmless()...) {
		f.Add(unmarked(s))
	}
	f.Fuzz(func(t *testing.T, s string) {
		once := redact.String(s)
		if twice := redact.String(once); twice != once {
			t.Errorf("not idempotent: %q, then %q", once, twice)
		}
		if utf8.ValidString(s) && !utf8.ValidString(once) {
			t.Errorf("a character was split: %q", once)
		}
		quoted, _ := json.Marshal(map[string]string{"text": s})
		for _, args := range []string{s, string(quoted)} {
			masked := redact.Message(transcript.Assistant("", transcript.Call("c", "t", args))).Parts[0].Args
			if json.Valid([]byte(args)) && !json.Valid([]byte(masked)) {
				t.Errorf("%s became %s", args, masked)
			}
		}
	})
}

// realMessages returns the messages of the sessions in the folder RECAP_SESSIONS.
func realMessages(t testing.TB) (messages []transcript.Message, size int) {
	for _, file := range realsessions.Load(t) {
		messages = append(messages, file.Messages...)
	}
	for _, m := range messages {
		for _, p := range m.Parts {
			size += len(p.Text) + len(p.Args)
		}
	}
	return messages, size
}

// Published sessions should hold next to no secrets, so masks count as mistakes.
func TestRealSessionsAreBarelyTouched(t *testing.T) {
	messages, size := realMessages(t)
	changed := 0
	for _, m := range messages {
		if redact.Message(m).Digest() != m.Digest() {
			changed++
		}
	}
	if t.Logf("%d of %d messages changed, in %d bytes", changed, len(messages), size); changed*200 > len(messages) {
		t.Error("that is more than one in 200")
	}
}

func BenchmarkRealSessions(b *testing.B) {
	messages, size := realMessages(b)
	b.SetBytes(int64(size))
	b.ReportAllocs()
	for b.Loop() {
		for _, m := range messages {
			redact.Message(m)
		}
	}
}

func BenchmarkString(b *testing.B) {
	code, err := os.ReadFile("../../transcript/message.go")
	if err != nil {
		b.Fatal(err)
	}
	for _, input := range [...]struct{ name, unit string }{
		{"code", string(code)},
		{"secrets", unmarked(strings.Join(secrets(), "\n"))},
		{"nothing but cues", `password="${token=eyJ://key: -p ` + pem("END")},
	} {
		for _, size := range []int{100 << 10, 1 << 20} {
			b.Run(fmt.Sprintf("%s/%dKB", input.name, size>>10), func(b *testing.B) {
				s := strings.Repeat(input.unit, size/len(input.unit))
				b.SetBytes(int64(len(s)))
				b.ReportAllocs()
				for b.Loop() {
					redact.String(s)
				}
			})
		}
	}
	b.Run("baseline/regexp", func(b *testing.B) {
		pattern := regexp.MustCompile(`(?i)(sk-|ghp_|AKIA)\w{16,}|(password|secret|token|api_?key)\s*[:=]\s*\S+`)
		b.SetBytes(int64(len(code)))
		for b.Loop() {
			pattern.ReplaceAll(code, []byte(redact.Mask))
		}
	})
}
