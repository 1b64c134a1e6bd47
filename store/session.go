package store

import (
	"fmt"
	"time"

	"github.com/recap/recap/transcript"
)

// MaxKeyBytes limits the project and the id of a [Key] together.
const MaxKeyBytes = 8 << 10

// A Key names a session.
type Key struct {
	Project string `json:"project"`
	ID      string `json:"id"`
}

func (k Key) encode() []byte {
	var w writer
	w.string(k.Project)
	return append(w.buf, k.ID...)
}

// A Session describes an archived session as of some transaction. Methods that
// take a *Session bring it up to date when they succeed.
type Session struct {
	Key
	Num int // the session's number in its store, never reused

	Last transcript.ID // the newest message, and so their number
	Head transcript.ID // the end of the active branch

	Marks, Compactions, Records int // how many there are of each

	Created   time.Time
	Updated   time.Time // when messages were last added
	Compacted time.Time // when the last compaction was made

	Bytes       int64            // the size of the messages before compression
	SharedBytes int64            // the part of Bytes that was in the store already
	TokensSaved int              // what the compactions took out of the view
	Usage       transcript.Usage // the sum over the messages

	Model        string    // the model of the newest message that names one
	ModelChanged time.Time // when it took over from another

	looseCount, looseBytes int // the newest messages, which are not sealed yet
}

func (s *Session) put(tx Tx) error {
	w := writer{make([]byte, 0, 256)}
	w.int(formatVersion)
	w.string(s.Project)
	w.string(s.ID)
	w.string(s.Model)
	for _, n := range [...]int{s.Num, int(s.Last), int(s.Head), s.Marks, s.Compactions, s.Records, s.TokensSaved, s.looseCount, s.looseBytes} {
		w.int(n)
	}
	w.int64(s.Bytes)
	w.int64(s.SharedBytes)
	for _, t := range [...]time.Time{s.Created, s.Updated, s.Compacted, s.ModelChanged} {
		w.time(t)
	}
	w.usage(s.Usage)
	return tx.Put(bucketSessions, sessionKey(s.Num), checksummed(w.buf))
}

func decodeSession(value []byte) (Session, error) {
	value, err := checked(bucketSessions, value)
	if err != nil {
		return Session{}, err
	}
	r := reader{rest: string(value)}
	if version := r.int(); version > formatVersion {
		return Session{}, fmt.Errorf("%w: a session has format %d, and this version reads up to %d", ErrNewer, version, formatVersion)
	}
	s := Session{
		Key: Key{r.string(), r.string()}, Model: r.string(),
		Num: r.int(), Last: r.id(), Head: r.id(), Marks: r.int(), Compactions: r.int(), Records: r.int(),
		TokensSaved: r.int(), looseCount: r.int(), looseBytes: r.int(), Bytes: r.int64(), SharedBytes: r.int64(),
		Created: r.time(), Updated: r.time(), Compacted: r.time(), ModelChanged: r.time(), Usage: r.usage(),
	}
	if s.Head < 0 || s.Head > s.Last {
		r.fail()
	}
	return s, r.end("session")
}

// Create adds an empty session, or fails with [ErrExists].
func (a *Archive) Create(tx Tx, key Key, now time.Time) (Session, error) {
	if size := len(key.Project) + len(key.ID); size > MaxKeyBytes {
		return Session{}, fmt.Errorf("session key is %w: %d bytes, and the limit is %d", ErrTooLarge, size, MaxKeyBytes)
	}
	taken, err := tx.Get(bucketNames, key.encode())
	if err != nil {
		return Session{}, err
	}
	if taken != nil {
		return Session{}, fmt.Errorf("session %q %w", key.ID, ErrExists)
	}
	counter := []byte("sessions")
	value, err := tx.Get(bucketMeta, counter)
	if err != nil {
		return Session{}, err
	}
	last, _ := cutOrdinal(value)
	s := Session{Key: key, Num: last + 1, Created: now, Updated: now}
	if err := tx.Put(bucketMeta, counter, sessionKey(s.Num)); err != nil {
		return Session{}, err
	}
	if err := tx.Put(bucketNames, key.encode(), sessionKey(s.Num)); err != nil {
		return Session{}, err
	}
	return s, s.put(tx)
}

// Session returns the session with the given key, or [ErrNotFound].
func (a *Archive) Session(tx Tx, key Key) (Session, error) {
	value, err := tx.Get(bucketNames, key.encode())
	if err != nil {
		return Session{}, err
	}
	if value == nil {
		return Session{}, fmt.Errorf("session %q %w", key.ID, ErrNotFound)
	}
	num, _ := cutOrdinal(value)
	return a.SessionByNum(tx, num)
}

// SessionByNum returns the session with the given number, or [ErrNotFound].
func (a *Archive) SessionByNum(tx Tx, num int) (Session, error) {
	value, err := tx.Get(bucketSessions, sessionKey(num))
	if err != nil {
		return Session{}, err
	}
	if value == nil {
		return Session{}, fmt.Errorf("session number %d %w", num, ErrNotFound)
	}
	return decodeSession(value)
}

// Sessions returns a project's sessions, oldest first. The empty project stands
// for all projects.
func (a *Archive) Sessions(tx Tx, project string) ([]Session, error) {
	var sessions []Session
	err := scan(tx, bucketSessions, func(_, value []byte) error {
		s, err := decodeSession(value)
		if project == "" || s.Project == project {
			sessions = append(sessions, s)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return sessions, nil
}

// SetHead makes the branch that ends at id the active one. Zero empties it.
func (a *Archive) SetHead(tx Tx, s *Session, id transcript.ID) error {
	return a.update(tx, s, func(s *Session) error {
		if id != 0 {
			if err := s.has(id); err != nil {
				return err
			}
		}
		s.Head = id
		return nil
	})
}

// update changes the session as it is stored, and not the caller's copy, so that
// an old copy can undo nobody's work.
func (a *Archive) update(tx Tx, s *Session, change func(*Session) error) error {
	current, err := a.SessionByNum(tx, s.Num)
	if err != nil {
		return err
	}
	if err := change(&current); err != nil {
		return err
	}
	if err := current.put(tx); err != nil {
		return err
	}
	*s = current
	return nil
}

func (s *Session) has(id transcript.ID) error {
	if id < 1 || id > s.Last {
		return fmt.Errorf("message %v %w: session %q has %d messages", id, ErrNotFound, s.ID, s.Last)
	}
	return nil
}

// scan visits a whole bucket until visit fails.
func scan(tx Tx, bucket string, visit func(key, value []byte) error) error {
	var failure error
	err := tx.Scan(bucket, nil, nil, func(key, value []byte) bool {
		failure = visit(key, value)
		return failure == nil
	})
	if err != nil {
		return err
	}
	return failure
}
