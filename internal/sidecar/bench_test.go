package sidecar_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// eachSize runs a benchmark on a session of 1,000 messages, and on one of 10,000.
// Calls go through the protocol, and their times include the client's.
func eachSize(b *testing.B, run func(*testing.B, *host)) {
	for _, messages := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(messages), func(b *testing.B) {
			h := newHost(b, b.TempDir(), "s")
			for range messages / 4 {
				h.work()
			}
			h.file, h.window = filepath.Join(b.TempDir(), "s.jsonl"), 1<<30
			if err := os.WriteFile(h.file, h.contents(), 0o600); err != nil {
				b.Fatal(err)
			}
			h.open().call("sync", nil)
			b.ReportAllocs()
			run(b, h)
		})
	}
}

// compacted puts the host in its usual state, with a summary and a short tail.
func compacted(h *host) {
	h.compact(h.work())
	h.window = 200_000
}

func BenchmarkAdopt(b *testing.B) {
	eachSize(b, func(b *testing.B, h *host) {
		for b.Loop() {
			h.dir = b.TempDir()
			h.open().call("sync", nil)
		}
	})
}

func BenchmarkResume(b *testing.B) {
	eachSize(b, func(b *testing.B, h *host) {
		compacted(h)
		for b.Loop() {
			h.open().call("sync", nil)
		}
	})
}

func BenchmarkTurn(b *testing.B) {
	eachSize(b, func(b *testing.B, h *host) {
		compacted(h)
		for b.Loop() {
			h.work()
			h.call("turn", nil)
		}
	})
}

func BenchmarkPrompt(b *testing.B) {
	eachSize(b, func(b *testing.B, h *host) {
		compacted(h)
		for n := 0; b.Loop(); n++ {
			h.call("prompt", object{"text": fmt.Sprintf("How did module%d round?", n*4%1000)})
		}
	})
}

// BenchmarkCompact compacts 100 new messages each time.
func BenchmarkCompact(b *testing.B) {
	eachSize(b, func(b *testing.B, h *host) {
		compacted(h)
		for b.Loop() {
			b.StopTimer()
			for range 25 {
				h.work()
			}
			h.call("sync", nil)
			b.StartTimer()
			h.compact(h.work())
		}
	})
}

func BenchmarkRecallTool(b *testing.B) {
	eachSize(b, func(b *testing.B, h *host) {
		compacted(h)
		for b.Loop() {
			if out := h.call("tool", object{"name": "history_recall", "args": object{"query": "round40 cents"}}); out.Result.Failed {
				b.Fatal(out.Result.Text)
			}
		}
	})
}
