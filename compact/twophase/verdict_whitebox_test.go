package twophase

import (
	"strings"
	"testing"
)

// FuzzVerdicts runs the parser alone, which is far quicker than FuzzAnswers.
func FuzzVerdicts(f *testing.F) {
	f.Add(`[{"call":1,"keep":false},{"call":"2","keep":true,"quote":"b c"}]`, "a\nab cd\ne")
	f.Add("[1] ```json\n[ {\"call\":2,\"keep\":true,\"quote\":\"退\"}]", strings.Repeat("退款 ", 200))
	f.Fuzz(func(t *testing.T, answer, output string) {
		batch := []result{{output: output}, {output: output}}
		err := applyVerdicts(answer, batch)
		for _, r := range batch {
			switch {
			case err != nil && r.verdict != doubt:
				t.Errorf("a refused answer gave the verdict %d", r.verdict)
			case r.verdict == discard && !strings.Contains(answer, "false"):
				t.Error("a result was discarded without a literal false")
			case !strings.Contains(output, r.output) || r.verdict != keep && r.output != output:
				t.Errorf("the output %q became %q", output, r.output)
			}
		}
	})
}
