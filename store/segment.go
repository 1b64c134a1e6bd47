package store

import (
	"github.com/recap/recap/transcript"
)

const (
	// blockBytes is how much of the log is compressed together. Larger blocks
	// are smaller on disk, but reading one message decompresses its whole block.
	blockBytes = 16 << 10

	// apartBytes is the size from which a text is a blob of its own, stored once
	// however many messages and sessions repeat it.
	apartBytes = 8 << 10
)

// A segment is a row of the log: a run of messages. The newest messages are
// loose, one to a row and uncompressed, so that appending is a small write. Once
// they fill a block they are sealed: their bodies become one blob, and their
// links a row of their own.
type segment struct {
	first, last transcript.ID
	texts       []address // the texts that the bodies keep apart
	sealed      bool

	block      address // if sealed
	link, body string  // if loose
}

func (g *segment) encode() []byte {
	w := writer{make([]byte, 0, 48+len(g.texts)*len(address{})+len(g.link)+len(g.body))}
	if g.sealed {
		w.addresses(append(g.texts, g.block)...)
	} else {
		w.addresses(g.texts...)
	}
	w.int(int(g.last - g.first))
	w.string(g.link)
	w.string(g.body)
	return w.buf
}

func decodeSegment(row row) (segment, error) {
	r := reader{rest: row.value}
	g := segment{texts: r.addresses(), last: transcript.ID(row.n)}
	g.first = g.last - r.id()
	g.link, g.body = r.string(), r.string()
	if g.sealed = g.link == ""; g.sealed && len(g.texts) > 0 {
		end := len(g.texts) - 1
		g.texts, g.block = g.texts[:end], g.texts[end]
	}
	if g.first < 1 || g.first > g.last {
		r.fail()
	}
	return g, r.end("segment")
}

// textsOf returns the fields of a part that can be large.
func textsOf(p *transcript.Part) [4]*string {
	return [...]*string{&p.Text, &p.Args, &p.Data, &p.Opaque}
}

// sizeOf returns the number of bytes in a message's fields.
func sizeOf(m *transcript.Message) int {
	size := len(m.Role) + len(m.Alias) + len(m.Target) + len(m.Origin) + len(m.Dir) + len(m.Branch) + len(m.Model) + len(m.Stop) + len(m.Extra)
	for i := range m.Parts {
		p := &m.Parts[i]
		size += 1 + len(p.Kind) + len(p.CallID) + len(p.Tool) + len(p.Outcome) + len(p.MediaType)
		for _, text := range textsOf(p) {
			size += len(*text)
		}
	}
	return size
}

// link writes what [reader.link] reads.
func (w *writer) link(m *transcript.Message) {
	digest := m.Digest()
	w.raw(digest[:])
	w.int(int(m.ID - m.Parent))
	w.string(string(m.Role))
	w.string(m.Alias)
	w.string(m.Target)
	w.bool(len(m.Parts) == 0)
}

func (r *reader) link(id transcript.ID) Link {
	link := Link{ID: id}
	r.fill(link.Digest[:])
	link.Parent = id - r.id()
	link.Role, link.Alias, link.Target, link.Empty = transcript.Role(r.string()), r.string(), r.string(), r.bool()
	if link.Parent < 0 || link.Parent >= id {
		r.fail()
	}
	return link
}

// body writes a whole message. It hands each large text to apart, and writes the
// address that comes back in its place.
func (w *writer) body(m *transcript.Message, apart func(string) (address, error)) error {
	for _, s := range [...]string{string(m.Role), string(m.Origin), m.Dir, m.Branch, m.Model, string(m.Stop), m.Target, m.Alias, stringOf(m.Extra)} {
		w.string(s)
	}
	w.time(m.Time)
	w.usage(m.Usage)
	w.int(int(m.ID - m.Parent))
	w.int(len(m.Parts))
	for i := range m.Parts {
		p := &m.Parts[i]
		for _, s := range [...]string{string(p.Kind), p.Tool, string(p.Outcome), p.MediaType, p.CallID} {
			w.string(s)
		}
		for _, text := range textsOf(p) {
			if len(*text) < apartBytes {
				w.string(*text)
				continue
			}
			at, err := apart(*text)
			if err != nil {
				return err
			}
			w.int(-1)
			w.raw(at[:])
		}
	}
	return nil
}

// A source returns the blob with the given address.
type source func(Tx, address) (string, error)

func decodeBody(tx Tx, blob source, id transcript.ID, body string) (transcript.Message, error) {
	r := reader{rest: body}
	m := transcript.Message{
		ID: id, Role: transcript.Role(r.string()), Origin: transcript.Origin(r.string()),
		Dir: r.string(), Branch: r.string(), Model: r.string(), Stop: transcript.Stop(r.string()),
		Target: r.string(), Alias: r.string(),
	}
	if extra := r.string(); extra != "" {
		m.Extra = []byte(extra)
	}
	m.Time, m.Usage, m.Parent = r.time(), r.usage(), id-r.id()
	if n := r.count(); n > 0 {
		m.Parts = make([]transcript.Part, n)
	}
	for i := range m.Parts {
		p := &m.Parts[i]
		p.Kind, p.Tool, p.Outcome = transcript.Kind(r.string()), r.string(), transcript.Outcome(r.string())
		p.MediaType, p.CallID = r.string(), r.string()
		for _, text := range textsOf(p) {
			if size := r.int(); size >= 0 {
				*text = r.take(size)
				continue
			}
			var at address
			var err error
			r.fill(at[:])
			if *text, err = blob(tx, at); err != nil {
				return transcript.Message{}, err
			}
		}
	}
	return m, r.end("message")
}
