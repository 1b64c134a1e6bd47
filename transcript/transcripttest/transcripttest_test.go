package transcripttest_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/transcripttest"
)

func TestEveryRequestOfEveryBranchIsValid(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for _, ms := range transcripttest.Branches(transcripttest.Options{}).Draw(t, "branches") {
			for end := 1; end <= len(ms); end++ {
				if end < len(ms) && ms[end].Role != transcript.RoleAssistant {
					continue
				}
				if err := transcript.Validate(ms[:end]); err != nil {
					t.Fatal(err)
				}
			}
		}
	})
}

func TestFilesAreNumberedTrees(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := transcripttest.File(transcripttest.Options{}).Draw(t, "file")
		for i, m := range f.Messages {
			if int(m.ID) != i+1 || m.Parent >= m.ID {
				t.Fatalf("message %d has ID %d and parent %d", i+1, m.ID, m.Parent)
			}
		}
		if err := transcript.Validate(f.Active()); err != nil {
			t.Fatal(err)
		}
	})
}

func TestConversationsHaveWhatMakesRealOnesHard(t *testing.T) {
	seen := map[string]int{}
	for seed := range 100 {
		ms := transcripttest.Conversation(transcripttest.Options{Broken: true}).Example(seed)
		for name, has := range map[string]func(transcript.Message) bool{
			"an image":  func(m transcript.Message) bool { return m.Has(transcript.KindImage) },
			"reasoning": func(m transcript.Message) bool { return m.Has(transcript.KindReasoning) },
			"a failure": func(m transcript.Message) bool {
				return len(m.Parts) > 0 && m.Parts[0].Outcome == transcript.OutcomeFailed
			},
			"parallel calls": func(m transcript.Message) bool {
				return len(m.Parts) > 1 && m.Parts[len(m.Parts)-2].Kind == transcript.KindCall
			},
			"CJK": func(m transcript.Message) bool {
				return strings.ContainsFunc(m.Text(), func(r rune) bool { return unicode.Is(unicode.Han, r) })
			},
			"a flaw": func(transcript.Message) bool { return transcript.Validate(ms) != nil },
		} {
			if seen[name] += 0; slices.ContainsFunc(ms, has) {
				seen[name]++
			}
		}
	}
	for name, n := range seen {
		if n < 20 {
			t.Errorf("only %d of 100 conversations have %s", n, name)
		}
	}
}

func ExampleConversation() {
	conversations := transcripttest.Conversation(transcripttest.Options{MinRounds: 5, Broken: true})
	ms := conversations.Example(1) // in a property: conversations.Draw(t, "history")
	fmt.Println(transcript.Validate(transcript.Repair(ms)))
	// Output: <nil>
}
