package recapeino_test

import (
	"context"
	"fmt"
	"log"

	"github.com/cloudwego/eino/adk"
	"github.com/cloudwego/eino/components/model"
	"github.com/cloudwego/eino/schema"

	"github.com/recap/recap"
	recapeino "github.com/recap/recap/bindings/eino"
	"github.com/recap/recap/store/memstore"
)

func ExampleMiddleware() {
	ctx := context.Background()
	engine, err := recap.Open(ctx, "", &recap.Options{Store: memstore.New()})
	if err != nil {
		log.Fatal(err)
	}
	session, err := engine.Session(ctx, recap.Key{Project: "/home/dev/shop", ID: "refunds"})
	if err != nil {
		log.Fatal(err)
	}
	chatModel := modelFunc[*schema.Message](func(_ []*schema.Message, o *model.Options) (*schema.Message, error) { // a stand-in for a provider's
		return schema.AssistantMessage("I can call "+o.Tools[0].Name, nil), nil
	})

	agent, err := adk.NewChatModelAgent(ctx, &adk.ChatModelAgentConfig{
		Model:    chatModel,
		Handlers: []adk.ChatModelAgentMiddleware{recapeino.Middleware(session, recap.Limits{Window: 200_000})},
	})
	if err != nil {
		log.Fatal(err)
	}
	events := adk.NewRunner(ctx, adk.RunnerConfig{Agent: agent}).Query(ctx, "What can you do?")
	for event, ok := events.Next(); ok; event, ok = events.Next() {
		if event.Err != nil {
			log.Fatal(event.Err)
		}
		fmt.Println(event.Output.MessageOutput.Message.Content)
	}
	engine.Close()
	// Output: I can call history_recall
}
