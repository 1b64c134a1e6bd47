package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// The last note is false, and will not be in the summary.
const notes = `goal #1: Add partial refunds to the orders API; amounts must add up to the cent
decision #10: Store amounts as int64 minor units, since float64 cannot add up exactly
decision #38: Move the ledger write into the refund's transaction with PostTx
detail #1: Partial refunds in the orders API are limited to 500 a day`

// script plays the chat server.
func script(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Model    string
		Messages []struct{ Content string }
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil || len(request.Messages) < 2 {
		http.Error(w, "want a chat request", http.StatusBadRequest)
		return
	}
	if request.Model == "large" {
		http.Error(w, "insufficient quota", http.StatusTooManyRequests)
		return
	}
	answer := notes
	if calls := strings.Split(request.Messages[1].Content, "<call ")[1:]; len(calls) > 0 {
		var verdicts []string
		for i, call := range calls {
			verdicts = append(verdicts, fmt.Sprintf(`{"call":%d,"keep":%t}`, i+1, strings.Contains(call, "staging.yaml")))
		}
		answer = "[" + strings.Join(verdicts, ",") + "]"
	}
	fmt.Fprintf(w, `{"choices":[{"message":{"content":%q},"finish_reason":"stop"}]}`, answer)
}
