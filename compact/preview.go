package compact

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/recap/recap/internal/text"
	"github.com/recap/recap/transcript"
)

// Preview shortens the result of a tool to at most maxRunes code points of valid
// UTF-8, and says how to read the original, which is message id. It takes linear
// time, and leaves masking secrets to the caller.
//
// What it keeps suits the output: the failures and tally of tests, the errors
// of a compiler, the headers and changed lines of a diff, the first hits in each
// file of a search, the shape of JSON, and otherwise both ends.
func Preview(result string, id transcript.ID, maxRunes int) string {
	size := len(result)
	result = strings.ToValidUTF8(result, "\uFFFD")
	head := func(kind string) string {
		return fmt.Sprintf("[Preview of %d bytes of %s. Read it all with history_expand %v]\n", size, kind, id)
	}
	if maxRunes < 2*len(head("test output")) {
		return text.Clip(fmt.Sprintf("[history_expand %v] %s", id, text.Line(result, maxRunes)), maxRunes)
	}
	if body, ok := previewJSON(result, maxRunes-len(head("JSON"))); ok {
		return head("JSON") + body
	}
	lines := slices.Collect(strings.Lines(result))
	kind, ranks := rankLines(lines)
	room := maxRunes - len(head(kind))
	return head(kind) + text.Clip(excerpt(lines, ranks, room), room)
}

// A rank says how much a line deserves its place.
type rank uint8

const (
	rankRest rank = iota
	rankContext
	rankDetail
	rankKey
	rankVerdict
)

// A selection is the lines that a preview shows.
type selection struct {
	lines  []string
	picked []bool
	width  int // of a line
	gap    int // what marking a gap costs at most
	room   int
}

// excerpt returns the best lines that fit, in their order, with the gaps marked.
func excerpt(lines []string, ranks []rank, room int) string {
	s := selection{lines: lines, picked: make([]bool, len(lines)), gap: len(gapMark(len(lines)))}
	s.room = room - s.gap
	s.width = max(min(240, s.room/3), s.room/max(len(lines), 1)-s.gap-1)
	for r := rankVerdict + 1; r > 0; r-- {
		// Each rank fills from both ends, three parts from the start to two.
		front, back, lead := 0, len(lines)-1, 0
		for front <= back {
			i, step, weight := &front, 1, 2
			if lead > 0 {
				i, step, weight = &back, -1, -3
			}
			if ranks[*i] == r-1 {
				cost, ok := s.pick(*i)
				if !ok {
					break
				}
				lead += weight * cost
			}
			*i += step
		}
	}
	var b strings.Builder
	skipped := 0
	for i := range lines {
		if !s.picked[i] {
			skipped++
			continue
		}
		b.WriteString(gapMark(skipped) + s.show(i) + "\n")
		skipped = 0
	}
	return strings.TrimSuffix(b.String()+gapMark(skipped), "\n")
}

// pick adds a line if there is room, and returns its length.
func (s *selection) pick(i int) (int, bool) {
	length := utf8.RuneCountInString(s.show(i)) + 1
	cost := length + s.gap // it splits a gap in two
	if i == 0 || s.picked[i-1] {
		cost -= s.gap
	}
	if i == len(s.lines)-1 || s.picked[i+1] {
		cost -= s.gap
	}
	if cost > s.room {
		return 0, false
	}
	s.picked[i], s.room = true, s.room-cost
	return length, true
}

func (s *selection) show(i int) string {
	line := strings.TrimRight(s.lines[i], "\r\n")
	line = line[strings.LastIndexByte(line, '\r')+1:] // a progress bar's last state
	return text.ClipMiddle(text.Uncoloured(line), s.width)
}

func gapMark(lines int) string {
	switch lines {
	case 0:
		return ""
	case 1:
		return "[... 1 line]\n"
	}
	return "[... " + strconv.Itoa(lines) + " lines]\n"
}
