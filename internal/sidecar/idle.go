package sidecar

import (
	"context"
	"sync"

	"github.com/recap/recap/transcript"
)

// warmEvery is after how many messages they are indexed and folded, so that a
// compaction finds little left to do.
const warmEvery = 32

// idleWork is what goes on after a call is answered, while pi waits for its model.
type idleWork struct {
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup

	warmed   transcript.ID
	measured *summary // the compaction as of which duplicates were counted
}

func (w *idleWork) stop() {
	w.cancel()
	w.running.Wait()
}

func (s *session) workAhead() {
	w := &s.idle
	start := func(work func(context.Context) error) {
		w.running.Go(func() {
			if err := work(w.ctx); err != nil && w.ctx.Err() == nil {
				s.server.log.Warn("working ahead failed", "error", err)
			}
		})
	}
	if head := s.mirror.head; head >= w.warmed+warmEvery {
		w.warmed = head
		start(s.Warm)
	}
	if latest := s.mirror.leaf.summary; latest != w.measured {
		w.measured = latest
		start(func(ctx context.Context) error {
			_, err := s.duplicates(ctx)
			return err
		})
	}
}
