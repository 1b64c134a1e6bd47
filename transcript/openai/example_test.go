package openai_test

import (
	"context"
	"fmt"
	"log"

	"github.com/recap/recap"
	"github.com/recap/recap/store/memstore"
	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/openai"
)

// An agent that keeps its history as chat messages passes it through a session
// before each request.
func Example() {
	ctx := context.Background()
	engine, err := recap.Open(ctx, "", &recap.Options{Store: memstore.New()})
	if err != nil {
		log.Fatal(err)
	}
	session, err := engine.Session(ctx, recap.Key{Project: "shop", ID: "refunds"})
	if err != nil {
		log.Fatal(err)
	}
	messages := []byte(`[{"role": "user", "name": "ann", "content": "Add partial refunds."}]`)

	history, err := openai.Decode(messages)
	if err != nil {
		log.Fatal(err)
	}
	view, err := session.Prepare(ctx, history, recap.Limits{Window: 128_000})
	if err != nil {
		log.Fatal(err)
	}
	request := map[string]any{"messages": openai.Encode(view.Messages), "tools": openai.Tools(session.Tools())}

	fmt.Printf("%s %v\n", request["messages"], engine.Close())
	// Output: [{"role": "user", "name": "ann", "content": "Add partial refunds."}] <nil>
}

func ExampleUsage() {
	usage := openai.Usage([]byte(`{"usage":{"prompt_tokens":900,"prompt_tokens_details":{"cached_tokens":600}}}`))
	fmt.Println(usage.Prompt(), usage.Input, usage.CacheRead)
	// Output: 900 300 600
}

func ExampleTools() {
	fmt.Println(string(openai.Tools([]transcript.Tool{{Name: "now", Description: "Tells the time.", Schema: []byte(`{"type":"object"}`)}})))
	// Output: [{"type":"function","function":{"name":"now","description":"Tells the time.","parameters":{"type":"object"}}}]
}

func ExampleRead() {
	file, _ := openai.Read([]byte(`{"role":"tool","content":"OBSERVATION:\n2 passed\n[Command finished with exit code 0]"}
{"role":"tool","content":"OBSERVATION:\nERROR:\nNo replacement was performed."}
{"role":"tool","content":"OBSERVATION:\nwaiting\n[Command finished with exit code -1]"}`))
	for _, m := range file.Messages {
		fmt.Printf("%q ", m.Parts[0].Outcome)
	}
	// Output: "ok" "failed" ""
}
