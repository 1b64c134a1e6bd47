package main

import (
	"strings"
	"testing"
)

func TestTheAgentRecoversWhatTheSummaryDropped(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"The summary has the answer: false", "<compacted-history-hints>", "The agent answers: 45s"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in\n%s", want, &out)
		}
	}
}
