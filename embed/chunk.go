package embed

import (
	"iter"
	"strings"
	"unicode/utf8"
)

// ChunkBytes is the greatest size of a chunk. Trigram vectors of long texts all
// look alike, and small models cut their input at about 256 tokens.
const ChunkBytes = 480

// Chunks divides text into the pieces that are embedded. Each is valid UTF-8 if
// text is, has no white space at its ends, and ends if possible with a line, a
// sentence or a word. Only white space is left out.
func Chunks(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := text; rest != ""; {
			end := chunkEnd(rest)
			if chunk := strings.TrimSpace(rest[:end]); chunk != "" && !yield(chunk) {
				return
			}
			rest = rest[end:]
		}
	}
}

func chunkEnd(s string) int {
	if len(s) <= ChunkBytes {
		return len(s)
	}
	const least = ChunkBytes / 2
	for _, boundary := range [...]string{"\n", ". ", "。", " "} {
		if i := strings.LastIndex(s[least:ChunkBytes], boundary); i >= 0 {
			return least + i + len(boundary)
		}
	}
	end := ChunkBytes
	for end > ChunkBytes-utf8.UTFMax && !utf8.RuneStart(s[end]) {
		end--
	}
	return end
}
