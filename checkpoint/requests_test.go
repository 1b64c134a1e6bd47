package checkpoint_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/recap/recap/checkpoint"
	"github.com/recap/recap/transcript"
)

// dialogue builds messages from lines that begin with who speaks: U the user, A
// the agent, C the agent with a call (and its result), H the host, X an abort.
func dialogue(lines ...string) (ms []transcript.Message) {
	for _, line := range lines {
		switch said := strings.TrimSpace(line[1:]); line[0] {
		case 'U':
			ms = append(ms, transcript.User(said))
		case 'A':
			ms = append(ms, transcript.Assistant(said))
		case 'C':
			ms = append(ms, transcript.Assistant(said, transcript.Call("c", "bash", `{"command":"ls"}`)), transcript.Result("c", "", ""))
		case 'H':
			ms = append(ms, transcript.Message{Role: transcript.RoleUser, Origin: transcript.OriginInjected, Parts: transcript.User(said).Parts})
		case 'X':
			ms = append(ms, transcript.Message{Role: transcript.RoleAssistant, Stop: transcript.StopAborted})
		}
	}
	return ms
}

func TestRequestsKeepTheirOutcomes(t *testing.T) {
	for name, c := range map[string]struct {
		lines []string
		want  string
	}{
		"a reply that only begins is no answer":  {[]string{"U fix X", "A X is fixed.", "U add Y", "A Starting on Y."}, "answered #2; open"},
		"a call reopens":                         {[]string{"U fix X", "A The cause is plain.", "C"}, "open"},
		"the last reply answers":                 {[]string{"U fix X", "A Found it.", "C", "A Fixed."}, "answered #5"},
		"an abort interrupts":                    {[]string{"U fix X", "C", "X", "U continue"}, "interrupted; open"},
		"a slash command is other work":          {[]string{"U fix X", "A Fixed.", "H <command-name>/review</command-name>", "C", "A Reviewed."}, "answered #2"},
		"news of a task continues the request":   {[]string{"U test it", "A Running.", "H <task-notification>", "A All pass."}, "answered #4"},
		"an approval keeps its proposal":         {[]string{"U why?", "A It rounds twice. I would round once.", "U ok, do it"}, "answered #2; open approving #2"},
		"a few words answer a question":          {[]string{"U wieso?", "A Soll ich es ändern?", "U klar, gerne"}, "answered #2; open approving #2"},
		"a new request approves nothing":         {[]string{"U why?", "A Shall I fix it?", "U now write the release notes for 2.0"}, "answered #2; open"},
		"a cancellation finds what it names":     {[]string{"U ideas?", "A We could add a CSV export.", "U fix X", "A Fixed.", "U drop the CSV export idea"}, "answered #2 cancelled #5; answered #4; open"},
		"a bare cancellation means the last one": {[]string{"U fix X", "A Fixed.", "U add Y", "C", "U never mind"}, "answered #2; open cancelled #6; open"},
		"dropping a table cancels nothing":       {[]string{"U create the users table", "A Created.", "U drop the users table"}, "answered #2; open"},
	} {
		var got []string
		for _, r := range stateOf(dialogue(c.lines...)...).Requests {
			outcome := fmt.Sprintf("%s %v approving %v cancelled %v", r.Status, r.Answer.ID, r.Proposal.ID, r.Cancelled.ID)
			got = append(got, strings.NewReplacer(" approving #0", "", " cancelled #0", "", " #0", "").Replace(outcome))
		}
		if got := strings.Join(got, "; "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestWaitingEndsWhenAnyoneGoesOn(t *testing.T) {
	for _, next := range []string{"U no", "C"} {
		if question, waiting := stateOf(dialogue("U look", "A May I edit a.go?", next)...).Waiting(); waiting {
			t.Errorf("after %q, still waiting on %v", next, question)
		}
	}
}

func TestInstructionsStandUntilTheUserEndsThem(t *testing.T) {
	for name, c := range map[string]struct{ lines, want []string }{
		"word for word": {
			[]string{"U Fix it. NEVER add `Signed-off-by`!", "U 永远不要修改 go.sum。", "U 必ず gofmt を実行してください。", "U 항상 테스트를 실행하세요."},
			[]string{"NEVER add `Signed-off-by`!", "永远不要修改 go.sum。", "必ず gofmt を実行してください。", "항상 테스트를 실행하세요."},
		},
		"said twice":             {[]string{"U Never push.", "U Never push."}, []string{"Never push."}},
		"lifted":                 {[]string{"U Never touch api/gen.", "U You can touch api/gen now."}, []string{"You can touch api/gen now."}},
		"lifted and laid again":  {[]string{"U Never touch api/gen.", "U You can touch api/gen now.", "U Never touch api/gen."}, []string{"Never touch api/gen."}},
		"replaced":               {[]string{"U Always use tabs.", "U From now on use spaces instead of tabs."}, []string{"From now on use spaces instead of tabs."}},
		"the last one forgotten": {[]string{"U Never push.", "U Always sign commits.", "U Forget that rule."}, []string{"Never push.", "Forget that rule."}},
		"one exception":          {[]string{"U Never push to main.", "U push to main"}, []string{"Never push to main."}},
		"for the time being":     {[]string{"U don't commit yet", "U fix the tests"}, []string{"don't commit yet"}},
		"whose time has come":    {[]string{"U don't commit yet", "U ok, commit it"}, nil},
		"for one request":        {[]string{"U Review it. Do not make changes.", "A Two bugs.", "U fix both"}, nil},
	} {
		var got []string
		for _, in := range stateOf(dialogue(c.lines...)...).Instructions {
			got = append(got, in.Text)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestDecisionsSayWhoseTheyAre(t *testing.T) {
	got := stateOf(dialogue(
		"U Let's go with SQLite. Let's go with a CSV export too.",
		"A I think the real issue is that the cache is stale somewhere.",
		"A Found it. The root cause is that splitAmount rounds twice.",
		"U drop the CSV export idea",
	)...).Decisions
	want := []checkpoint.Decision{
		{Quote: checkpoint.Quote{ID: 1, Text: "Let's go with SQLite."}, User: true},
		{Quote: checkpoint.Quote{ID: 3, Text: "The root cause is that splitAmount rounds twice."}},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestPlanFollowsEachKindOfList(t *testing.T) {
	const want = "parse: done, CSV export: in progress"
	todos := toolUse("TodoWrite", `{"todos":[{"content":"parse","status":"completed"},{"content":"CSV export","status":"in_progress"}]}`, "")
	for name, c := range map[string]struct {
		ms   []transcript.Message
		want string
	}{
		"whole list": {todos, want},
		"steps":      {toolUse("update_plan", `{"plan":[{"step":"parse","status":"completed"},{"step":"CSV export","status":"in_progress"}]}`, ""), want},
		"one by one": {slices.Concat(
			toolUse("TaskCreate", `{"subject":"parse"}`, "Task #7 created"), toolUse("TaskCreate", `{"subject":"CSV export"}`, "Task #8 created"),
			toolUse("TaskUpdate", `{"taskId":"7","status":"completed"}`, ""), toolUse("TaskUpdate", `{"taskId":8,"status":"in_progress"}`, "")), want},
		"merged": {slices.Concat(
			toolUse("todo_write", `{"todos":[{"id":"a","content":"parse"},{"id":"b","content":"CSV export","status":"active"}]}`, ""),
			toolUse("todo_write", `{"merge":true,"todos":[{"id":"a","status":"done"}]}`, "")), want},
		"checklist":      {dialogue("A Plan:\n- [x] parse\n- [ ] CSV export"), "parse: done, CSV export: pending"},
		"a subagent":     {slices.Concat(todos, toolUse("Task", `{"prompt":"look","title":"explore"}`, "")), want},
		"item cancelled": {slices.Concat(todos, dialogue("U drop the CSV export idea")), "parse: done, CSV export: cancelled"},
		"all cancelled":  {slices.Concat(dialogue("U add reports"), todos, dialogue("U scrap that")), "parse: done, CSV export: cancelled"},
	} {
		var got []string
		for _, item := range stateOf(c.ms...).Plan.Items {
			got = append(got, item.Text+": "+string(item.Progress))
		}
		if got := strings.Join(got, ", "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestCallsWithoutIDsAreAnsweredInOrder(t *testing.T) {
	steps := stateOf(
		transcript.Assistant("", transcript.Call("", "bash", `{"command":"pwd"}`), transcript.Call("", "bash", `{"command":"whoami"}`)),
		transcript.Result("", "/shop", ""), transcript.Result("", "dev", ""),
	).Steps
	if len(steps) != 2 || steps[0].Output != "/shop" || steps[1].Output != "dev" {
		t.Errorf("got %+v", steps)
	}
}

func TestNamesThatTheAgentUsedRankFirst(t *testing.T) {
	s := stateOf(slices.Concat(
		toolUse("read", `{"path":"refund.go"}`, "func splitAmount(total int) []int {\n\treturn roundLines(total)\n}\n// see 9fXk2Lq8Zt1 on GitHub"),
		toolUse("bash", `{"command":"grep -r splitAmount .","run_in_background":false}`, ""),
	)...)
	var got []checkpoint.Name
	for _, name := range s.Names.Ranked() {
		if !name.IsFile {
			got = append(got, name)
		}
	}
	want := []checkpoint.Name{
		{Text: "splitAmount", File: "refund.go", Signature: checkpoint.Quote{ID: 2, Text: "splitAmount(total int) []int"}},
		{Text: "roundLines", File: "refund.go"},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
