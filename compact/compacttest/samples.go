package compacttest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/recap/recap/checkpoint"
	"github.com/recap/recap/compact"
	"github.com/recap/recap/transcript"
)

const (
	firstID      = 1001 // far from any index
	providerData = "T3BhcXVlQnl0ZXM"
)

// A sample is a stretch of conversation that a Compactor must cope with.
type sample struct {
	name     string
	messages []transcript.Message
}

func samples() []sample {
	var loop []transcript.Message
	for n := range 40 {
		loop = append(loop, round(n, fmt.Sprintf("go test ./pkg%d", n), strings.Repeat("ok  \tshop/pkg\t0.01s\n", 30))...)
	}
	signed := transcript.Assistant("The chart shows a leak.")
	signed.Parts = append([]transcript.Part{{Kind: transcript.KindReasoning, Text: "Look closely.", Opaque: providerData}}, signed.Parts...)
	picture := transcript.User("What does this chart show?")
	picture.Parts = append(picture.Parts, transcript.Part{Kind: transcript.KindImage, MediaType: "image/png", Data: providerData})

	return []sample{
		task("invoices"),
		{"one message", []transcript.Message{transcript.User("Hello")}},
		{"one very long message", []transcript.Message{transcript.User(strings.Repeat("Port the parser, and keep its error texts. ", 2000))}},
		{"a tool loop without a user's message", loop},
		{"Chinese and emoji", []transcript.Message{
			transcript.User(strings.Repeat("请把退款金额按行项目拆分，余数放在最后一行。🙂", 40)),
			transcript.Assistant(strings.Repeat("退款金额已经按行项目拆分，测试全部通过。", 40)),
		}},
		{"an image and signed reasoning", []transcript.Message{picture, signed}},
		{"empty messages and unpaired calls", []transcript.Message{
			transcript.Result("lost", "a result without its call", transcript.OutcomeUnknown),
			{Role: transcript.RoleUser},
			transcript.User("Go on with the migration."),
			{Role: transcript.RoleAssistant, Stop: transcript.StopAborted},
			transcript.Assistant("", transcript.Call("open", "bash", `{"command": "make`)),
		}},
	}
}

// task returns one request with its work and its answer.
func task(topic string) sample {
	return sample{"an ordinary task", slices.Concat(
		[]transcript.Message{transcript.User("Add a CSV export for " + topic + ", with amounts in cents.")},
		round(0, "go test ./"+topic, "ok  \tshop/"+topic+"\t0.02s"),
		[]transcript.Message{transcript.Assistant("The CSV export for " + topic + " is in " + topic + "/export.go, and its tests pass.")},
	)}
}

func round(n int, command, output string) []transcript.Message {
	id := fmt.Sprint("call", n)
	return []transcript.Message{
		transcript.Assistant("", transcript.Call(id, "bash", fmt.Sprintf(`{"command":%q}`, command))),
		transcript.Result(id, output, transcript.OutcomeOK),
	}
}

// request returns a first request that shares no memory with the sample.
func (s sample) request(b compact.Budget) compact.Request {
	return next(compact.Request{Budget: b, State: new(checkpoint.State)}, compact.Result{}, s.messages...)
}

// next returns the request that follows one and its result, as the Engine makes it.
func next(req compact.Request, result compact.Result, ms ...transcript.Message) compact.Request {
	req.Previous, req.State, req.Messages = result.Text, req.State.Clone(), slices.Clone(ms)
	for i := range req.Messages {
		m := &req.Messages[i]
		m.ID, m.Parts = max(req.State.Last+1, firstID), slices.Clone(m.Parts)
		req.State.Fold(nil, *m)
	}
	return req
}
