package semantic

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/recap/recap/store"
)

// A Worker catches sessions up in the background. Its goroutine runs only while
// there is work.
type Worker struct {
	index  *Index
	failed func(store.Session, error)
	ctx    context.Context
	cancel context.CancelFunc
	done   sync.WaitGroup

	mu       sync.Mutex
	queue    []store.Session
	running  bool
	failedAt time.Time
}

// NewWorker returns a Worker that tells of each failure, and then rests.
func NewWorker(x *Index, failed func(store.Session, error)) *Worker {
	ctx, cancel := context.WithCancel(context.Background())
	return &Worker{index: x, failed: failed, ctx: ctx, cancel: cancel}
}

// Add asks for a session to be caught up, and returns at once.
func (w *Worker) Add(s store.Session) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.index.Stored() || w.ctx.Err() != nil {
		return
	}
	if !slices.ContainsFunc(w.queue, func(q store.Session) bool { return q.Num == s.Num }) {
		w.queue = append(w.queue, s)
	}
	if !w.running && time.Since(w.failedAt) >= rest {
		w.running = true
		w.done.Go(w.run)
	}
}

func (w *Worker) run() {
	for s, ok := w.take(); ok; s, ok = w.take() {
		if _, err := w.index.CatchUp(w.ctx, s.Num); err != nil && w.ctx.Err() == nil && !errors.Is(err, store.ErrNotFound) {
			w.failed(s, err)
			w.mu.Lock()
			w.failedAt = time.Now()
			w.mu.Unlock()
		}
	}
}

func (w *Worker) take() (s store.Session, ok bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.running = len(w.queue) > 0 && w.ctx.Err() == nil && time.Since(w.failedAt) >= rest; w.running {
		s, w.queue = w.queue[0], w.queue[1:]
	}
	return s, w.running
}

// Stop abandons the batch in hand and waits for the goroutine.
func (w *Worker) Stop() {
	w.mu.Lock()
	w.cancel()
	w.mu.Unlock()
	w.done.Wait()
}
