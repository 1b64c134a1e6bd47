package faults_test

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/ncruces/go-sqlite3/util/vfsutil"
	"github.com/ncruces/go-sqlite3/vfs"
)

// An op is a kind of call to a file.
type op int

const (
	opRead op = 1 << iota
	opWrite
	opSync
	opTruncate
)

// A disk is the real file system, except that it fails on cue and remembers what
// a loss of power would leave of each file.
type disk struct {
	vfs.VFS

	mu sync.Mutex
	// fault is asked before each call. If it fails a write, half of it is written.
	fault func(op) error
	files map[string]*platter
}

// A platter is a file as of its last sync, and the changes since.
type platter struct {
	synced  []byte
	pending []change
}

type change struct {
	offset int64
	data   []byte // nil for a truncation
}

func (c change) apply(file []byte) []byte {
	if end := int(c.offset) + len(c.data); end > len(file) {
		file = append(file, make([]byte, end-len(file))...)
	}
	if c.data == nil {
		return file[:c.offset]
	}
	copy(file[c.offset:], c.data)
	return file
}

// newDisk registers a disk under the test's name.
func newDisk(t *testing.T, fault func(op) error) *disk {
	d := &disk{VFS: vfs.Find("os"), fault: fault, files: map[string]*platter{}}
	vfs.Register(t.Name(), d)
	t.Cleanup(func() { vfs.Unregister(t.Name()) })
	return d
}

func (d *disk) OpenFilename(name *vfs.Filename, flags vfs.OpenFlag) (vfs.File, vfs.OpenFlag, error) {
	f, flags, err := vfsutil.WrapOpenFilename(d.VFS, name, flags)
	if err != nil {
		return nil, flags, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	p := d.files[name.String()]
	if p == nil {
		if p = new(platter); name.String() != "" {
			d.files[name.String()] = p
		}
	}
	return &file{f, d, p}, flags, nil
}

func (d *disk) Delete(name string, syncDir bool) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.files, name)
	return d.VFS.Delete(name, syncDir)
}

// wreck writes to dir what a loss of power could leave: the synced bytes, and of
// the later changes those that r picks, some of them torn at a sector's edge.
func (d *disk) wreck(t *testing.T, dir string, r *rand.Rand) {
	share := r.IntN(3) * 45 // percent of the changes that reach the disk
	for _, name := range slices.Sorted(maps.Keys(d.files)) {
		data := slices.Clone(d.files[name].synced)
		for _, c := range d.files[name].pending {
			if len(c.data) > 512 && r.IntN(10) == 0 {
				c.data = c.data[:512-c.offset%512]
			}
			if r.IntN(100) < share {
				data = c.apply(data)
			}
		}
		must(t, os.WriteFile(filepath.Join(dir, filepath.Base(name)), data, 0o600))
	}
}

type file struct {
	vfs.File
	disk    *disk
	platter *platter
}

func (f *file) SharedMemory() vfs.SharedMemory { return vfsutil.WrapSharedMemory(f.File) }

// do runs a call with the disk locked, and tells it of the fault that strikes it.
func (f *file) do(kind op, call func(fault error) error) error {
	f.disk.mu.Lock()
	defer f.disk.mu.Unlock()
	fault := f.disk.fault(kind)
	if fault != nil && kind != opWrite {
		return fault
	}
	return call(fault)
}

func (f *file) ReadAt(p []byte, offset int64) (n int, err error) {
	err = f.do(opRead, func(error) error {
		n, err = f.File.ReadAt(p, offset)
		return err
	})
	return n, err
}

func (f *file) WriteAt(p []byte, offset int64) (n int, err error) {
	err = f.do(opWrite, func(fault error) error {
		if fault != nil {
			p = p[:len(p)/2]
		}
		f.platter.pending = append(f.platter.pending, change{offset, append([]byte{}, p...)})
		n, err = f.File.WriteAt(p, offset)
		return cmp.Or(fault, err)
	})
	return n, err
}

func (f *file) Truncate(size int64) error {
	return f.do(opTruncate, func(error) error {
		f.platter.pending = append(f.platter.pending, change{offset: size})
		return f.File.Truncate(size)
	})
}

// Sync spares the real disk, whose power stays on.
func (f *file) Sync(vfs.SyncFlag) error {
	return f.do(opSync, func(error) error {
		for _, c := range f.platter.pending {
			f.platter.synced = c.apply(f.platter.synced)
		}
		f.platter.pending = nil
		return nil
	})
}
