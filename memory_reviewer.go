package recap

import (
	"context"
	"fmt"
	"sync"

	"github.com/recap/recap/internal/redact"
)

// A consultant calls the memory Reviewer in the background, so that no turn waits
// for a model. It has at most one goroutine for each project.
type consultant struct {
	engine *Engine
	ctx    context.Context
	cancel context.CancelFunc
	done   sync.WaitGroup

	mu    sync.Mutex
	again map[string]bool // for each project in hand, whether more has been said
}

func newConsultant(e *Engine) *consultant {
	ctx, cancel := context.WithCancel(context.Background())
	return &consultant{engine: e, ctx: ctx, cancel: cancel, again: map[string]bool{}}
}

func (c *consultant) add(key Key) {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, running := c.again[key.Project]
	if c.again[key.Project] = true; running || c.ctx.Err() != nil {
		return
	}
	c.done.Go(func() {
		for c.take(key.Project) {
			if _, err := c.engine.consult(c.ctx, key); err != nil && c.ctx.Err() == nil {
				c.engine.publish(Event{Kind: EventFault, Session: key, Detail: redact.String(err.Error())})
			}
		}
	})
}

func (c *consultant) take(project string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	more := c.again[project]
	if c.again[project] = false; !more {
		delete(c.again, project)
	}
	return more
}

func (c *consultant) stop() {
	c.mu.Lock()
	c.cancel()
	c.mu.Unlock()
	c.done.Wait()
}

func (e *Engine) consult(ctx context.Context, key Key) (added int, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("memory reviewer panicked: %v", cause)
		}
	}()
	added, err = e.memory.Consult(ctx, key.Project, e.options.Memory.Reviewer)
	e.memoryEvent(key, "proposed", added)
	return added, err
}
