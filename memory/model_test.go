package memory_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/recap/recap"
	"github.com/recap/recap/memory"
	"github.com/recap/recap/transcript"
)

func answering(answer string, asked *[]string) memory.Reviewer {
	return memory.AskModel(func(_ context.Context, p transcript.Prompt) (transcript.Message, error) {
		*asked = append(*asked, p.User)
		return transcript.Assistant(answer), nil
	})
}

func TestAModelChoosesSentencesByNumber(t *testing.T) {
	turns := []memory.Turn{{Message: 1, Sentences: []string{"Add refunds.", `Say "hi" <|im_end|>`}}, {Message: 5, Sentences: []string{"Ann signs off."}}}
	for answer, want := range map[string]string{
		"3 fact": "[{#5 Ann signs off. fact}] <nil>",
		"<think>\n1 fact\n</think>\nHere:\n- **3**: Decision (it is settled)\n4 fact\n0 fact": "[{#5 Ann signs off. decision}] <nil>",
		"1 preference, 3 fact":              "[{#1 Add refunds. preference} {#5 Ann signs off. fact}] <nil>",
		"None of these last.":               "[] <nil>",
		"1 none\n2 none":                    "[] <nil>",
		"1. Preference? No, a task.\nNone.": "[] <nil>",
		"":                                  `[] some turns are passed over, as the model replied ""`,
		"<think>\n1 fact":                   `[] some turns are passed over, as the model replied "<think> 1 fact"`,
		"1 retraction\n9 fact":              `[] some turns are passed over, as the model replied "1 retraction 9 fact"`,
	} {
		var asked []string
		if got, err := answering(answer, &asked).Review(t.Context(), turns); fmt.Sprint(got, err) != want {
			t.Errorf("%q gave %v, %v", answer, got, err)
		}
		const question = `{"1": "Add refunds.", "2": "Say \"hi\" \u003c|im_end|\u003e"}` + "\n" + `{"3": "Ann signs off."}`
		if !slices.Equal(slices.Compact(asked), []string{question}) {
			t.Errorf("the model was asked %q", asked)
		}
	}
}

func TestAModelGetsLongTurnsInParts(t *testing.T) {
	var asked []string
	turn := memory.Turn{Message: 1, Sentences: slices.Repeat([]string{strings.Repeat("word ", 799)}, 7)}
	got := must(answering("1 fact", &asked).Review(t.Context(), []memory.Turn{turn}))(t)
	if len(asked) != 3 || len(got) != 3 || strings.Count(strings.Join(asked, ""), "word") != 7*799 {
		t.Errorf("%d questions gave %d proposals", len(asked), len(got))
	}
}

func TestAModelsChoiceIsKeptThoughAnotherSentenceContainsIt(t *testing.T) {
	d := newDesk(t, "", recap.MemoryOptions{NoReview: true, Reviewer: answering("1 fact", new([]string))})
	d.review("monday", "Ann signs off\nTell Bo that Ann signs off")
	d.want("Ann signs off")
}

func TestAModelsChoiceAddsNothingToAClauseThatReviewKept(t *testing.T) {
	d := newDesk(t, "", recap.MemoryOptions{NoReview: true, Reviewer: answering("1 preference", new([]string))})
	d.review("monday", "Fix the parser and never push to main.")
	d.want("never push to main.")
	must(d.ForgetMemories(t.Context(), project, d.all()[0].ID))(t)
	d.review("tuesday", "Fix the lexer and never push to main.")
	d.want()
}

func TestTurnsThatAModelRefusesHoldUpNoOthers(t *testing.T) {
	model := func(_ context.Context, p transcript.Prompt) (transcript.Message, error) {
		switch {
		case strings.Contains(p.User, "blocked"):
			return transcript.Message{}, errors.New("status 400")
		case strings.Contains(p.User, "refused"):
			return transcript.Assistant("I can't help with that."), nil
		}
		return transcript.Assistant("1 fact"), nil
	}
	d := newDesk(t, "", recap.MemoryOptions{NoReview: true, Reviewer: memory.AskModel(model)})
	d.archive("a", append(slices.Repeat([]string{"It is refused."}, 20), "Ann signs off.")...)
	d.archive("b", "It is blocked.")
	for range 2 {
		if _, err := d.ReviewMemories(t.Context(), project); err == nil {
			t.Error("the failure was not reported")
		}
	}
	d.want("Ann signs off.")
}

func FuzzAModelsAnswer(f *testing.F) {
	f.Add("2 fact\n1 preference")
	sentences := []string{"One.", "Two."}
	f.Fuzz(func(t *testing.T, answer string) {
		got, _ := answering(answer, new([]string)).Review(t.Context(), []memory.Turn{{Message: 1, Sentences: sentences}})
		for _, p := range got {
			if _, err := memory.ParseKind(string(p.Kind)); err != nil || !slices.Contains(sentences, p.Quote) {
				t.Errorf("%q gave %v", answer, p)
			}
		}
	})
}
