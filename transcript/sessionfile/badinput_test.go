package sessionfile_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/internal/outline"
	"github.com/recap/recap/transcript/sessionfile"
)

const header = `{"type":"session","id":"s","cwd":"/"}` + "\n"

func entry(content string) string {
	return `{"type":"message","message":{"role":"user","content":` + content + "}}\n"
}

func TestFilesSavedInOtherWaysReadTheSame(t *testing.T) {
	for _, name := range samples {
		data := load(t, name)
		want := read(t, data)
		little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(data)
		big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().Bytes(data)
		for way, saved := range map[string][]byte{
			"BOM": append([]byte("\uFEFF"), data...), "UTF-16LE": little, "UTF-16BE": big,
			"CRLF":             bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n")),
			"blank lines":      append([]byte("\n"), bytes.ReplaceAll(data, []byte("\n"), []byte("\n\n \t\n"))...),
			"no last line end": bytes.TrimSpace(data),
		} {
			equal(t, name+" with "+way, read(t, saved), want)
		}
	}
}

func TestTextThatOutgrowsItsFileIsReadWhole(t *testing.T) {
	words := strings.Repeat("退款", 500) // longer in UTF-8
	data, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(header + entry(`"`+words+`"`)))
	equal(t, "text", read(t, data).Messages[0].Text(), words)
}

func TestWhatIsNoSessionIsRefused(t *testing.T) {
	for text, want := range map[string]error{
		"": sessionfile.ErrEmpty, "\uFEFF \r\n": sessionfile.ErrEmpty,
		"Dear diary": sessionfile.ErrFormat, "\x89PNG\r\n\x00": sessionfile.ErrFormat, "[1,2]": sessionfile.ErrFormat,
		`{"name":"shop"}`: sessionfile.ErrFormat, `[{"name":"shop"}]`: sessionfile.ErrFormat, `{"messages":["a"]}`: sessionfile.ErrFormat,
		`{"name":"Ann","role":"admin"}`: sessionfile.ErrFormat, `[{"name":"Ann","role":"admin"}]`: sessionfile.ErrFormat,
		strings.Repeat("[", 1<<20): sessionfile.ErrFormat,
	} {
		if _, err := sessionfile.Read([]byte(text)); !errors.Is(err, want) {
			t.Errorf("%.30q: got %v, want %v", text, err, want)
		}
	}
}

