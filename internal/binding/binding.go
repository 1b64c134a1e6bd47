// Package binding holds what the bindings to Go frameworks have in common: the
// steps around one call to a model, and the way from a view back to the
// framework's own values.
package binding

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/recap/recap"
	"github.com/recap/recap/transcript"
)

// A Dialect translates a framework's messages, of type M, which are made of
// blocks of type B.
//
// Provider data need not survive the translation. A block that recap leaves
// alone is sent as the very value that came in.
type Dialect[M, B any] interface {
	// Split returns a message without its parts, and its blocks.
	Split(M) (transcript.Message, []B)

	// Read returns a block as one part, or as a result and what belongs to it.
	Read(B) []transcript.Part

	// Write makes a block for a text, a call, or a result and what belongs to it.
	// was is the call or result that it replaces, or the zero value.
	Write(role transcript.Role, parts []transcript.Part, was B) B

	// Join makes a message. was is the one that it replaces, or the zero value.
	Join(role transcript.Role, blocks []B, was M) M
}

// Decode translates messages.
func Decode[M, B any](d Dialect[M, B], messages []M) []transcript.Message {
	decoded := make([]transcript.Message, len(messages))
	for i := range messages {
		m, blocks := d.Split(messages[i])
		for _, b := range blocks {
			m.Parts = append(m.Parts, d.Read(b)...)
		}
		decoded[i] = m
	}
	return decoded
}

// Send calls send with the view of history, and again with a smaller view for as
// long as send reports an overflow. maxReply is the call's limit on output, or 0.
func Send[M, B any](ctx context.Context, s *recap.Session, limits recap.Limits, maxReply int, d Dialect[M, B], history []M, send func([]M) error) error {
	if limits.Reserve == 0 {
		limits.Reserve = min(maxReply, limits.Window/2)
	}
	decoded := Decode(d, history)
	for i := range decoded {
		decoded[i].Native = place(i)
	}
	for {
		view, err := s.Prepare(ctx, decoded, limits)
		if err != nil {
			return err
		}
		refusal := send(encode(d, view.Messages, history))
		if !transcript.Overflow(refusal) {
			return refusal
		}
		if _, err := s.Recover(ctx, refusal); err != nil {
			return errors.Join(err, refusal)
		}
	}
}

// Opaque returns a block that recap is to count and keep but not to read.
func Opaque(block any) transcript.Part {
	return transcript.Part{Kind: transcript.KindOpaque, Opaque: JSON(block)}
}

// JSON returns provider data for the archive. What cannot be encoded is left
// out there, and still reaches the provider.
func JSON(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

// A place is the index of a message in the history.
type place int

// encode walks back through the view and the history together, so that a changed
// message finds its own source even if call ids repeat from turn to turn.
func encode[M, B any](d Dialect[M, B], view []transcript.Message, history []M) []M {
	out := make([]M, len(view))
	end := len(history)
	for i, m := range slices.Backward(view) {
		if at, ok := m.Native.(place); ok {
			out[i], end = history[at], int(at)
			continue
		}
		var blocks []B
		var was M
		before := history[:end]
		if m.ID == 0 { // a summary or a hint, which has no source
			before = nil
		}
		for parts := m.Parts; len(parts) > 0; {
			n := blockLength(parts)
			block, at, same := find(d, before, parts[:n])
			if !same {
				block = d.Write(m.Role, parts[:n], block)
			}
			if at >= 0 {
				was, end = history[at], min(end, at)
			}
			blocks, parts = append(blocks, block), parts[n:]
		}
		out[i] = d.Join(m.Role, blocks, was)
	}
	return out
}

// blockLength returns how many of the leading parts make one block.
func blockLength(parts []transcript.Part) int {
	n := 1
	for parts[0].Kind == transcript.KindResult && n < len(parts) && parts[n].Kind != transcript.KindResult && parts[n].CallID == parts[0].CallID {
		n++
	}
	return n
}

// find returns the latest block that is the same as parts, or is the call or
// result that they shorten, with the index of its message or -1.
func find[M, B any](d Dialect[M, B], history []M, parts []transcript.Part) (block B, at int, same bool) {
	want := parts[0]
	for at, m := range slices.Backward(history) {
		_, blocks := d.Split(m)
		for _, b := range blocks {
			got := d.Read(b)
			if same := slices.Equal(got, parts); same || want.CallID != "" && got[0].Kind == want.Kind && got[0].CallID == want.CallID {
				return b, at, same
			}
		}
	}
	return block, -1, false
}

// Text returns a new message of text.
func Text[M, B any](d Dialect[M, B], role transcript.Role, text string) M {
	var noBlock B
	var noMessage M
	return d.Join(role, []B{d.Write(role, transcript.User(text).Parts, noBlock)}, noMessage)
}
