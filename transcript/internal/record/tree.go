package record

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"github.com/recap/recap/transcript"
)

type sibling struct {
	parent  transcript.ID
	content transcript.Digest
}

// Locate says where the session is from now on. An empty value changes nothing.
func (b *Builder) Locate(dir, branch string) {
	b.now = place{cmp.Or(dir, b.now.dir), cmp.Or(branch, b.now.branch)}
	b.Dir = cmp.Or(b.Dir, dir)
}

// Add makes a copy of m the child of Head, and the new Head. If Head has a
// child with the same content already, that one stands for both.
func (b *Builder) Add(m transcript.Message) {
	m.ID, m.Parent = transcript.ID(len(b.Messages)+1), b.Head
	if twin := b.twin(&m); twin != m.ID {
		b.Head = twin
		return
	}
	if b.parts += len(m.Parts); b.parts > MaxParts {
		b.err = TooMany(MaxParts, "content blocks")
	} else if m.ID > MaxMessages {
		b.err = TooMany(MaxMessages, "messages")
	}
	if b.err != nil {
		return
	}
	if m.Parent == 0 {
		b.told = place{}
	}
	if b.now.dir != b.told.dir {
		m.Dir = b.now.dir
	}
	if b.now.branch != b.told.branch {
		m.Branch = b.now.branch
	}
	b.told = b.now
	m.Parts = b.keep(m.Parts)
	b.Messages, b.Head = append(b.Messages, m), m.ID
}

// twin returns the ID of m's first sibling of the same content, which may be m.
// A child that directly follows its parent is not indexed, so that a file
// without branches is never hashed.
func (b *Builder) twin(m *transcript.Message) transcript.ID {
	if m.Parent == m.ID-1 || b.err != nil {
		return m.ID
	}
	if next := &b.Messages[m.Parent]; next.Parent == m.Parent && next.Role == m.Role && next.Target == m.Target && slices.Equal(next.Parts, m.Parts) {
		return next.ID
	}
	if b.siblings == nil {
		b.siblings = map[sibling]transcript.ID{}
	}
	key := sibling{m.Parent, m.Digest()}
	b.siblings[key] = cmp.Or(b.siblings[key], m.ID)
	return b.siblings[key]
}

// keep copies parts out of a reader's scratch space, many to an allocation.
func (b *Builder) keep(parts []transcript.Part) []transcript.Part {
	if len(parts) == 0 {
		return nil
	}
	if cap(b.slab)-len(b.slab) < len(parts) {
		b.slab = make([]transcript.Part, 0, max(len(parts), min(2*b.parts, 512)))
	}
	b.slab = append(b.slab, parts...)
	return slices.Clip(b.slab[len(b.slab)-len(parts):])
}

// fingerprint names a session by its messages up to the first reply, which is
// where two runs of the same task begin to differ.
func fingerprint(ms []transcript.Message) string {
	h := sha256.New()
	for _, m := range ms {
		digest := m.Digest()
		h.Write(digest[:])
		if m.Role == transcript.RoleAssistant {
			break
		}
	}
	return hex.EncodeToString(h.Sum(nil)[:8])
}
