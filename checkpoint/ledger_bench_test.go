package checkpoint_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/recap/recap/checkpoint"
	"github.com/recap/recap/internal/realsessions"
	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/sessionfile"
)

func benchmarkFold(b *testing.B, messages []transcript.Message) {
	for _, times := range []int{1, 10} {
		b.Run(fmt.Sprint(times, "x"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				var s checkpoint.State
				for range times {
					s.Fold(nil, messages...)
				}
			}
		})
	}
}

func BenchmarkFoldToolCalls(b *testing.B) {
	d, body := newDesk(), strings.Repeat("\ttotal += line.Amount\n", 20)
	for i := range 100 {
		file := fmt.Sprint("refund/part", i%40, ".go")
		d.read(file).run("grep -rn Split refund | head -20", body, 0).
			call("edit", jsonObject("path", file, "oldText", "func Split() {\n"+body, "newText", "func Split() {\n\tround()\n"+body), "Done.", transcript.OutcomeOK).
			run("cd refund && go test ./... 2>&1 | tail -20", goFail, 0).run("git add -A && git commit -m Round", "[main 1a2b3c4] Round", 0)
	}
	benchmarkFold(b, d.messages)
}

func BenchmarkFoldRealSessions(b *testing.B) {
	for _, path := range realsessions.Paths(b) {
		b.Run(filepath.Base(path), func(b *testing.B) {
			file, err := sessionfile.Open(path)
			if err != nil {
				b.Fatal(err)
			}
			benchmarkFold(b, file.Messages)
		})
	}
}
