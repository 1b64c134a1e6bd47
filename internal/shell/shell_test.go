package shell_test

import (
	"strings"
	"testing"

	"github.com/recap/recap/internal/shell"
)

func TestWhatIsTooLargeOrMalformedIsOpaque(t *testing.T) {
	for name, command := range map[string]string{
		"malformed":    "if then (",
		"long":         "echo " + strings.Repeat("a", 2<<20),
		"many":         strings.Repeat("ls;", 10_000),
		"chained":      strings.Repeat("ls && ", 10_000) + "ls",
		"nested":       strings.Repeat("( ", 100_000) + "ls" + strings.Repeat(" )", 100_000),
		"keywords":     strings.Repeat("if ", 300_000),
		"nested loops": strings.Repeat("for a in 1 2 3 4 5 6 7 8; do ", 30) + "x=1" + strings.Repeat("; done", 30),
		"doubling":     "a=1;" + strings.Repeat("a=$a$a;", 100) + "rm $a",
	} {
		t.Run(name, func(t *testing.T) {
			steps := shell.Parse(command)
			if len(steps) > shell.MaxSteps+1 || steps[len(steps)-1].Kind != shell.Opaque {
				t.Errorf("%d steps, the last of kind %q", len(steps), steps[len(steps)-1].Kind)
			}
		})
	}
}

func TestJoinKeepsArgumentsApart(t *testing.T) {
	name := "it's; rm $HOME"
	if steps := shell.Parse(shell.Join([]string{"touch", name})); len(steps) != 1 || len(steps[0].Ops) != 1 || steps[0].Ops[0].Path != name {
		t.Errorf("got %+v", steps)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("set -eo pipefail; cd a && npm run -s check 2>&1 | tail -5 || exit 1; echo \"rc=${PIPESTATUS[0]}\"")
	f.Add("for f in {a,b}; do sed -i -e x $f > \"$(pwd)/c\"; done; git -C d checkout HEAD -- e; mv -t f g")
	f.Add("python - <<E\np = Path('a.py')\nopen(p, 'w')\nE\nfind . -exec sh -c 'make -C a test' ';' | xargs -I{} timeout 3 uv run pytest")
	f.Fuzz(func(t *testing.T, command string) {
		for i, s := range shell.Parse(command) {
			if s.Guard < 0 || s.Guard > i || s.Kind == shell.Verify && len(s.Scope.Targets) == 0 {
				t.Errorf("step %d is %+v", i+1, s)
			}
		}
	})
}
