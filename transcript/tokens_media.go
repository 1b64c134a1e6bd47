package transcript

import (
	"encoding/base64"
	"image"
	"image/jpeg"
	"image/png"
	"io"
	"strings"
)

// Providers price an image by its pixels, whatever its size in bytes. They
// charge a small one as a whole tile, and scale a large one down.
const (
	pixelsPerToken   = 750
	minImageTokens   = 260
	usualImageTokens = 1600
	maxImageTokens   = 4800
)

func imageTokens(data string) int {
	var readHeader func(io.Reader) (image.Config, error)
	switch { // the formats' magic numbers, in base64
	case strings.HasPrefix(data, "iVBORw0KGg"):
		readHeader = png.DecodeConfig
	case strings.HasPrefix(data, "/9j/"):
		readHeader = jpeg.DecodeConfig
	default:
		return usualImageTokens
	}
	const maxHeader = 128 << 10
	header, err := readHeader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(data[:min(len(data), maxHeader)])))
	if err != nil {
		return usualImageTokens
	}
	return int(min(max(int64(header.Width)*int64(header.Height)/pixelsPerToken, minImageTokens), maxImageTokens))
}

// opaqueTokens prices a block that only its provider understands. A file in
// one, usually a PDF, is charged by the page and not as the base64 that it is.
func opaqueTokens(block string) int {
	const bytesPerFileToken = 30
	if opening := block[:min(len(block), 256)]; strings.Contains(opening, `"base64"`) || strings.Contains(opening, ";base64,") {
		return max(usualImageTokens, len(block)/bytesPerFileToken)
	}
	return len(block) / 4
}
