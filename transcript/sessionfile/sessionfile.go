// Package sessionfile reads the session file of a coding agent, whose format it
// recognises from the content: pi, Claude Code, Codex, or OpenAI chat messages.
//
// A file may be in UTF-8, or in UTF-16 with a byte order mark, and its lines may
// end in CRLF. A line that cannot be read is listed in [transcript.File.Problems]
// and the rest is used.
package sessionfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/recap/recap/internal/jsonscan"
	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/internal/block"
	"github.com/recap/recap/transcript/internal/record"
)

// A file past one of these limits is refused with [ErrTooLarge].
const (
	MaxFileBytes = record.MaxFileBytes // 256 MiB
	MaxLines     = record.MaxLines     // 4,000,000 lines, and as many records
	MaxMessages  = record.MaxMessages  // 500,000
	MaxParts     = record.MaxParts     // 1,000,000 content blocks in all
)

// A record past one of these limits is skipped, and listed as a problem.
const (
	MaxRecordBytes = record.MaxRecordBytes // 64 MiB
	MaxRecordParts = block.MaxPerMessage   // 10,000 content blocks
	MaxDepth       = jsonscan.MaxDepth     // 1,000 levels of JSON
)

// The reasons for refusing a file.
var (
	ErrEmpty    = errors.New("the file is empty")
	ErrFormat   = errors.New("unrecognised format: not a session file of pi, Claude Code or Codex, nor OpenAI chat messages")
	ErrTooLarge = record.ErrTooLarge
)

// Open reads the file at path. Its errors name the path.
func Open(path string) (*transcript.File, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	file, err := read(bufio.NewReaderSize(f, 64<<10), info.Size())
	if _, named := errors.AsType[*os.PathError](err); err != nil && !named {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return file, err
}

// Read reads a file's content. The result does not share memory with data.
func Read(data []byte) (*transcript.File, error) {
	return read(bytes.NewReader(data), int64(len(data)))
}

func read(r io.Reader, size int64) (*transcript.File, error) {
	tooLarge := record.TooMany(MaxFileBytes>>20, "MiB for a session file")
	if size > MaxFileBytes {
		return nil, tooLarge
	}
	data, err := readAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), MaxFileBytes+1), size)
	if err != nil {
		return nil, err
	}
	if len(data) > MaxFileBytes {
		return nil, tooLarge
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, ErrEmpty
	}
	reader, err := recognise(jsonscan.String(data))
	if err != nil {
		return nil, err
	}
	file, err := reader(data)
	if record.IsDocument(jsonscan.String(data)) && !errors.Is(err, ErrTooLarge) && (err != nil || !slices.ContainsFunc(file.Messages, authored)) {
		return nil, unrecognised(jsonscan.String(data)) // the right shape, with something else in it
	}
	return file, err
}

// readAll is [io.ReadAll] in one allocation, if size turns out to be enough. A
// pipe has no size, and a session may be growing.
func readAll(r io.Reader, size int64) ([]byte, error) {
	data := make([]byte, size+1)
	switch n, err := io.ReadFull(r, data); {
	case err == nil:
		return io.ReadAll(io.MultiReader(bytes.NewReader(data), r))
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return data[:n], nil
	default:
		return nil, err
	}
}

func authored(m transcript.Message) bool {
	return m.Origin == transcript.OriginAuthor && len(m.Parts) > 0
}
