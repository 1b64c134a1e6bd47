package transcript

import (
	"crypto/sha256"
	"encoding/binary"
)

// A Digest identifies a message's content.
type Digest [16]byte

// Digest hashes the role, the target and every byte of the parts. Stores keep
// digests, so the result for a given content never changes.
func (m Message) Digest() Digest {
	h := sha256.New()
	buf := make([]byte, 0, 1024)
	field := func(s string) {
		buf = binary.AppendUvarint(buf, uint64(len(s)))
		for len(buf)+len(s) > 1000 {
			n := copy(buf[len(buf):cap(buf)], s)
			h.Write(buf[:len(buf)+n])
			buf, s = buf[:0], s[n:]
		}
		buf = append(buf, s...)
	}
	field(string(m.Role))
	field(m.Target)
	for i := range m.Parts {
		p := &m.Parts[i]
		for _, s := range [...]string{string(p.Kind), p.Text, p.CallID, p.Tool, p.Args, string(p.Outcome), p.MediaType, p.Data, p.Opaque} {
			field(s)
		}
	}
	h.Write(buf)
	return Digest(h.Sum(buf[:0]))
}
