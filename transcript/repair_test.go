package transcript_test

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/internal/outline"
	"github.com/recap/recap/transcript/transcripttest"
)

type list = []transcript.Message

var (
	ask      = transcript.User("u")
	answer   = transcript.Assistant("a")
	thinking = transcript.Part{Kind: transcript.KindReasoning, Text: "t", Opaque: "signed"}
	system   = transcript.Message{Role: transcript.RoleSystem, Parts: transcript.User("s").Parts}
)

func calls(ids ...string) transcript.Message {
	m := transcript.Assistant("")
	for _, id := range ids {
		m.Parts = append(m.Parts, transcript.Call(id, "", ""))
	}
	return m
}

func result(id string) transcript.Message { return transcript.Result(id, "", transcript.OutcomeOK) }

// histories are realistic but broken, or any jumble of parts and roles.
func histories() *rapid.Generator[list] {
	part := rapid.Custom(func(t *rapid.T) transcript.Part {
		id := rapid.SampledFrom([]string{"1", "2", ""}).Draw(t, "id")
		return rapid.SampledFrom([]transcript.Part{
			ask.Parts[0], calls(id).Parts[0], result(id).Parts[0], thinking, {Kind: transcript.KindText},
			{Kind: transcript.KindImage, CallID: id}, {Kind: transcript.KindOpaque},
		}).Draw(t, "part")
	})
	jumble := rapid.SliceOf(rapid.Custom(func(t *rapid.T) transcript.Message {
		return transcript.Message{
			Role:  rapid.SampledFrom([]transcript.Role{"user", "assistant", "tool", "system", "edit", "exit"}).Draw(t, "role"),
			Parts: rapid.SliceOfN(part, 0, 4).Draw(t, "parts"),
			Stop:  rapid.SampledFrom([]transcript.Stop{"", transcript.StopAborted}).Draw(t, "stop"),
		}
	}))
	return rapid.Map(rapid.OneOf(jumble, transcripttest.Conversation(transcripttest.Options{Broken: true, MaxBytes: 64})), transcripttest.Number)
}

func TestRepairGivesAValidListOnceAndForAll(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ms := histories().Draw(t, "history")
		before := outline.Of(ms)
		repaired := transcript.Repair(ms)
		if err := transcript.Validate(repaired); err != nil {
			t.Fatalf("%v in\n%s", err, outline.Of(repaired))
		}
		if again := transcript.Repair(repaired); len(repaired) > 0 && (len(again) != len(repaired) || &again[0] != &repaired[0]) {
			t.Fatal("a valid list was copied")
		}
		if outline.Of(ms) != before {
			t.Fatal("the input was modified")
		}
		for _, m := range repaired {
			if m.Human() && (m.ID == 0 || !ms[m.ID-1].Human()) {
				t.Fatalf("%+v became a person's", m)
			}
		}
	})
}

func TestRepairIsLocal(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ms := histories().Draw(t, "history")
		whole := outline.Of(transcript.Repair(ms))
		for i := 1; i < len(ms); i++ {
			if ms[i].Role == transcript.RoleAssistant && ms[i-1].Role != transcript.RoleAssistant {
				if joined := outline.Of(slices.Concat(transcript.Repair(ms[:i]), transcript.RepairTail(ms[i:]))); joined != whole {
					t.Fatalf("split at %d:\n%s\nwhole:\n%s", i, joined, whole)
				}
			}
		}
	})
}

