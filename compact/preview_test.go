package compact_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/recap/recap/compact"
)

// numbered repeats a text, with each %d replaced by the count.
func numbered(n int, format string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.ReplaceAll(format, "%d", fmt.Sprint(i)))
	}
	return b.String()
}

// bulkyOutputs returns outputs that hide what matters far from both ends.
func bulkyOutputs(n int) map[string]string {
	passing := numbered(n, "=== RUN   TestCase%d\n--- PASS: TestCase%d (0.00s)\n")
	building := numbered(n, "   Compiling crate%d v1.0.0\n")
	return map[string]string{
		"test output": passing + "--- FAIL: TestSplit (0.00s)\n    split_test.go:12: got 333, want 334\n" + passing + "FAIL\tshop/refund\t0.3s\n" + passing,
		"diagnostics": building + numbered(n, "error: linker warning\n") + "\x1b[31merror[E0425]\x1b[0m: cannot find `x`\n --> src/a.rs:4:9\n" + building,
		"a diff":      numbered(5, "diff --git a/f%d b/f%d\n--- a/f%d\n+++ b/f%d\n@@ -1 +1 @@\n context\n+first of f%d\n"+strings.Repeat("+more\n", n)),
		"search hits": numbered(9, strings.Repeat("src/f%d.go:7:\tRefund(order)\n", n/2)),
		"JSON":        `{"items":[` + numbered(n, `{"id":%d,"note":"<b>`+strings.Repeat("x", 50)+`"},`) + `{}],` + numbered(n, `"k%d":1,`) + `"error":"quota"}`,
		"output":      numbered(n, "step %d: 10%\rstep %d: done\r\n") + "the end",
	}
}

func TestAPreviewKeepsWhatSuitsTheOutput(t *testing.T) {
	wanted := map[string][]string{
		"test output": {"--- FAIL: TestSplit (0.00s)\n    split_test.go:12: got 333, want 334", "FAIL\tshop/refund"},
		"diagnostics": {"error[E0425]: cannot find `x`\n --> src/a.rs:4:9"},
		"a diff":      {"+++ b/f0", "+++ b/f2\n@@ -1 +1 @@", "+first of f2", "+first of f4"},
		"search hits": {"src/f0.go", "src/f4.go", "src/f8.go"},
		"JSON":        {`{"error":"quota","items":[{"id":0,"note":"<b>`, " more"},
		"output":      {"\nstep 0: done\nstep 1: done", " lines]\n", "step 999: done\nthe end"},
	}
	for kind, output := range bulkyOutputs(1000) {
		preview := compact.Preview(output, 14, 1500)
		for _, want := range append(wanted[kind], fmt.Sprintf("%d bytes of %s.", len(output), kind), "history_expand #14") {
			if !strings.Contains(preview, want) {
				t.Errorf("the preview of %s lacks %q:\n%s", kind, want, preview)
			}
		}
		if _, body, _ := strings.Cut(preview, "\n"); kind == "JSON" && !json.Valid([]byte(body)) {
			t.Errorf("the outline is not JSON: %s", body)
		}
	}
}

func TestAPreviewOfOneLongLineUsesItsRoomOnBothEnds(t *testing.T) {
	preview := compact.Preview("start"+strings.Repeat("語", 100_000)+"end", 3, 2000)
	if n := utf8.RuneCountInString(preview); n < 1900 || !strings.Contains(preview, "\nstart") || !strings.HasSuffix(preview, "end") {
		t.Errorf("%d code points: %s", n, preview)
	}
}

func TestAPreviewAccountsForEveryLine(t *testing.T) {
	lines := rapid.SampledFrom([]string{"", "plain", "FAIL\tshop", "error: no", "a.go:1:x", "--- a/x\n+++ b/x\n@@ -1 +1 @@", "+x", "\xff語", strings.Repeat("long ", 90)})
	rapid.Check(t, func(t *rapid.T) {
		output := strings.Join(rapid.SliceOfN(lines, 1, 200).Draw(t, "lines"), "\n") + "\nlast"
		size := rapid.IntRange(200, 3000).Draw(t, "size")
		count := -1 // for the heading
		for line := range strings.Lines(checkedPreview(t, output, size)) {
			skipped := 1
			_, _ = fmt.Sscanf(line, "[... %d line", &skipped)
			count += skipped
		}
		if want := strings.Count(output, "\n") + 1; count != want {
			t.Fatalf("the preview accounts for %d of %d lines", count, want)
		}
	})
}

func checkedPreview(t rapid.TB, output string, size int) string {
	preview := compact.Preview(output, 14, size)
	if !utf8.ValidString(preview) || utf8.RuneCountInString(preview) > max(size, 0) || size > 30 && !strings.Contains(preview, "history_expand #14") {
		t.Fatalf("a preview in %d code points is %q", size, preview)
	}
	return preview
}

func FuzzPreview(f *testing.F) {
	for _, output := range bulkyOutputs(4) {
		f.Add(output, 300)
	}
	f.Add("[[[[[[[[{\"\\ud800\": [ ] }]]]]]]]]", 200)
	f.Add("", -1)
	f.Fuzz(func(t *testing.T, output string, size int) { checkedPreview(t, output, size%5000) })
}

func BenchmarkPreview(b *testing.B) {
	for _, n := range []int{1000, 10_000} {
		for _, kind := range []string{"test output", "JSON", "a diff"} {
			output := bulkyOutputs(n)[kind]
			b.Run(fmt.Sprint(kind, "/", n), func(b *testing.B) {
				b.ReportAllocs()
				b.SetBytes(int64(len(output)))
				for b.Loop() {
					compact.Preview(output, 14, 6000)
				}
			})
		}
	}
}

func ExamplePreview() {
	passing := strings.Repeat("ok  \tshop/orders\t0.1s\n", 300)
	output := passing + "--- FAIL: TestSplit (0.00s)\n    got 333, want 334\n" + passing + "FAIL"
	fmt.Println(compact.Preview(output, 14, 220))
	// Output:
	// [Preview of 13254 bytes of test output. Read it all with history_expand #14]
	// ok  	shop/orders	0.1s
	// [... 298 lines]
	// ok  	shop/orders	0.1s
	// --- FAIL: TestSplit (0.00s)
	//     got 333, want 334
	// [... 300 lines]
	// FAIL
}
