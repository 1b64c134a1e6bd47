// Package memory keeps the decisions, facts and preferences of a project from
// one session to the next.
//
// A [Bank] holds statements: sentences that review found in a user's own words,
// and texts that were saved on purpose. Which of them are in force follows from
// the order in which they were said, so sessions may be reviewed in any order.
//
// A host reaches all of this through recap's Engine, and needs this package for
// its types and to write a [Reviewer].
package memory

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/recap/recap/internal/text"
	"github.com/recap/recap/transcript"
)

// MaxText is the most code points that a memory may have.
const MaxText = 4000

// ErrInvalid is wrapped by the error for a memory that cannot be saved.
var ErrInvalid = errors.New("invalid memory")

// A Kind says what a memory is.
type Kind string

// The kinds of memory.
const (
	Preference Kind = "preference" // how the user wants work done
	Decision   Kind = "decision"   // a choice that was settled
	Fact       Kind = "fact"       // something true of the project

	// A Retraction ended other memories. It is part of their history, and never current.
	Retraction Kind = "retraction"
)

// ParseKind returns the kind that a word names, of those that can be saved.
func ParseKind(word string) (Kind, error) {
	switch kind := Kind(strings.ToLower(word)); kind {
	case Preference, Decision, Fact:
		return kind, nil
	default:
		return "", fmt.Errorf("%w: the kind %q is none of preference, decision and fact", ErrInvalid, word)
	}
}

// An Origin says how a memory came to be kept.
type Origin string

// The origins.
const (
	Saved    Origin = "saved"    // on purpose
	Reviewed Origin = "reviewed" // found by its wording
	Proposed Origin = "proposed" // pointed out by a [Reviewer]
)

// A Status says whether a memory is in force.
type Status string

// The statuses. All but Current are history.
const (
	Current    Status = "current"
	Superseded Status = "superseded" // a later statement replaced or retracted it
	Merged     Status = "merged"     // another memory says the same
	Abandoned  Status = "abandoned"  // its message is no longer part of the conversation
	Spent      Status = "spent"      // the status of a retraction
)

// A Memory is one statement.
type Memory struct {
	ID      int    `json:"id"` // unique in the store, and never reused
	Project string `json:"project"`
	Kind    Kind   `json:"kind"`

	// Text is the user's words, on one line and with secrets masked.
	Text string `json:"text"`

	// Session and Message are where it was said. A saved memory has neither.
	Session string        `json:"session,omitempty"`
	Message transcript.ID `json:"message,omitempty"`

	Time   time.Time `json:"time"` // when it was said
	Origin Origin    `json:"origin"`
	Status Status    `json:"status"`

	// Successor is the memory that superseded or absorbed this one. It is zero
	// once that memory has been forgotten or deleted.
	Successor int `json:"successor,omitempty"`
}

// Source returns the message that m quotes, in the form that recall's tools take,
// or "" if m was saved.
func (m Memory) Source() string {
	if m.Session == "" {
		return ""
	}
	return m.Session + m.Message.String()
}

// String returns a line for a person to read.
func (m Memory) String() string {
	about := m.Time.Format(time.DateOnly)
	if m.Session != "" {
		about += ", " + text.Line(m.Source(), 200)
	}
	switch {
	case m.Status == Superseded && m.Successor != 0:
		about += fmt.Sprint(", superseded by ", m.Successor)
	case m.Status == Merged:
		about += fmt.Sprint(", merged into ", m.Successor)
	case m.Status == Superseded, m.Status == Abandoned:
		about += ", " + string(m.Status)
	}
	return fmt.Sprintf("%d [%s] %s (%s)", m.ID, m.Kind, m.Text, about)
}