func TestWhatProvidersRefuseIsMended(t *testing.T) {
	const unrecorded = "«[No result was recorded for this call. It may or may not have run.]»"
	aborted := calls("1")
	aborted.Stop = transcript.StopAborted
	for name, c := range map[string]struct {
		ms   list
		want string
	}{
		"reasoning without its item": {list{ask, transcript.Assistant("", thinking), ask}, "user: «u»\nuser: «u»"},
		"reasoning before its item":  {list{ask, transcript.Assistant("", thinking), answer, ask}, "user: «u»\nassistant: reasoning «t», «a»\nuser: «u»"},
		"a result outlives its call": {list{ask, result("1"), answer, ask}, "user: «u»\nassistant: «a»\nuser: «u»"},
		"a call without a result":    {list{ask, calls("1"), ask}, "user: «u»\nassistant: call 1\ninjected: result 1 " + unrecorded + "\nuser: «u»"},
		"a call that never ran":      {list{ask, aborted, ask}, "user: «u»\nuser: «u»"},
		"results out of order":       {list{ask, calls("1", "2"), result("2"), ask, result("1")}, "user: «u»\nassistant: call 1, call 2\ntool: result 1 ok\ntool: result 2 ok\nuser: «u»"},
		"only a system message":      {list{system}, "system: «s»\ninjected: «[The conversation has no opening message.]»"},
		"a reply at the end":         {list{ask, answer}, "user: «u»\nassistant: «a»\ninjected: «[No new message from the user.]»"},
	} {
		t.Run(name, func(t *testing.T) {
			if err := transcript.Validate(c.ms); !errors.Is(err, transcript.ErrInvalid) {
				t.Errorf("Validate gives %v", err)
			}
			outline.Check(t, transcript.Repair(c.ms), c.want)
		})
	}
}

func TestNoCutInsideABatchIsValid(t *testing.T) {
	ms := list{calls("1", "2"), result("1"), result("2"), answer, ask}
	for cut := range ms {
		inside := ms[cut].Role == transcript.RoleTool
		if err := transcript.Validate(append(list{ask}, ms[cut:]...)); (err != nil) != inside {
			t.Errorf("keeping from %d: %v", cut, err)
		}
	}
}

func TestSignedReasoningStaysWholeOrGoesWhole(t *testing.T) {
	call := transcript.Part{Kind: transcript.KindCall, CallID: "1", Opaque: "a signature of Gemini's"}
	m := transcript.Assistant("", thinking, transcript.Part{Kind: transcript.KindText}, call)
	m.Native = "the host's"
	if got := transcript.Repair(list{ask, m, result("1")})[1]; !slices.Equal(got.Parts, []transcript.Part{thinking, call}) || got.Native != nil {
		t.Errorf("repaired: %+v", got)
	}
	if got := transcript.WithoutReasoning(m); !slices.Equal(got.Parts, m.Parts[1:]) || got.Native != nil {
		t.Errorf("without reasoning: %+v", got)
	}
	for _, needed := range []string{`{"id":"rs_1"}`, "reasoning_content"} {
		m.Parts[0].Opaque = needed
		if got := transcript.WithoutReasoning(m); !reflect.DeepEqual(got, m) {
			t.Errorf("reasoning with %s was removed", needed)
		}
	}
}

func TestEditsKeepPairs(t *testing.T) {
	named := func(alias string, m transcript.Message) transcript.Message { m.Alias = alias; return m }
	edit := func(target string, parts ...transcript.Part) transcript.Message {
		return transcript.Message{Role: transcript.RoleEdit, Target: target, Parts: parts}
	}
	outline.Check(t, transcript.ApplyEdits(list{
		named("a", ask), named("b", calls("1")), named("c", result("1")), named("d", ask),
		edit("a"), edit("a", answer.Parts...), edit("b", answer.Parts...), edit("c", answer.Parts...), edit("d"), edit("unknown"),
	}), "user: «a»\nassistant: «a», call 1\ntool: result 1 ok «a»")
}

func ExampleRepair() {
	history := []transcript.Message{
		transcript.User("Run the tests."),
		transcript.Assistant("", transcript.Call("c1", "bash", `{"command":"go test"}`)),
		transcript.User("Are you still there?"),
	}
	fmt.Println(transcript.Validate(history))
	for _, m := range transcript.Repair(history) {
		fmt.Println(m.Role, transcript.Render(m))
	}
	// Output:
	// invalid message list: message 2 of 3 (assistant) has a call whose result does not follow at once
	// user Run the tests.
	// assistant bash({"command":"go test"})
	// tool [No result was recorded for this call. It may or may not have run.]
	// user Are you still there?
}

func BenchmarkRepair(b *testing.B) {
	for _, rounds := range []int{400, 4000} {
		ms := transcripttest.Conversation(transcripttest.Options{MinRounds: rounds, MaxBytes: 64}).Example(1)
		ms = append(ms, answer)
		b.Run(fmt.Sprint(rounds, " rounds"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				transcript.Repair(ms)
			}
		})
	}
}