func TestRefusalNamesTheLikelyCause(t *testing.T) {
	for text, want := range map[string]string{
		"// exported\n{\n}":                      "line 1: invalid JSON: unexpected '/'",
		"{\n\"messages\": [\n{\"role\": \"us":    "line 3: the JSON is cut off",
		"[" + header + "," + entry("null") + "]": "one to a line",
	} {
		if _, err := sessionfile.Read([]byte(text)); !errors.Is(err, sessionfile.ErrFormat) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestAMessageUnderAnUnknownNameIsReported(t *testing.T) {
	for name, keyword := range map[string]string{
		"pi.jsonl": `"type":"message","id":"929c`, "claude.jsonl": `"type":"assistant"`, "codex.jsonl": `"type":"function_call"`, "openai.json": `"role": "tool"`,
	} {
		data := string(load(t, name))
		f := read(t, []byte(strings.Replace(data, keyword, keyword[:9]+"X"+keyword[9:], 1)))
		before, _, _ := strings.Cut(data, keyword)
		if line := 1 + strings.Count(before, "\n"); len(f.Problems) != 1 || line-f.Problems[0].Line > 1 {
			t.Errorf("%s, line %d: problems are %v", name, line, f.Problems)
		}
	}
}

func TestErrorsNameTheFileOnce(t *testing.T) {
	dir := t.TempDir()
	empty := filepath.Join(dir, "empty")
	if err := os.WriteFile(empty, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{dir, empty, filepath.Join(dir, "missing")} {
		if _, err := sessionfile.Open(path); err == nil || strings.Count(err.Error(), path) != 1 {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestAnyTornLineIsReportedAndTheRestUsed(t *testing.T) {
	for _, name := range samples[:3] {
		lines := bytes.SplitAfter(load(t, name), []byte("\n"))
		lines = lines[:len(lines)-1]
		for i, line := range lines {
			torn := slices.Clone(lines)
			torn[i] = append(slices.Clone(line[:len(line)/2]), '\n')
			f := read(t, bytes.Join(torn, nil))
			if len(f.Problems) != 1 || f.Problems[0].Line != i+1 {
				t.Errorf("%s torn on line %d: problems are %v", name, i+1, f.Problems)
			}
			without := read(t, bytes.Join(slices.Delete(slices.Clone(lines), i, i+1), nil))
			equal(t, name, f.Active(), without.Active())
			equal(t, "records", exported(f), bytes.Join(torn, nil))
		}
	}
}

func TestBrokenMessageOfADocumentIsReportedAndTheRestUsed(t *testing.T) {
	data := string(load(t, "openai.json"))
	at := strings.Index(data, `"role": "tool"`)
	f := read(t, []byte(data[:at]+"oops"+data[at:]))
	equal(t, "problems", []int{len(f.Problems), f.Problems[0].Line}, []int{1, 1 + strings.Count(data[:at], "\n")})
	equal(t, "messages", outline.Of(f.Messages), outline.Of(slices.Delete(read(t, []byte(data)).Messages, 3, 4)))
}

func TestOddRecordsAreOrdinary(t *testing.T) {
	f := read(t, []byte(header+`{"type":"future","message":7}`+entry("null")+entry(`"a\ud83d b\ud83d\ude00"`)+
		strings.TrimSpace(entry(`"one"`))+entry(`[null,3,{"type":"video"},{"text":"two","type":"text"}]`)))
	equal(t, "problems", f.Problems, []transcript.Problem(nil))
	outline.Check(t, f.Messages, "user:\nuser: «a\uFFFD b😀»\nuser: «one»\nuser: opaque, «two»")
}

func TestBytesThatAreNotUTF8AreReportedAndArchived(t *testing.T) {
	for _, text := range []string{header + entry("\"caf\xe9\""), "[\n{\"role\":\"user\",\"content\":\"caf\xe9\"}]\n"} {
		f := read(t, []byte(text))
		outline.Check(t, f.Messages, "user: «caf\uFFFD»")
		equal(t, "line and records", []any{f.Problems[0].Line, string(exported(f))}, []any{2, text})
	}
}

func TestRecordPastALimitIsSkipped(t *testing.T) {
	records := map[string]string{
		"1000 levels":   strings.Repeat("[", sessionfile.MaxDepth) + strings.Repeat("]", sessionfile.MaxDepth),
		"10000 content": "[" + strings.Repeat("{},", sessionfile.MaxRecordParts) + "{}]",
	}
	if os.Getenv("RECAP_SOAK") != "" {
		records["64 MiB"] = `"` + strings.Repeat("x", sessionfile.MaxRecordBytes) + `"`
	}
	for limit, content := range records {
		f := read(t, []byte(header+entry(content)+entry(`"next"`)))
		outline.Check(t, f.Messages, "user: «next»")
		if got := f.Problems[0].Error(); !strings.HasPrefix(got, "line 2: ") || !strings.Contains(got, "limit of "+limit) {
			t.Errorf("past %s: %s", limit, got)
		}
	}
}

func TestFilePastALimitIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "sparse")
	if err := errors.Join(os.WriteFile(path, []byte(header), 0o600), os.Truncate(path, sessionfile.MaxFileBytes+1)); err != nil {
		t.Fatal(err)
	}
	if _, err := sessionfile.Open(path); !errors.Is(err, sessionfile.ErrTooLarge) {
		t.Errorf("too many bytes: %v", err)
	}
	texts := map[string]string{"lines": header + strings.Repeat("\n", sessionfile.MaxLines)}
	if os.Getenv("RECAP_SOAK") != "" {
		texts["records"] = header + strings.Repeat("{}", sessionfile.MaxLines)
		texts["messages"] = header + strings.Repeat(entry("null"), sessionfile.MaxMessages+1)
		texts["content blocks"] = header + strings.Repeat(entry("["+strings.Repeat("{},", 999)+"{}]"), sessionfile.MaxParts/1000+1)
	}
	for things, text := range texts {
		if _, err := sessionfile.Read([]byte(text)); !errors.Is(err, sessionfile.ErrTooLarge) || !strings.HasSuffix(err.Error(), things) {
			t.Errorf("too many %s: %v", things, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, name := range samples[1:] {
		f.Add(load(f, name))
	}
	for line := range bytes.Lines(load(f, "pi.jsonl")) {
		f.Add([]byte(header + entry(`"hi"`) + string(line)))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := sessionfile.Read(data)
		if err != nil {
			return
		}
		for i, m := range file.Messages {
			if int(m.ID) != i+1 || m.Parent >= m.ID || !utf8.ValidString(transcript.Render(m)) {
				t.Fatalf("message %d is %+v", i+1, m)
			}
		}
		if err := transcript.Validate(transcript.Repair(file.Active())); err != nil {
			t.Fatal(err)
		}
	})
}
