package recap

import (
	"context"
	"sync"
	"time"
)

// An EventKind says what happened.
type EventKind string

// The kinds of event.
const (
	EventCompacted EventKind = "compacted"
	EventPruned    EventKind = "pruned"
	EventHinted    EventKind = "hinted"
	EventImported  EventKind = "imported"
	EventDeleted   EventKind = "deleted"
	EventMemory    EventKind = "memory"
	EventDedup     EventKind = "dedup"
	EventFault     EventKind = "fault" // something failed, and the Engine went on
)

// An Event tells of something that the Engine did. It holds no conversation text.
type Event struct {
	Kind    EventKind `json:"kind"`
	Session Key       `json:"session"`
	Time    time.Time `json:"time"`
	Detail  string    `json:"detail,omitempty"`

	// The size of the request before and after a compaction or pruning.
	TokensBefore int `json:"tokens_before,omitempty"`
	TokensAfter  int `json:"tokens_after,omitempty"`
}

// Subscribe returns this Engine's events from now on. The channel is closed
// when ctx ends or the Engine closes. The Engine never waits for a subscriber:
// one that falls 256 events behind misses those that follow.
func (e *Engine) Subscribe(ctx context.Context) <-chan Event {
	f, events := &e.feed, make(chan Event, 256)
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed {
		close(events)
		return events
	}
	if f.subscribers == nil {
		f.subscribers = map[chan Event]func() bool{}
	}
	f.subscribers[events] = context.AfterFunc(ctx, func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.drop(events)
	})
	return events
}

// publish dates an event, logs it and hands it to the subscribers.
func (e *Engine) publish(event Event) {
	event.Time = e.options.Now()
	log := e.options.Logger.Debug
	if event.Kind == EventFault {
		log = e.options.Logger.Warn
	}
	log(string(event.Kind), "session", event.Session.ID, "detail", event.Detail, "before", event.TokensBefore, "after", event.TokensAfter)

	e.feed.mu.Lock()
	defer e.feed.mu.Unlock()
	for events := range e.feed.subscribers {
		select {
		case events <- event:
		default:
		}
	}
}

type feed struct {
	mu          sync.Mutex
	subscribers map[chan Event]func() bool // each with what releases its context
	closed      bool
}

func (f *feed) drop(events chan Event) {
	if release, ok := f.subscribers[events]; ok {
		release()
		close(events)
		delete(f.subscribers, events)
	}
}

func (f *feed) close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closed = true
	for events := range f.subscribers {
		f.drop(events)
	}
}
