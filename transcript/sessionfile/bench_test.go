package sessionfile_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/recap/recap/internal/realsessions"
)

// generated returns a pi session of about 2.4 KB a message, like real ones.
func generated(messages int) []byte {
	code, _ := json.Marshal(strings.Repeat("\tif err := post(tx, \"refund\", entry); err != nil {\n\t\treturn err\n\t}\n", 55))
	data := []byte(header)
	for i := range messages / 2 {
		data = fmt.Appendf(data, `{"type":"message","timestamp":"2026-03-02T09:00:00.000Z","message":{"role":"assistant","content":[{"type":"toolCall","id":"c%d","name":"read","arguments":{"path":"refund.go"}}],"model":"m","usage":{"input":9,"output":40,"cacheRead":3000},"stopReason":"toolUse"}}
{"type":"message","timestamp":"2026-03-02T09:00:00.000Z","message":{"role":"toolResult","toolCallId":"c%[1]d","content":[{"type":"text","text":%s}],"isError":false}}
`, i, code)
	}
	return data
}

func benchmark(b *testing.B, name string, data []byte) {
	b.Run(name+"/recap", func(b *testing.B) {
		b.SetBytes(int64(len(data)))
		b.ReportAllocs()
		for b.Loop() {
			read(b, data)
		}
	})
	b.Run(name+"/stdlib", func(b *testing.B) {
		b.SetBytes(int64(len(data)))
		b.ReportAllocs()
		for b.Loop() {
			for dec := json.NewDecoder(bytes.NewReader(data)); dec.Decode(new(any)) == nil; {
				continue
			}
		}
	})
}

func BenchmarkRead(b *testing.B) {
	benchmark(b, "1000", generated(1000))
	benchmark(b, "10000", generated(10_000))
}

func BenchmarkReadReal(b *testing.B) {
	for _, path := range realsessions.Paths(b) {
		data, err := os.ReadFile(path)
		if err != nil {
			b.Fatal(err)
		}
		benchmark(b, filepath.Base(path), data)
	}
}
