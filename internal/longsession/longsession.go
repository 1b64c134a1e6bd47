// Package longsession makes session files of any length for benchmarks.
package longsession

import (
	"fmt"
	"strings"

	"github.com/recap/recap/examples/sessions"
)

// File repeats the sample session up to a number of messages. Each copy has
// names of its own, which also differ between sessions of different numbers.
func File(session, messages int) []byte {
	header, body, _ := strings.Cut(string(sessions.Refunds), "\n")
	file := fmt.Appendln(nil, strings.Replace(header, "refunds", fmt.Sprint("session", session), 1))
	lines, parent := strings.Count(body, "\n"), "null"
	for n := 0; n*lines < messages; n++ {
		names := strings.NewReplacer(
			`"0000a`, fmt.Sprintf(`"%04xa`, n), `"parentId":null`, `"parentId":`+parent,
			"call_", fmt.Sprint("call_", n, "_"), "Amount", fmt.Sprintf("Amount%dx%d", session, n),
		)
		file, parent = append(file, names.Replace(body)...), fmt.Sprintf(`"%04xa%03x"`, n, lines)
	}
	return file
}
