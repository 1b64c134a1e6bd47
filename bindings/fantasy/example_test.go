package recapfantasy_test

import (
	"context"
	"fmt"
	"log"

	"charm.land/fantasy"

	"github.com/recap/recap"
	recapfantasy "github.com/recap/recap/bindings/fantasy"
	"github.com/recap/recap/store/memstore"
)

func ExampleNewAgent() {
	ctx := context.Background()
	engine, err := recap.Open(ctx, "", &recap.Options{Store: memstore.New()})
	if err != nil {
		log.Fatal(err)
	}
	session, err := engine.Session(ctx, recap.Key{Project: "/home/dev/shop", ID: "refunds"})
	if err != nil {
		log.Fatal(err)
	}
	languageModel := model{answer: func(call fantasy.Call) (*fantasy.Response, error) { // a stand-in for a provider's
		return says("I can call "+call.Tools[0].GetName(), fantasy.FinishReasonStop), nil
	}}

	agent := recapfantasy.NewAgent(session, recap.Limits{Window: 200_000}, languageModel)
	result, err := agent.Generate(ctx, fantasy.AgentCall{Prompt: "What can you do?"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Response.Content.Text())
	engine.Close()
	// Output: I can call history_recall
}
