package wire

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/recap/recap/internal/jsonscan"
)

// Quote returns s as a JSON string.
func Quote(s string) string {
	quoted, _ := json.Marshal(s) // a string always encodes
	return jsonscan.String(quoted)
}

// Array returns the array of some JSON values.
func Array(values []string) string { return "[" + strings.Join(values, ",") + "]" }

// Object returns the object of alternating keys and JSON values, without the
// members whose value is "".
func Object(members ...string) string {
	var b strings.Builder
	for member := range slices.Chunk(members, 2) {
		if member[1] != "" {
			b.WriteString("," + Quote(member[0]) + ":")
			b.WriteString(member[1])
		}
	}
	return "{" + strings.TrimPrefix(b.String(), ",") + "}"
}

// Members returns an object's keys and values as [Object] takes them, apart
// from the known keys and from nulls.
func Members(object string, known ...string) (members []string) {
	s := jsonscan.New(object)
	for key := range s.Object() {
		if s.Peek() != 'n' && !slices.Contains(known, key) {
			members = append(members, key, s.Raw())
		}
	}
	return members
}
