// Package bucket reads and clears buckets whose keys are tuples of numbers.
package bucket

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/recap/recap/store"
)

// A Bucket is the name of a bucket of a store.
type Bucket string

// A Key is a tuple of numbers below 2³², or the beginning of one.
type Key []int

func (k Key) bytes() []byte {
	var b []byte
	for _, n := range k {
		b = binary.BigEndian.AppendUint32(b, uint32(n))
	}
	return b
}

// end returns the least key beyond all those that begin with k.
func (k Key) end() []byte {
	if len(k) == 0 {
		return nil
	}
	return append(k.bytes(), bytes.Repeat([]byte{0xff}, 32)...)
}

// Get returns the key's value, or nil.
func (b Bucket) Get(tx store.Tx, key Key) ([]byte, error) { return tx.Get(string(b), key.bytes()) }

// Put sets the key's value.
func (b Bucket) Put(tx store.Tx, key Key, value []byte) error {
	return tx.Put(string(b), key.bytes(), value)
}

// GetJSON decodes the key's value into v, which it leaves alone if there is none.
func (b Bucket) GetJSON(tx store.Tx, key Key, v any) error {
	value, err := b.Get(tx, key)
	if err != nil || value == nil {
		return err
	}
	return b.Decode(value, v)
}

// Decode decodes one of the bucket's values.
func (b Bucket) Decode(value []byte, v any) error {
	if err := json.Unmarshal(value, v); err != nil {
		return fmt.Errorf("%w: bucket %s: %w", store.ErrCorrupt, b, err)
	}
	return nil
}

// PutJSON sets the key's value to the encoding of v.
func (b Bucket) PutJSON(tx store.Tx, key Key, v any) error {
	value, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return b.Put(tx, key, value)
}

// Each visits the keys that begin with prefix, in order, until visit fails. Both
// arguments are valid during the call, which must not write.
func (b Bucket) Each(tx store.Tx, prefix Key, visit func(Key, []byte) error) error {
	return b.scan(tx, prefix.bytes(), prefix.end(), visit)
}

// After is like Each for the keys whose next number is above n.
func (b Bucket) After(tx store.Tx, prefix Key, n int, visit func(Key, []byte) error) error {
	return b.scan(tx, append(slices.Clip(prefix), n+1).bytes(), prefix.end(), visit)
}

func (b Bucket) scan(tx store.Tx, from, to []byte, visit func(Key, []byte) error) (failed error) {
	var key Key
	err := tx.Scan(string(b), from, to, func(raw, value []byte) bool {
		for key = key[:0]; len(raw) >= 4; raw = raw[4:] {
			key = append(key, int(binary.BigEndian.Uint32(raw)))
		}
		failed = visit(key, value)
		return failed == nil
	})
	if err != nil {
		return err
	}
	return failed
}

// Clear removes the keys that begin with prefix and satisfy doomed, which may be nil.
func (b Bucket) Clear(tx store.Tx, prefix Key, doomed func(Key) bool) error {
	var keys [][]byte
	err := b.Each(tx, prefix, func(key Key, _ []byte) error {
		if doomed == nil || doomed(key) {
			keys = append(keys, key.bytes())
		}
		return nil
	})
	for i := 0; err == nil && i < len(keys); i++ {
		err = tx.Delete(string(b), keys[i])
	}
	return err
}

// Orphans describes the rows of the buckets whose first number is no session's.
func Orphans(tx store.Tx, archive *store.Archive, buckets ...Bucket) (faults []string, _ error) {
	sessions, err := archive.Sessions(tx, "")
	known := map[int]bool{}
	for _, s := range sessions {
		known[s.Num] = true
	}
	for i := 0; err == nil && i < len(buckets); i++ {
		err = buckets[i].Each(tx, nil, func(key Key, _ []byte) error {
			if len(key) > 0 && !known[key[0]] {
				known[key[0]] = true
				faults = append(faults, fmt.Sprintf("bucket %s has data of session %d, which does not exist", buckets[i], key[0]))
			}
			return nil
		})
	}
	return faults, err
}
