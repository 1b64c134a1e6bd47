package replay_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/recap/recap"
	"github.com/recap/recap/compact"
	"github.com/recap/recap/internal/replay"
	"github.com/recap/recap/transcript"
)

// session returns a tool loop whose first result holds a name, and whose last call is given.
func session(rounds int, last string) []transcript.Message {
	messages := []transcript.Message{transcript.User("Survey the project.")}
	for n := range rounds {
		id, output, command := fmt.Sprint("c", n), strings.Repeat("an ordinary line of output\n", 150), "ls"
		switch n {
		case 0:
			output += "splitAmount"
		case rounds - 1:
			command = last
		}
		messages = append(messages,
			transcript.Assistant("", transcript.Call(id, "bash", `{"command":"`+command+`"}`)),
			transcript.Result(id, output, transcript.OutcomeOK))
	}
	return messages
}

func run(t *testing.T, messages []transcript.Message, options recap.Options) replay.Report {
	t.Helper()
	report, err := replay.Run(t.Context(), messages, 200_000, options, func(int) {})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestUsingAPrunedNameIsCharged(t *testing.T) {
	unrelated, needy := run(t, session(90, "grep otherName"), recap.Options{}), run(t, session(90, "grep splitAmount"), recap.Options{})
	if unrelated.Prunes == 0 || unrelated.Rereads != 0 || needy.Rereads != 1 || needy.Cost < unrelated.Cost+1000 || needy.Requests != 90 {
		t.Errorf("with another name %+v, with the pruned one %+v", unrelated, needy)
	}
	if unpruned := run(t, session(90, "grep splitAmount"), recap.Options{Prune: compact.Pruner{Off: true}}); unpruned.Rereads != 0 || unpruned.Cost <= needy.Cost {
		t.Errorf("without pruning %+v, with it %+v", unpruned, needy)
	}
}

func TestBaselinesAreWhatWholeRequestsWouldCost(t *testing.T) {
	messages := session(25, "ls")
	cost := func(keep int) int {
		var hundredths int
		var last []int
		for end := 1; end < len(messages); end += 2 {
			var sizes []int
			cached := true
			for i, m := range messages[:end] {
				if m.Role == transcript.RoleTool && i < end-2*keep {
					m = transcript.Result("", "[masked]", transcript.OutcomeUnknown)
				}
				sizes = append(sizes, transcript.Estimate(m))
				if cached = cached && i < len(last) && last[i] == sizes[i]; cached {
					hundredths += 10 * sizes[i]
				} else {
					hundredths += 125 * sizes[i]
				}
			}
			last = sizes
		}
		return hundredths / 100
	}
	if r := run(t, messages, recap.Options{}); r.CostUncompacted != cost(len(messages)) || r.CostMasked != cost(10) {
		t.Errorf("got %+v, want %d uncompacted and %d masked", r, cost(len(messages)), cost(10))
	}
}
