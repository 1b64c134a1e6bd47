package store

import (
	"crypto/sha256"
	"encoding/binary"

	"github.com/klauspost/compress/zstd"
)

// An address is the SHA-256 of a blob's bytes. A blob is stored once, compressed,
// and lives for as long as some row mentions it.
type address [sha256.Size]byte

// maxBlobBytes keeps a damaged frame from claiming all memory.
const maxBlobBytes = 8 * MaxMessageBytes

func newDecoder() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxBlobBytes))
}

// blob returns a blob through the cache.
func (a *Archive) blob(tx Tx, at address) (string, error) {
	if data, ok := a.cache.get(at); ok {
		return data, nil
	}
	data, err := a.loadBlob(tx, at)
	if err == nil {
		a.cache.add(at, data)
	}
	return data, err
}

// loadBlob reads a blob from the store. Its frame carries a checksum.
func (a *Archive) loadBlob(tx Tx, at address) (string, error) {
	frame, err := tx.Get(bucketBlobs, at[:])
	if err != nil {
		return "", err
	}
	if len(frame) == 0 {
		return "", corrupt("blob %x is missing", at[:8])
	}
	decoder, err := a.decoder()
	if err != nil {
		return "", err
	}
	data, err := decoder.DecodeAll(frame, nil)
	if err != nil {
		return "", corrupt("blob %x: %v", at[:8], err)
	}
	return stringOf(data), nil
}

// addRefs changes the number of a blob's mentions and returns it. A blob goes
// with its last mention.
func addRefs(tx Tx, at address, delta int) (int, error) {
	value, err := tx.Get(bucketRefs, at[:])
	if err != nil {
		return 0, err
	}
	old, _ := binary.Varint(value)
	if refs := old + int64(delta); refs > 0 {
		return int(refs), tx.Put(bucketRefs, at[:], binary.AppendVarint(nil, refs))
	}
	if err := tx.Delete(bucketBlobs, at[:]); err != nil {
		return 0, err
	}
	return 0, tx.Delete(bucketRefs, at[:])
}

// Every row that mentions blobs begins with their addresses, so that forking,
// deleting and verifying need not understand the rest of it.

func (w *writer) addresses(list ...address) {
	w.int(len(list))
	for i := range list {
		w.raw(list[i][:])
	}
}

func (r *reader) addresses() []address {
	list := make([]address, r.count())
	for i := range list {
		r.fill(list[i][:])
	}
	return list
}

// countMentions adds delta to the references of each blob that a row mentions.
func countMentions(tx Tx, value string, delta int) error {
	r := reader{rest: value}
	list := r.addresses()
	if r.bad {
		return corrupt("malformed list of blobs")
	}
	for _, at := range list {
		if _, err := addRefs(tx, at, delta); err != nil {
			return err
		}
	}
	return nil
}
