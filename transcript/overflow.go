package transcript

import (
	"errors"
	"slices"
	"strings"
)

// HTTP statuses, spelled out so that hosts need not link net/http.
const statusTooLarge, statusThrottled = 413, 429

// Providers have no common code for an overflow, so their wording has to serve.
var (
	overflowPhrases = []string{
		"context length", "context window", "context size", "context limit", "context overflow",
		"prompt is too long", "prompt too long", "input is too long", "input too long",
		"maximum prompt length", "maximum model length", "maximum allowed input length", "range of input length",
		"exceeds the maximum number of tokens", "exceeded model token limit", "token limit exceeded",
		"prompt token count", "too many tokens", "too many input tokens", "reduce the length of the messages",
		"request too large", "entity too large", "payload too large", "content too large", "request payload size exceeds",
		"413 status code", "status code 413", "status code: 413", "status 413", "http 413",
	}
	throttlePhrases = []string{"rate limit", "throttl", "too many requests", "per min", "please wait", "quota"}
)

// Overflow reports whether err is a provider's refusal of a request for its
// size, in tokens or in bytes. A rate limit is not one, even if it counts tokens.
func Overflow(err error) bool {
	if err == nil {
		return false
	}
	if status, ok := errors.AsType[*StatusError](err); ok {
		switch status.Status {
		case statusTooLarge:
			return true
		case statusThrottled:
			return false
		}
	}
	text := strings.ReplaceAll(strings.ToLower(err.Error()), "_", " ")
	says := func(phrase string) bool { return strings.Contains(text, phrase) }
	return slices.ContainsFunc(overflowPhrases, says) && !slices.ContainsFunc(throttlePhrases, says)
}
