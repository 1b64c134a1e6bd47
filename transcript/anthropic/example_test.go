package anthropic_test

import (
	"fmt"

	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/anthropic"
)

func Example() {
	history, err := anthropic.Decode([]byte(`[{"role":"user","content":"Go on."}]`))
	if err != nil {
		fmt.Println(err)
		return
	}
	view := append([]transcript.Message{transcript.User("Summary: the tests pass.")}, history...)
	_, messages := anthropic.Encode(view)
	fmt.Println(string(messages))
	// Output: [{"role":"user","content":[{"type":"text","text":"Summary: the tests pass."},{"type":"text","text":"Go on."}]}]
}

func ExampleEncode() {
	system, messages := anthropic.Encode([]transcript.Message{
		{Role: transcript.RoleSystem, Parts: transcript.User("Be brief.").Parts},
		transcript.User("Patch it."),
		transcript.Assistant("", transcript.Call("call|1", "apply_patch", "*** Begin Patch")),
		transcript.Result("call|1", "", transcript.OutcomeFailed),
	})
	fmt.Println(system)
	fmt.Println(string(messages))
	// Output:
	// Be brief.
	// [{"role":"user","content":[{"type":"text","text":"Patch it."}]},{"role":"assistant","content":[{"type":"tool_use","id":"call_1","name":"apply_patch","input":{"input":"*** Begin Patch"}}]},{"role":"user","content":[{"type":"tool_result","tool_use_id":"call_1","content":"The call failed.","is_error":true}]}]
}

func ExampleUsage() {
	usage := anthropic.Usage([]byte(`{"usage":{"input_tokens":10,"cache_read_input_tokens":3000,"cache_creation_input_tokens":200}}`))
	fmt.Println(usage.Prompt())
	// Output: 3210
}

func ExampleTools() {
	fmt.Println(string(anthropic.Tools([]transcript.Tool{{Name: "now", Description: "Tells the time."}})))
	// Output: [{"name":"now","description":"Tells the time.","input_schema":{"type":"object"}}]
}
