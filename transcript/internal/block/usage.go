package block

import (
	"github.com/recap/recap/internal/jsonscan"
	"github.com/recap/recap/transcript"
)

// Usage reads a usage report as pi, Anthropic or OpenAI words it.
func Usage(s *jsonscan.Scanner) (u transcript.Usage) {
	included := 0 // OpenAI counts cached tokens as input too
	for key := range s.Object() {
		switch key {
		case "input", "input_tokens", "prompt_tokens":
			u.Input = s.Int()
		case "output", "output_tokens", "completion_tokens":
			u.Output = s.Int()
		case "cacheRead", "cache_read_input_tokens":
			u.CacheRead = s.Int()
		case "cacheWrite", "cache_creation_input_tokens":
			u.CacheWrite = s.Int()
		case "cached_input_tokens", "cached_tokens":
			included = s.Int()
		case "prompt_tokens_details", "input_tokens_details":
			included = Usage(s).CacheRead
		}
	}
	if included > 0 {
		u.Input, u.CacheRead = max(u.Input-included, 0), included
	}
	return u
}

// Stop translates a provider's reason for ending a reply.
func Stop(reason string) transcript.Stop {
	switch reason {
	case "length", "max_tokens", "model_context_window_exceeded":
		return transcript.StopLength
	case "error":
		return transcript.StopError
	case "aborted":
		return transcript.StopAborted
	}
	return ""
}
