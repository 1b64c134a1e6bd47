package twophase_test

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/recap/recap/compact"
	"github.com/recap/recap/compact/twophase"
	"github.com/recap/recap/transcript"
)

// TestLiveModel runs against the chat server at RECAP_TEST_CHAT_URL, and logs
// what its model said. However poor that is, the summary must be valid and useful.
func TestLiveModel(t *testing.T) {
	url := os.Getenv("RECAP_TEST_CHAT_URL")
	if url == "" {
		t.Skip("RECAP_TEST_CHAT_URL is not set")
	}
	chat := twophase.Chat{URL: url, Model: os.Getenv("RECAP_TEST_CHAT_MODEL")}
	logged := func(ctx context.Context, p transcript.Prompt) (transcript.Message, error) {
		reply, err := chat.Ask(ctx, p)
		t.Logf("the model said (stop %q, error %v):\n%s", reply.Stop, err, reply.Text())
		return reply, err
	}
	req := request(append(refunds(),
		transcript.User("Never touch the generated files under api/gen. Refunds older than 90 days must be refused."),
		transcript.Assistant("Refunds older than 90 days now return ErrTooOld. Next I will move the ledger write into the transaction."),
	)...)
	c := twophase.Compactor{Models: []twophase.Model{{Ask: logged, Window: 2048}}, Timeout: 5 * time.Minute}

	summary, err := compact.Summarize(t.Context(), c, req)
	if err != nil || !req.Budget.Fits(summary.Text) || summary.Story.Usage.Output == 0 {
		t.Fatalf("error %v, result %+v", err, summary.Story)
	}
	t.Logf("path %q, usage %+v, faults %q\n%s", summary.Story.Path, summary.Story.Usage, summary.Story.Faults, summary.Text)
	for _, want := range []string{"partial refunds", "300 requests", "api/gen", "90 days"} {
		if !strings.Contains(summary.Text, want) {
			t.Errorf("the summary lacks %q", want)
		}
	}
}
