package recap

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/recap/recap/internal/thread"
	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

// A Reading is the size of a request at some time.
type Reading struct {
	Time   time.Time `json:"time"`
	Tokens int       `json:"tokens"`

	// Window and Threshold are zero for a reading from an imported file.
	Window    int `json:"window,omitempty"`
	Threshold int `json:"threshold,omitempty"`
}

// A Timeline is a session's past, on all of its branches, oldest first.
type Timeline struct {
	// Readings has one whenever the size had moved by 2% of the window. For a
	// session that was only imported they are the usage that its file reports.
	Readings []Reading `json:"readings"`

	// Events has the imports, compactions, prunes and hints, by any process.
	Events []Event `json:"events"`
}

// The marks of readings: one of the Engine's own, or all of a file's.
const (
	kindGauge = "gauge"
	kindUsage = "usage"
)

// Timeline returns what the store records of a session's past. It reads no message.
func (e *Engine) Timeline(ctx context.Context, key Key) (Timeline, error) {
	return readSession(ctx, e, key, func(tx store.Tx, info store.Session) (t Timeline, _ error) {
		marks, err := e.archive.Marks(tx, info, 0)
		if err != nil {
			return t, err
		}
		var imported []Reading
		for _, mark := range marks {
			event := Event{Session: key, Time: mark.Time}
			switch mark.Kind {
			case kindGauge:
				t.Readings = append(t.Readings, Reading{Time: mark.Time})
				err = json.Unmarshal(mark.Data, &t.Readings[len(t.Readings)-1])
			case kindUsage:
				imported = nil
				event.Kind, err = EventImported, json.Unmarshal(mark.Data, &imported)
			case thread.KindPrune:
				event.Kind = EventPruned
			case thread.KindNote:
				var note thread.Note
				if err = json.Unmarshal(mark.Data, &note); note.Origin == transcript.OriginHint {
					event.Kind, event.Detail = EventHinted, note.Source
				}
			}
			if err != nil {
				return t, err
			}
			if event.Kind != "" {
				t.Events = append(t.Events, event)
			}
		}
		if t.Readings == nil {
			t.Readings = imported
		}
		compactions, err := e.archive.Compactions(tx, info, 0)
		for _, c := range compactions {
			if c.Reason != thread.ReasonImport && c.Summary != "" {
				t.Events = append(t.Events, compactedEvent(key, c))
			}
		}
		slices.SortStableFunc(t.Events, func(a, b Event) int { return a.Time.Compare(b.Time) })
		return t, err
	})
}

// lastReading returns the Engine's latest reading of a session, or the zero value.
func (e *Engine) lastReading(tx store.Tx, info store.Session) (r Reading, _ error) {
	for recent, after := 8, 1; after > 0; recent *= 8 {
		after = max(0, info.Marks-recent)
		marks, err := e.archive.Marks(tx, info, after)
		if err != nil {
			return r, err
		}
		for _, mark := range slices.Backward(marks) {
			if mark.Kind == kindGauge {
				err = json.Unmarshal(mark.Data, &r)
				return r, err
			}
		}
	}
	return r, nil
}

// usageMark records the sizes that a file reports, where they moved by 2% of the largest.
func (e *Engine) usageMark(messages []transcript.Message) (store.Mark, error) {
	largest := 0
	for i := range messages {
		largest = max(largest, messages[i].Usage.Prompt())
	}
	var readings []Reading
	var last int
	for i := range messages {
		if tokens := messages[i].Usage.Prompt(); tokens > 0 && max(tokens-last, last-tokens) > largest/50 {
			readings, last = append(readings, Reading{Time: messages[i].Time, Tokens: tokens}), tokens
		}
	}
	data, err := json.Marshal(readings)
	return store.Mark{Kind: kindUsage, Time: e.options.Now(), Data: data}, err
}
