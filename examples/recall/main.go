// Recall shows an agent recovering a fact that its summary dropped. A script
// stands in for the model, so it runs offline.
//
//	go run ./examples/recall
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/recap/recap"
	"github.com/recap/recap/examples/sessions"
	"github.com/recap/recap/recall"
	"github.com/recap/recap/store/memstore"
	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/sessionfile"
)

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer) error {
	engine, err := recap.Open(ctx, "", &recap.Options{Store: memstore.New()})
	if err != nil {
		return err
	}
	defer engine.Close()
	session, err := compacted(ctx, engine)
	if err != nil {
		return err
	}

	const question = "What was the refund timeout set to?"
	if err := session.Append(ctx, transcript.User(question)); err != nil {
		return err
	}
	view, err := session.View(ctx, recap.Limits{Window: 32_000})
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "The user asks: %s\nThe summary has the answer: %v\n\n", question, strings.Contains(view.Compaction.Summary, "45s"))
	fmt.Fprintf(out, "recap adds a hint:\n%s\n\n", view.Messages[len(view.Messages)-1].Text())

	// The agent searches, and reads the best hit whole to be sure.
	call := func(name, args string) (string, error) {
		tools := session.Tools()
		tool := tools[slices.IndexFunc(tools, func(t transcript.Tool) bool { return t.Name == name })]
		result, err := tool.Run(ctx, []byte(args))
		fmt.Fprintf(out, "The agent calls %s(%s):\n%s\n\n", name, args, strings.TrimSpace(result))
		return result, err
	}
	hits, err := call(recall.ToolRecall, `{"query":"refund timeout","limit":2}`)
	if err != nil {
		return err
	}
	id := regexp.MustCompile(`#\d+`).FindString(hits)
	original, err := call(recall.ToolExpand, `{"id":"`+id+`","before":1,"after":0}`)
	if err != nil {
		return err
	}
	value := regexp.MustCompile(`refund_timeout: (\S+)`).FindStringSubmatch(original)
	if value == nil {
		return errors.New("the agent did not find the timeout")
	}
	fmt.Fprintf(out, "The agent answers: %s, according to %s.\n", value[1], id)
	return nil
}

// compacted returns a session whose whole history has given way to a summary.
func compacted(ctx context.Context, engine *recap.Engine) (*recap.Session, error) {
	file, err := sessionfile.Read(sessions.Refunds)
	if err != nil {
		return nil, err
	}
	session, err := engine.Session(ctx, recap.Key{Project: file.Dir, ID: file.ID})
	if err != nil {
		return nil, err
	}
	history := file.Active()
	if err := session.Sync(ctx, history); err != nil {
		return nil, err
	}
	_, err = session.Compact(ctx, recap.CompactOptions{Through: transcript.ID(len(history))})
	return session, err
}
