package recap

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/recap/recap/compact"
	"github.com/recap/recap/transcript"
)

// Limits describe the request that a view has to fit into.
type Limits struct {
	// Window is the model's context window; 128,000 tokens by default.
	Window int

	// Reserve is how many tokens to leave for the reply. By default it is 16,384,
	// or a quarter of the window if that is less.
	Reserve int

	// Bytes is the most that the request may take; 24 MiB by default.
	Bytes int

	// System and Tools are what the host sends beside the messages. They are only
	// measured. The session's own tools need not be listed.
	System string
	Tools  []transcript.Tool

	// Manual leaves it to the host to make the request fit: the view is neither
	// pruned nor compacted unless the agent asks, and may be too large.
	Manual bool
}

// Larger limits count as these, so that [math.MaxInt] overflows nothing.
const (
	maxWindow = 1 << 27
	maxBytes  = 1 << 30
)

func (l Limits) window() int { return min(cmp.Or(l.Window, 128_000), maxWindow) }

func (l Limits) capacity() compact.Weight {
	reserve := cmp.Or(l.Reserve, min(16_384, l.window()/4))
	return compact.Weight{Tokens: l.window() - reserve, Bytes: min(cmp.Or(l.Bytes, 24<<20), maxBytes)}
}

func (l Limits) check() error {
	if l.Window < 0 || l.Reserve < 0 || l.Bytes < 0 {
		return fmt.Errorf("recap: limits cannot be negative: window %d, reserve %d, bytes %d", l.Window, l.Reserve, l.Bytes)
	}
	if l.Reserve >= l.window() {
		return fmt.Errorf("recap: a reserve of %d tokens leaves nothing of a window of %d", l.Reserve, l.window())
	}
	return nil
}

// weighTools weighs the host's tools, and those of ours that it does not list.
func (l Limits) weighTools(ours []transcript.Tool) (w compact.Weight) {
	for i, tool := range slices.Concat(l.Tools, ours) {
		if i < len(l.Tools) || !slices.ContainsFunc(l.Tools, func(t transcript.Tool) bool { return t.Name == tool.Name }) {
			w = w.Plus(weighText(tool.Name)).Plus(weighText(tool.Description)).Plus(weighText(string(tool.Schema)))
		}
	}
	return w
}

func weighText(text string) compact.Weight {
	if text == "" {
		return compact.Weight{}
	}
	return compact.Weigh(transcript.User(text))
}

// A TooLargeError says that no view can fit, because of a part that recap may
// not shorten. Trying again with the same limits will not help.
type TooLargeError struct {
	Part     string         // the largest such part, such as "system text" or "tool definitions"
	Size     compact.Weight // of that part
	Request  compact.Weight // of the smallest request that could be made
	Capacity compact.Weight // what the limits leave for a request
}

func (e *TooLargeError) Error() string {
	unit, size, request, capacity := "tokens", e.Size.Tokens, e.Request.Tokens, e.Capacity.Tokens
	if request <= capacity {
		unit, size, request, capacity = "bytes", e.Size.Bytes, e.Request.Bytes, e.Capacity.Bytes
	}
	return fmt.Sprintf("recap: the request needs %d %s and has room for %d; its largest fixed part is the %s, at %d", request, unit, capacity, e.Part, size)
}
