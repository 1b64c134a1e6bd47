package change_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/recap/recap/internal/change"
	"github.com/recap/recap/internal/literal"
)

func replace(before, after string) string {
	op := change.Op{Path: "a.ts"}
	op.Replace(literal.Value(strconv.Quote(before)), literal.Value(strconv.Quote(after)))
	return fmt.Sprint(op.Touched, op.Removed)
}

func TestDeclarationsAreToldFromOtherLines(t *testing.T) {
	for line, want := range map[string]string{
		"func (s *Service) Refund(id int) error {":    "Refund",
		"func Map[T any](":                            "Map",
		"type Amount int64":                           "Amount",
		"    pub(crate) async fn split<T>(a: T) {":    "split",
		"pub const fn zero() -> Self {":               "zero",
		"    async def split(self):":                  "split",
		"  def self.split":                            "split",
		"  defp round_once(a) do":                     "round_once",
		"export default async function* lines() {":    "lines",
		"export const MAX_CENTS = 100;":               "MAX_CENTS",
		"export abstract class Store extends Base {":  "Store",
		"  private async flush(): Promise<void> {":    "flush",
		"  render(width: number): string[] {":         "render",
		"    public static List<Line> split(int a) {": "split",
		"static int *Order::total(void) {":            "total",
		"data class Größe(val a: Int)":                "Größe",

		"\tconst local = 1":               "",
		"\tgo func() {":                   "",
		"\tfunc(a int) {":                 "",
		"\tif (ready(a)) {":               "",
		"  it('splits', function () {":    "",
		"  lines.forEach((line) => {":     "",
		"  split(a);":                     "",
		"  type: string;":                 "",
		"// func Old() {":                 "",
		"    class of things that we own": "",
	} {
		if got := replace("", line); got != "["+want+"] []" {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}

func TestAnEditTouchesOnlyWhatItChanges(t *testing.T) {
	const a, b = "function a() {\n  one\n}\n", "function b() {\n  two\n}\n"
	long := strings.Repeat("  step\n", change.MaxSource)
	for _, c := range []struct{ before, after, want string }{
		{a + b, a + strings.Replace(b, "two", "2", 1), "[b] []"},
		{a + b, strings.Replace(a, "one", "1", 1) + b, "[a] []"},
		{a + b, a + "top()\n" + b, "[] []"},
		{a + b, a, "[] [b]"},
		{a, strings.Replace(a, "  one\n", "", 1), "[a] []"},
		{b, "function c() {\n" + long + "}\n" + b, "[c] []"},
	} {
		if got := replace(c.before, c.after); got != c.want {
			t.Errorf("%q to %.80q: got %s, want %s", c.before, c.after, got, c.want)
		}
	}
}

func TestUnifiedDiffs(t *testing.T) {
	const diff = "rename from a.go\nrename to b.go\n--- a/a.go\n+++ b/b.go\n@@ -1 +1 @@ func Split() {\n-\tx\n+\ty\n" +
		"--- a/c.md\t2026-01-01\n+++ /dev/null\n@@ -1 +0,0 @@\n-func No() {\n"
	if got, want := fmt.Sprint(change.Patch(diff)), "[{move b.go a.go [] []} {edit b.go  [Split] []} {delete c.md  [] []}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
