package store_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"slices"
	"testing"

	"github.com/recap/recap/store"
)

// populated returns an archive with rows in every bucket.
func populated(t tester) (*fixture, store.Session) {
	f := inMemory(t)
	s, ms := f.create("refunds"), conversation(0, 40)
	ms[3].Parts[0].Text = prose(0, 9000)
	f.add(&s, ms...)
	must(t, f.addRecords(&s, recordsOf(ms)))
	f.update(func(tx store.Tx) error {
		return errors.Join(f.AddMark(tx, &s, store.Mark{Kind: "pin"}), f.Commit(tx, &s, 0, store.Compaction{Summary: "so far"}, []byte("{}")))
	})
	f.verify()
	return f, s
}

type entry struct {
	bucket     string
	key, value []byte
}

func (f *fixture) entries() (list []entry) {
	for _, bucket := range buckets {
		f.update(func(tx store.Tx) error {
			return tx.Scan(bucket, nil, nil, func(key, value []byte) bool {
				list = append(list, entry{bucket, bytes.Clone(key), bytes.Clone(value)})
				return true
			})
		})
	}
	return list
}

// resummed makes a changed row pass its checksum.
func resummed(value []byte) []byte {
	value = value[:max(len(value)-crc32.Size, 0)]
	return binary.LittleEndian.AppendUint32(value, crc32.ChecksumIEEE(value))
}

var errUndo = errors.New("undo")

func TestVerifyNoticesAnyRowThatIsLostOrCut(t *testing.T) {
	f, _ := populated(t)
	for _, e := range f.entries() {
		for name, damage := range map[string]func(store.Tx) error{
			"lost": func(tx store.Tx) error { return tx.Delete(e.bucket, e.key) },
			"cut":  func(tx store.Tx) error { return tx.Put(e.bucket, e.key, e.value[:len(e.value)-1]) },
		} {
			_ = f.try(func(tx store.Tx) error {
				must(t, damage(tx))
				if faults, err := f.Verify(tx); len(faults) == 0 || err != nil {
					t.Errorf("%s row %x of %s: got %q, %v", name, e.key, e.bucket, faults, err)
				}
				return errUndo
			})
		}
	}
}

func TestASessionOfANewerFormatIsRefused(t *testing.T) {
	f, s := populated(t)
	for _, e := range f.entries() {
		if e.bucket == "sessions" {
			e.value[0] += 2 // a varint
			f.update(func(tx store.Tx) error { return tx.Put(e.bucket, e.key, resummed(e.value)) })
		}
	}
	if err := f.try(func(tx store.Tx) error { return f.SetHead(tx, &s, 1) }); !errors.Is(err, store.ErrNewer) {
		t.Errorf("got %v", err)
	}
}

// Damage never yields another text, and even a row that passes its checksum
// causes no panic.
func FuzzDamagedRow(fz *testing.F) {
	f, sound := populated(fz)
	entries, want := f.entries(), f.messages(sound)
	for i, e := range entries {
		for _, at := range []int{0, 1, 19, len(e.value) / 2, len(e.value) - 5} {
			fz.Add(uint(i), uint(at), []byte{0x7e}, (i+at)%2 == 0)
		}
	}
	fz.Fuzz(func(t *testing.T, row, at uint, patch []byte, resum bool) {
		e := entries[row%uint(len(entries))]
		value := bytes.Clone(e.value)
		copy(value[at%uint(len(value)):], patch)
		if resum {
			value = resummed(value)
		}
		_ = f.db.Update(t.Context(), func(tx store.Tx) error {
			must(t, tx.Put(e.bucket, e.key, value))
			a := store.NewArchive()
			s, err := a.Session(tx, sound.Key)
			if err != nil {
				return err
			}
			for m, err := range a.Messages(tx, s, 1, s.Last) {
				if err == nil && !resum && m.Digest() != want[m.ID-1].Digest() {
					t.Errorf("message %v has changed without an error", m.ID)
				}
			}
			_, _ = a.Verify(tx)
			if links, err := a.Links(tx, s, 0); err == nil {
				store.NewBranch(links, s.Head)
			}
			_, _ = a.Links(tx, s, 5)
			_, _ = a.State(tx, s, 1)
			_, _ = a.Fork(tx, s, store.Key{ID: "fork"}, s.Last, epoch)
			_ = a.Append(tx, &s, numbered(s, slices.Clone(want[:20])), epoch)
			_ = a.AppendFile(tx, &s, nil, append(recordsOf(want), []byte("more")), epoch)
			_ = a.Delete(tx, s)
			return errUndo
		})
	})
}
