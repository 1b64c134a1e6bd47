// Command example runs an eino agent through 100 tool rounds in a 16k window.
// The model is a script, so it needs no network.
package main

import (
	"context"
	"fmt"
	"log"
	"regexp"
	"strings"

	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/components/model"
	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/components/tool/utils"
	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/schema"

	"github.com/recap/recap"
	recapeino "github.com/recap/recap/bindings/eino"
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
	probe, err := utils.InferTool("probe", "Probe a shard.", probeShard)
	if err != nil {
		return err
	}
	chatModel := new(script)

	agent, err := adk.NewChatModelAgent(ctx, &adk.ChatModelAgentConfig{
		Model:         chatModel,
		ToolsConfig:   adk.ToolsConfig{ToolsNodeConfig: compose.ToolsNodeConfig{Tools: []tool.BaseTool{probe}}},
		MaxIterations: 200,
		Handlers:      []adk.ChatModelAgentMiddleware{recapeino.Middleware(session, recap.Limits{Window: 16_000})},
	})
	if err != nil {
		return err
	}

	var answer string
	events := adk.NewRunner(ctx, adk.RunnerConfig{Agent: agent}).Query(ctx, "Probe every shard, then tell me who leads shard 3.")
	for event, ok := events.Next(); ok; event, ok = events.Next() {
		if event.Err != nil {
			return event.Err
		}
		answer = event.Output.MessageOutput.Message.Content
	}
	fmt.Printf("The agent took %d steps, and found: %s\n", chatModel.step, answer)
	return nil
}

type shard struct {
	Number int `json:"number"`
}

func probeShard(_ context.Context, s shard) (string, error) {
	return fmt.Sprintf("shard %d is led by node-%d\n", s.Number, 700+s.Number) + strings.Repeat("a replica has caught up\n", 40), nil
}

// A script probes 100 shards, and then looks up what has long left its view.
type script struct {
	model.BaseChatModel
	step int
}

func (s *script) Generate(_ context.Context, input []*schema.Message, _ ...model.Option) (*schema.Message, error) {
	s.step++
	next := schema.FunctionCall{Name: "probe", Arguments: fmt.Sprintf(`{"number":%d}`, s.step)}
	if s.step == 101 {
		next = schema.FunctionCall{Name: "history_grep", Arguments: `{"pattern":"shard 3 is led"}`}
	} else if s.step > 101 {
		return schema.AssistantMessage(regexp.MustCompile(`shard 3 is led by \S+`).FindString(input[len(input)-1].Content), nil), nil
	}
	return schema.AssistantMessage("", []schema.ToolCall{{ID: fmt.Sprint("call", s.step), Function: next}}), nil
}
