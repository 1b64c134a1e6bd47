package store

import (
	"crypto/sha256"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/klauspost/compress/zstd"
)

const (
	maxWorkers  = 4
	workerBytes = 64 << 10 // the least that is worth another goroutine
	queueBytes  = 4 << 20  // the most that waits to be compressed
)

func newEncoder() (*zstd.Encoder, error) {
	return zstd.NewWriter(nil,
		zstd.WithEncoderLevel(zstd.SpeedFastest),
		zstd.WithAllLitEntropyCompression(true), // base64 has no matches, yet shrinks by a quarter
		zstd.WithEncoderConcurrency(min(runtime.GOMAXPROCS(0), maxWorkers)),
		zstd.WithWindowSize(512<<10),
		zstd.WithLowerEncoderMem(true),
		zstd.WithZeroFrames(true))
}

// A packer adds blobs in a transaction. It queues the new ones, to compress them
// on several cores, so they can be read only after flush.
type packer struct {
	archive *Archive
	tx      Tx
	queue   []queued
	size    int
}

type queued struct {
	at    address
	data  string
	frame []byte
}

// add counts one mention of a blob, and reports whether the store had it already.
func (p *packer) add(data string) (at address, shared bool, err error) {
	at = sha256.Sum256(bytesOf(data))
	refs, err := addRefs(p.tx, at, 1)
	if err != nil || refs > 1 {
		return at, true, err
	}
	p.queue = append(p.queue, queued{at: at, data: data})
	if p.size += len(data); p.size >= queueBytes {
		err = p.flush()
	}
	return at, false, err
}

func (p *packer) flush() error {
	if len(p.queue) == 0 {
		return nil
	}
	encoder, err := p.archive.encoder()
	if err != nil {
		return err
	}
	var (
		wg   sync.WaitGroup
		next atomic.Int64
	)
	queue := p.queue
	work := func() {
		for i := next.Add(1) - 1; i < int64(len(queue)); i = next.Add(1) - 1 {
			blob := &queue[i]
			blob.frame = encoder.EncodeAll(bytesOf(blob.data), make([]byte, 0, len(blob.data)/3+64))
		}
	}
	for range min(runtime.GOMAXPROCS(0), maxWorkers, len(queue), p.size/workerBytes) - 1 {
		wg.Go(work)
	}
	work()
	wg.Wait()

	p.queue, p.size = nil, 0
	for i := range queue {
		if err := p.tx.Put(bucketBlobs, queue[i].at[:], queue[i].frame); err != nil {
			return err
		}
	}
	return nil
}
