package twophase_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/recap/recap/compact/twophase"
)

func Example() {
	// Stand-ins for two models. The first invents a number, so its answer is refused.
	careless := &script{notes: "detail #1: The gateway allows 500 requests a minute"}
	careful := &script{
		notes:    "detail #1: The gateway allows 300 requests a minute",
		verdicts: `[{"call":1,"keep":false},{"call":2,"keep":true,"quote":"4500ms"},{"call":3,"keep":false}]`,
	}
	compactor := twophase.Compactor{
		Models:        []twophase.Model{{Name: "careless", Ask: careless.ask}, {Name: "careful", Ask: careful.ask}},
		VerdictModels: []twophase.Model{{Name: "careful", Ask: careful.ask}},
	}

	result, err := compactor.Compact(context.Background(), request(refunds()...))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Faults[0])
	fmt.Println(strings.Join(strings.Split(result.Text, "\n")[:5], "\n"))
	// Output:
	// intent, careless: the conversation supports no line of the answer
	// ## Notes, in a model's words
	// - #1 (user) detail: The gateway allows 300 requests a minute
	//
	// ## Tool results worth keeping
	// - #5 bash(cat gateway.yaml) returned: settlement_delay: 4500ms
}

func ExampleChat() {
	local := twophase.Chat{URL: "http://localhost:11434/v1", Model: "qwen3:8b"}
	compactor := twophase.Compactor{
		Models: []twophase.Model{{Name: local.Model, Ask: local.Ask, Window: 8192}},
	}
	fmt.Println(compactor.Models[0].Name)
	// Output: qwen3:8b
}
