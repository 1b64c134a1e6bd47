package wire_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/transcripttest"
)

func forEach(t *testing.T, test func(*testing.T, converter, []transcript.Message)) {
	for _, c := range converters {
		t.Run(c.name, func(t *testing.T) {
			ms, err := c.decode([]byte(c.sample))
			if err != nil {
				t.Fatal(err)
			}
			test(t, c, ms)
		})
	}
}

func digests(ms []transcript.Message) (all []transcript.Digest) {
	for _, m := range ms {
		all = append(all, m.Digest())
	}
	return all
}

func TestUntouchedMessagesComeBackByteForByte(t *testing.T) {
	forEach(t, func(t *testing.T, c converter, ms []transcript.Message) {
		var got, want []json.RawMessage
		if json.Unmarshal(c.encode(ms), &got) != nil || json.Unmarshal([]byte(c.sample), &want) != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %s", c.encode(ms))
		}
	})
}

func TestStoredMessagesLoseNothing(t *testing.T) {
	forEach(t, func(t *testing.T, c converter, ms []transcript.Message) {
		for i := range ms {
			ms[i].Native = nil
		}
		var got, want any
		if json.Unmarshal(c.encode(ms), &got) != nil || json.Unmarshal([]byte(c.sample), &want) != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %s", c.encode(ms))
		}
	})
}

func TestCacheMarkersAreNotContent(t *testing.T) {
	forEach(t, func(t *testing.T, c converter, ms []transcript.Message) {
		unmarked := strings.NewReplacer(`,"cache_control":{"type":"ephemeral"}`, "", `,"cache_control":{"type":"ephemeral","ttl":"1h"}`, "").Replace(c.sample)
		if moved, err := c.decode([]byte(unmarked)); err != nil || !slices.Equal(digests(moved), digests(ms)) {
			t.Errorf("the content changed with the markers: %v", err)
		}
	})
}

func TestSignedReasoningCanBeRemovedAlone(t *testing.T) {
	forEach(t, func(t *testing.T, c converter, ms []transcript.Message) {
		for i := range ms {
			ms[i] = transcript.WithoutReasoning(ms[i])
		}
		got := string(c.encode(ms))
		for word, kept := range map[string]bool{`"signature"`: false, "redacted": false, "Hm.": false, "citations": true, "thought_signature": true, "Easy.": true} {
			if strings.Contains(c.sample, word) && strings.Contains(got, word) != kept {
				t.Errorf("%s is kept: %t, in %s", word, !kept, got)
			}
		}
	})
}

func TestOneProviderIsNotSentAnothersData(t *testing.T) {
	forEach(t, func(t *testing.T, from converter, ms []transcript.Message) {
		to := converters[slices.IndexFunc(converters, func(c converter) bool { return c.name != from.name })]
		got := to.encode(ms)
		if err := to.check(got); err != nil {
			t.Error(err)
		}
		for _, word := range []string{"c2ln", "ZW5j", "file_id", "citations", "caller", "web_search", "detail", "ann", "developer"} {
			if strings.Contains(string(got), word) {
				t.Errorf("%s is in %s", word, got)
			}
		}
	})
}

// A host that adopts the view sends the summary back merged with what follows.
func TestMergedMessagesComeApartAgain(t *testing.T) {
	forEach(t, func(t *testing.T, c converter, ms []transcript.Message) {
		view := []transcript.Message{transcript.User("Summary."), ms[len(ms)-1], transcript.User("Hint.")}
		if got, err := c.decode(c.encode(view)); err != nil || !slices.Equal(digests(got), digests(view)) {
			t.Errorf("got %+v, %v", got, err)
		}
	})
}

func TestAnyHistoryIsEncodedAsItsProviderDemands(t *testing.T) {
	forEach(t, func(t *testing.T, c converter, _ []transcript.Message) {
		rapid.Check(t, func(t *rapid.T) {
			encoded := c.encode(transcripttest.Conversation(transcripttest.Options{Broken: true, MaxBytes: 64}).Draw(t, "history"))
			if err := c.check(encoded); err != nil {
				t.Fatalf("%v in %s", err, encoded)
			}
			if ms, err := c.decode(encoded); err != nil || string(c.encode(ms)) != string(encoded) {
				t.Fatalf("%s came back as %s, %v", encoded, c.encode(ms), err)
			}
		})
	})
}

func TestWhatIsNoMessageListIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"": "must be a JSON array", `{"messages":[]}`: "must be a JSON array", `[{"role":"user"},7]`: "message 2: it is not an object with a role",
		`[{"role":"user","content":"hi`: "message 1: the JSON is cut off", `[]]`: "unexpected ']'",
	} {
		for _, c := range converters {
			if _, err := c.decode([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s, %s: got %v, want %s", c.name, text, err, want)
			}
		}
	}
}

func FuzzDecodedMessagesEncodeAsJSON(f *testing.F) {
	for _, c := range converters {
		f.Add([]byte(c.sample))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, from := range converters {
			ms, err := from.decode(data)
			if err != nil || !json.Valid(data) {
				continue
			}
			stored := slices.Clone(ms)
			for i := range stored {
				stored[i].Native = nil
			}
			for _, to := range converters {
				if encoded := to.encode(slices.Concat(ms, stored)); !json.Valid(encoded) {
					t.Fatalf("%s to %s: %s", from.name, to.name, encoded)
				}
			}
		}
	})
}

func BenchmarkConvert(b *testing.B) {
	for _, rounds := range []int{400, 4000} {
		history := transcripttest.Conversation(transcripttest.Options{MinRounds: rounds}).Example(1)
		for _, c := range converters {
			data := c.encode(history)
			ms, _ := c.decode(data)
			for _, op := range []struct {
				name string
				run  func()
			}{
				{"decode", func() { _, _ = c.decode(data) }},
				{"encode", func() { c.encode(ms) }},
				{"stdlib", func() { _ = json.Unmarshal(data, new(any)) }},
			} {
				b.Run(fmt.Sprint(c.name, "/", rounds, "/", op.name), func(b *testing.B) {
					b.SetBytes(int64(len(data)))
					b.ReportAllocs()
					for b.Loop() {
						op.run()
					}
				})
			}
		}
	}
}
