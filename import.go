package recap

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/recap/recap/internal/thread"
	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

// Import archives and indexes a session file, with a checkpoint of its active
// branch, and returns the session's key once all is on disk.
//
// Importing a file again adds nothing, and one that has grown extends its
// session. A file that differs from the stored session of the same id becomes
// a session of its own, whose id ends in "~2", "~3" and so on.
func (e *Engine) Import(ctx context.Context, file *transcript.File) (Key, error) {
	// All that needs no store runs while the archive is written.
	var work sync.WaitGroup
	defer work.Wait()
	var checkpoint struct {
		store.Compaction
		state []byte
		err   error
	}
	work.Go(func() { checkpoint.Compaction, checkpoint.state, checkpoint.err = e.checkpointOf(ctx, file) })
	derive := make([]func(store.Tx, store.Session) error, len(e.features))
	for i, f := range e.features {
		if derive[i] = f.catchUp; f.preload != nil {
			work.Go(func() { derive[i] = f.preload(file.Messages) })
		}
	}

	var info store.Session
	var added thread.Merge
	key := Key{Project: file.Dir, ID: file.ID}
	write := func(tx store.Tx) (err error) {
		if info, added, err = e.extend(tx, key, file); err != nil || len(added.Fresh) == 0 {
			return err
		}
		usage, err := e.usageMark(file.Messages)
		if err == nil {
			err = e.archive.AddMark(tx, &info, usage)
		}
		if err != nil {
			return err
		}
		if added.Renumbered { // what was prepared speaks of other ids
			return e.catchUp(tx, info)
		}
		work.Wait()
		if err = checkpoint.err; err == nil && checkpoint.Through > 0 {
			err = e.archive.Commit(tx, &info, info.Compactions, checkpoint.Compaction, checkpoint.state)
		}
		for _, catchUp := range derive {
			if err == nil && catchUp != nil {
				err = catchUp(tx, info)
			}
		}
		return err
	}
	err := e.store.Update(ctx, write)
	for n := 2; errors.Is(err, store.ErrDiverged); n++ {
		key.ID = fmt.Sprintf("%s~%d", file.ID, n)
		err = e.store.Update(ctx, write)
	}
	if err == nil {
		err = e.store.Sync(ctx)
	}
	if err != nil {
		return Key{}, err
	}
	if len(added.Fresh) > 0 {
		e.archived(info)
		e.publish(Event{Kind: EventImported, Session: info.Key, Detail: fmt.Sprintf("%d messages", len(added.Fresh))})
	}
	return info.Key, nil
}

// checkpointOf summarises a file's active branch without a model.
func (e *Engine) checkpointOf(ctx context.Context, file *transcript.File) (store.Compaction, []byte, error) {
	messages := file.Active()
	if len(messages) == 0 {
		return store.Compaction{}, nil, nil
	}
	req := e.options.wholeRequest(messages)
	summary, err := order{}.summarize(ctx, req)
	if err != nil {
		return store.Compaction{}, nil, err
	}
	c, state, err := record(summary, req.State, thread.ReasonImport)
	c.At, c.Through, c.Time = file.Head, file.Head, messages[len(messages)-1].Time
	if c.Time.IsZero() {
		c.Time = e.options.Now()
	}
	return c, state, err
}

// extend adds what is new in the file to a session.
func (e *Engine) extend(tx store.Tx, key Key, file *transcript.File) (info store.Session, added thread.Merge, err error) {
	if info, err = e.ensure(tx, key); err != nil {
		return info, added, err
	}
	links, err := e.archive.Links(tx, info, 0)
	if err != nil {
		return info, added, err
	}
	added = thread.MergeFile(links, file)
	add := func() error { return e.archive.AppendFile(tx, &info, added.Fresh, file.Records, e.options.Now()) }
	// A JSON document is rewritten whole when it grows.
	grown := len(added.Fresh) > 0 && !added.Renumbered && len(links)+len(added.Fresh) == len(file.Messages)
	if err = add(); errors.Is(err, store.ErrDiverged) && file.Format == "openai" && grown {
		if err = e.archive.DropRecords(tx, &info); err == nil {
			err = add()
		}
	}
	if err == nil && len(added.Fresh) > 0 && info.Head != added.Head {
		err = e.archive.SetHead(tx, &info, added.Head)
	}
	return info, added, err
}

// Export writes the records of an imported session as they were read, one a line.
func (e *Engine) Export(ctx context.Context, key Key, w io.Writer) error {
	lines, err := readSession(ctx, e, key, func(tx store.Tx, info store.Session) (lines int, _ error) {
		for record, err := range e.archive.Records(tx, info) {
			if err == nil {
				_, err = fmt.Fprintf(w, "%s\n", record)
			}
			if err != nil {
				return lines, err
			}
			lines++
		}
		return lines, nil
	})
	if err == nil && lines == 0 {
		return fmt.Errorf("records of %s, which no file was imported into: %w", key.ID, ErrNotFound)
	}
	return err
}
