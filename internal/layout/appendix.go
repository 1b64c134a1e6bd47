package layout

import "strings"

// The headings of the lists that are there to be looked up, not read. They end a
// summary, whatever else it holds.
const (
	ReadsHeading      = "## Files read"
	SignaturesHeading = "## Signatures, as last seen"
	NamesHeading      = "## Names in use"
)

// CutAppendix cuts a text before the first of those lists.
func CutAppendix(s string) (body, appendix string) {
	return CutBefore(s, ReadsHeading, SignaturesHeading, NamesHeading)
}

// CutBefore cuts a text before its first line that is one of the headings.
func CutBefore(s string, headings ...string) (before, after string) {
	at := len(s)
	for _, heading := range headings {
		if i := strings.Index("\n"+s[:at], "\n"+heading+"\n"); i >= 0 {
			at = i
		}
	}
	return s[:at], s[at:]
}
