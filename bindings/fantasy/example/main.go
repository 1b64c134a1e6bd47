// Command example runs a fantasy agent through 100 tool rounds in a 16k window.
// The model is a script, so it needs no network.
package main

import (
	"context"
	"fmt"
	"log"
	"regexp"
	"strings"

	"charm.land/fantasy"

	"github.com/recap/recap"
	recapfantasy "github.com/recap/recap/bindings/fantasy"
	"github.com/recap/recap/store/memstore"
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	engine, err := recap.Open(ctx, "", &recap.Options{Store: memstore.New()})
	if err != nil {
		return err
	}
	defer engine.Close()
	session, err := engine.Session(ctx, recap.Key{Project: "/srv/shards", ID: "probe"})
	if err != nil {
		return err
	}
	model, probe := new(script), fantasy.NewAgentTool("probe", "Probe a shard.", probeShard)

	agent := recapfantasy.NewAgent(session, recap.Limits{Window: 16_000}, model, fantasy.WithTools(probe))

	result, err := agent.Generate(ctx, fantasy.AgentCall{Prompt: "Probe every shard, then tell me who leads shard 3."})
	if err != nil {
		return err
	}
	fmt.Printf("The agent took %d steps, and found: %s\n", len(result.Steps), result.Response.Content.Text())
	return nil
}

type shard struct {
	Number int `json:"number"`
}

func probeShard(_ context.Context, s shard, _ fantasy.ToolCall) (fantasy.ToolResponse, error) {
	return fantasy.NewTextResponse(fmt.Sprintf("shard %d is led by node-%d\n", s.Number, 700+s.Number) + strings.Repeat("a replica has caught up\n", 40)), nil
}

// A script probes 100 shards, and then looks up what has long left its view.
type script struct {
	fantasy.LanguageModel
	step int
}

func (*script) Provider() string { return "script" }

func (s *script) Generate(_ context.Context, call fantasy.Call) (*fantasy.Response, error) {
	s.step++
	next := fantasy.ToolCallContent{ToolCallID: fmt.Sprint("call", s.step), ToolName: "probe", Input: fmt.Sprintf(`{"number":%d}`, s.step)}
	if s.step == 101 {
		next.ToolName, next.Input = "history_grep", `{"pattern":"shard 3 is led"}`
	} else if s.step > 101 {
		found := call.Prompt[len(call.Prompt)-1].Content[0].(fantasy.ToolResultPart).Output.(fantasy.ToolResultOutputContentText)
		answer := regexp.MustCompile(`shard 3 is led by \S+`).FindString(found.Text)
		return &fantasy.Response{Content: fantasy.ResponseContent{fantasy.TextContent{Text: answer}}, FinishReason: fantasy.FinishReasonStop}, nil
	}
	return &fantasy.Response{Content: fantasy.ResponseContent{next}, FinishReason: fantasy.FinishReasonToolCalls}, nil
}
