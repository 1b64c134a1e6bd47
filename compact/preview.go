package compact

import (
	"fmt"
	"strings"

	"github.com/recap/recap/internal/text"
	"github.com/recap/recap/transcript"
)

// Preview shortens the result of a tool to at most maxRunes code points, and
// says how to read the original, which is message id.
func Preview(result string, id transcript.ID, maxRunes int) string {
	head := fmt.Sprintf("[Preview of %d bytes. Read it all with history_expand %v]\n", len(result), id)
	return text.Clip(head+strings.ToValidUTF8(text.ClipMiddle(result, maxRunes-len(head)), "?"), maxRunes)
}
