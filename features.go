package recap

import (
	"context"
	"fmt"

	"github.com/recap/recap/internal/thread"
	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

// A feature hooks something optional into the Engine. Any function may be nil.
//
// What a feature derives from the archive may lag behind it, so that an
// ordinary turn pays nothing. It catches up at an import, at a compaction, and
// whenever the feature itself needs it to.
type feature struct {
	name string

	// catchUp brings the derived data up to the session's last message.
	catchUp func(store.Tx, store.Session) error

	// preload runs while an import archives all of a file's messages, and returns
	// what then takes the place of catchUp.
	preload func([]transcript.Message) func(store.Tx, store.Session) error

	forget func(store.Tx, store.Session) error // removes all that stems from a session
	verify func(store.Tx) ([]string, error)    // describes what is inconsistent
	reset  func(store.Tx) error                // removes all that catchUp can make again

	// tools returns what the feature offers a session's agent.
	tools func(*Session) []transcript.Tool

	// hint is asked once for each new message of a person, with the session
	// locked. A note with text is added to the view.
	hint func(context.Context, *prompt) (thread.Note, error)

	// archived is told, outside any transaction, that a session has been imported
	// or compacted. It must not block.
	archived func(store.Session)

	// stop ends background work, and may be called twice.
	stop func()
}

func (e *Engine) openFeatures() error {
	for _, open := range [...]func() (feature, error){e.openRecall, e.openHandoff, e.openSemantic, e.openMemory} {
		f, err := open()
		if err != nil {
			return err
		}
		e.features = append(e.features, f)
	}
	return nil
}

// catchUp brings all derived data up to the session's last message.
func (e *Engine) catchUp(tx store.Tx, info store.Session) error {
	for _, f := range e.features {
		if f.catchUp == nil {
			continue
		}
		if err := f.catchUp(tx, info); err != nil {
			return fmt.Errorf("updating %s: %w", f.name, err)
		}
	}
	return nil
}

// index is catchUp in a transaction of its own.
func (e *Engine) index(ctx context.Context, info store.Session) error {
	return e.store.Update(ctx, func(tx store.Tx) error {
		info, err := e.archive.SessionByNum(tx, info.Num)
		if err != nil {
			return err
		}
		return e.catchUp(tx, info)
	})
}

func (e *Engine) archived(info store.Session) {
	for _, f := range e.features {
		if f.archived != nil {
			f.archived(info)
		}
	}
}
