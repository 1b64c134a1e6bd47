package transcript

import (
	"fmt"
	"slices"
)

// A File is a session file that has been read.
type File struct {
	Format string // "pi", "claude", "codex" or "openai"
	ID     string // the file's own session id, or one derived from its opening
	Dir    string // the working directory in which the session began, if known

	// Records holds every record as it was read, also those that are no message
	// or could not be parsed. None contains a line feed.
	Records [][]byte

	// Messages holds the messages of all branches in file order, so that
	// Messages[i].ID is i+1. The beginning of a file gives the beginning of them.
	Messages []Message
	Head     ID // the last message of the active branch

	Problems []Problem // what was skipped or mended; the rest of the file is used
}

// A Problem is a part of a file that could not be read as it stands.
type Problem struct {
	Line int // counted from 1
	Err  error
}

func (p Problem) Error() string { return fmt.Sprintf("line %d: %v", p.Line, p.Err) }
func (p Problem) Unwrap() error { return p.Err }

// Active returns the branch that ends at Head, with its edits applied. The
// result may share memory with f.Messages.
func (f *File) Active() []Message {
	length := 0
	for id := f.Head; id > 0; id = f.Messages[id-1].Parent {
		length++
	}
	if length == int(f.Head) {
		return ApplyEdits(slices.Clip(f.Messages[:length]))
	}
	branch := make([]Message, length)
	for id := f.Head; id > 0; id = f.Messages[id-1].Parent {
		length--
		branch[length] = f.Messages[id-1]
	}
	return ApplyEdits(branch)
}
