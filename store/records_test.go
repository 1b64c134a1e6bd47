package store_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/recap/recap/internal/jsonscan"
	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

// recordsOf returns a record for each message of a conversation.
func recordsOf(ms []transcript.Message) (records [][]byte) {
	for _, m := range ms {
		text, _ := json.Marshal(m.Parts[0].Text)
		last := m.Parts[len(m.Parts)-1]
		records = append(records, fmt.Appendf(nil, `{"id":%q,"text":%s,"call":%q,"arguments":[%s]}`, m.Alias, text, last.CallID, last.Args))
	}
	return records
}

func (f *fixture) addRecords(s *store.Session, records [][]byte, ms ...transcript.Message) error {
	return f.try(func(tx store.Tx) error { return f.AppendFile(tx, s, numbered(*s, ms), records, epoch) })
}

func TestRecordsDoNotRepeatTheirMessages(t *testing.T) {
	for _, step := range []int{2000, 250} {
		f := inMemory(t)
		s, ms := f.create("refunds"), conversation(0, 2000)
		records := recordsOf(ms)
		for n := step; n <= len(ms); n += step {
			must(t, f.addRecords(&s, records[:n], ms[n-step:n]...))
		}
		if !slices.EqualFunc(f.records(s), records, bytes.Equal) {
			t.Fatal("the records differ")
		}
		f.verify()
		both := f.stored("blobs")
		f.update(func(tx store.Tx) error { return f.DropRecords(tx, &s) })
		if messages := f.stored("blobs"); both > messages+messages/30 || f.records(s) != nil {
			t.Errorf("in steps of %d, messages take %d bytes, and %d with their records", step, messages, both)
		}
		f.verify()
	}
}

func TestImportingAFileAgain(t *testing.T) {
	lines := func(s string) [][]byte { return bytes.Fields([]byte(s)) }
	const stored = "one two thr"
	tests := []struct{ name, file, want string }{
		{"the same", stored, stored},
		{"grown", "one two thr four", "one two thr four"},
		{"a torn line completed", "one two three", "one two three"},
		{"completed and grown", "one two three four", "one two three four"},
		{"older", "one two", stored},
		{"older and torn", "one tw", stored},
		{"empty", "", stored},
		{"changed", "one too thr", ""},
		{"a middle line grown", "one twofold thr", ""},
		{"a middle line cut", "one tw thr", ""},
		{"the last line changed", "one two four", ""},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			f := inMemory(t)
			s := f.create("refunds")
			must(t, f.addRecords(&s, lines(stored)))
			err := f.addRecords(&s, lines(tt.file))
			if tt.want == "" {
				if tt.want = stored; !errors.Is(err, store.ErrDiverged) {
					t.Errorf("got %v", err)
				}
			} else {
				must(t, err)
			}
			if got := f.records(s); !slices.EqualFunc(got, lines(tt.want), bytes.Equal) || s.Records != len(got) {
				t.Errorf("%d records: %q", s.Records, got)
			}
			f.verify()
		})
	}
}

func FuzzRecordsComeBack(fz *testing.F) {
	const text = "a line \"quoted\" \\ <b>\x1b\r\n\tと日本語 \xff"
	fz.Add(text, `{"text":"`, `"}`)
	fz.Add(`{"path":"internal/refund/service.go"}`, `{"arguments":`, `}`)
	fz.Add(`ends in a backslash \`, `]]}"`, `\"`)
	fz.Add("0123456789abcdef", strings.Repeat("[", 20)+`"`, `"`+strings.Repeat("]", 30))
	for _, spelling := range []string{`\u000a`, `\u001B`, `\/`, `\u0041`, "\n\\t", `\u00`} {
		fz.Add("0123456789abcdef"+jsonscan.Unescape(spelling), `"0123456789abcdef`+spelling+`"`, "")
	}
	fz.Fuzz(func(t *testing.T, text, before, after string) {
		quoted, _ := json.Marshal(text)
		escaped := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "\t", `\t`, "\x1b", `\u001b`).Replace(text)
		records := [][]byte{{}, quoted, []byte(before + text + after), []byte(before + escaped + after), []byte(before + escaped)}

		f := inMemory(t)
		s := f.create("refunds")
		f.add(&s, transcript.Assistant(text, transcript.Call(before, "read", after)))
		must(t, f.addRecords(&s, records))
		if got := f.records(s); !slices.EqualFunc(got, records, bytes.Equal) {
			t.Errorf("got %q, want %q", got, records)
		}
	})
}
