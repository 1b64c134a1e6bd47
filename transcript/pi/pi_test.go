package pi_test

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/internal/outline"
	"github.com/recap/recap/transcript/pi"
)

func read(t *testing.T, lines ...string) *transcript.File {
	t.Helper()
	f, err := pi.Read([]byte(strings.Join(lines, "\n")))
	if err != nil || len(f.Problems) > 0 {
		t.Fatal(err, f)
	}
	return f
}

func entry(kind, id, parent, rest string) string {
	return strings.Replace(fmt.Sprintf(`{"type":%q,"id":%q,"parentId":%q,%s}`, kind, id, parent, rest), `"parentId":""`, `"parentId":null`, 1)
}

func says(id, parent, text string) string {
	return entry("message", id, parent, fmt.Sprintf(`"message":{"role":"user","content":%q}`, text))
}

func edits(id, parent, target string) string {
	return entry("context_edit", id, parent, fmt.Sprintf(`"targetId":%q,"replacement":{"content":"edited"}`, target))
}

func TestVersion1FollowsFileOrder(t *testing.T) {
	f := read(t, `{"type":"session","id":"s"}`,
		`{"type":"message","message":{"role":"user","content":"hi","timestamp":1772442000000}}{"type":"compaction","summary":"so far"}`,
		`{"type":"message","message":{"role":"hookMessage","content":"note"}}`,
		`{"type":"message","message":{"role":"bashExecution","command":"env","excludeFromContext":true}}`,
		`{"type":"message","message":{"role":"bashExecution","command":"make","exitCode":2}}`)
	outline.Check(t, f.Active(), "user: «hi»\nsummary: «so far»\ninjected: «note»\ninjected: shell failed «make»")
	if ms := f.Messages; ms[0].Alias != "1" || ms[1].Alias != "2" || ms[0].Time.Unix() != 1772442000 {
		t.Errorf("got %+v", ms[:2])
	}
}

func TestIdenticalSiblingsMerge(t *testing.T) {
	f := read(t, says("a", "", "root"), says("b", "a", "one"), says("c", "a", "two"), says("d", "a", "one"), says("e", "a", "two"), edits("f", "e", "e"))
	outline.Check(t, f.Messages, "user: «root»\nuser: «one»\nuser: «two»\nedit: «edited»")
	outline.Check(t, f.Active(), "user: «root»\nuser: «edited»")
}

func TestTheLastEntryChoosesTheBranch(t *testing.T) {
	lines := []string{says("a", "", "first"), says("b", "", "second root"), says("c", "gone", "after a gap")}
	outline.Check(t, read(t, lines...).Active(), "user: «second root»\nuser: «after a gap»")
	outline.Check(t, read(t, append(lines, entry("label", "d", "a", `"label":"x"`))...).Active(), "user: «first»")
}

func TestRecapsOwnEntriesAreNoMessages(t *testing.T) {
	f := read(t, says("a", "", "one"), says("b", "a", "two"),
		entry("custom_message", "c", "b", `"customType":"recap","content":"hint"`),
		entry("compaction", "d", "c", `"summary":"ours","details":{"recap":{}}`),
		entry("custom", "e", "d", `"customType":"recap-edits","data":{"targets":["a"]}`),
		edits("f", "e", "a"), edits("g", "f", "b"))
	outline.Check(t, f.Active(), "user: «one»\nuser: «edited»")
}

func TestDecoderAgreesWithRead(t *testing.T) {
	data, err := os.ReadFile("../sessionfile/testdata/pi.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	var d pi.Decoder
	var got []transcript.Message
	for line := range bytes.Lines(data) {
		e, err := d.Decode(line)
		if err != nil {
			t.Fatal(err)
		}
		if e.Message.Role != "" {
			got = append(got, e.Message)
		}
	}
	outline.Check(t, got, outline.Of(read(t, string(data)).Messages))
	for _, bad := range []string{"", "[]", `{"type":`, "{}{}"} {
		if _, err := d.Decode([]byte(bad)); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}

func ExampleDecoder() {
	var d pi.Decoder
	e, _ := d.Decode([]byte(`{"type":"compaction","id":"9b","parentId":"ed","summary":"Add is fixed.","firstKeptEntryId":"66"}`))
	fmt.Println(e.Message.Origin, e.Summary, e.FirstKept)
	// Output: summary Add is fixed. 66
}
