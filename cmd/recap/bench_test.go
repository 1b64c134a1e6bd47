//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/recap/recap/internal/longsession"
)

// BenchmarkCommands times whole processes, and reports their peak memory. With
// RECAP_SOAK set it adds a store of a million messages in a hundred sessions.
func BenchmarkCommands(b *testing.B) {
	binary := filepath.Join(b.TempDir(), "recap")
	if out, err := exec.Command("go", "build", "-o", binary, ".").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	sizes := [][2]int{{1, 1000}, {1, 10_000}}
	if os.Getenv("RECAP_SOAK") != "" {
		sizes = append(sizes, [2]int{100, 10_000})
	}
	for _, size := range sizes {
		b.Run(fmt.Sprint(size[0]*size[1]), func(b *testing.B) { benchmarkStore(b, binary, size[0], size[1]) })
	}
}

func benchmarkStore(b *testing.B, binary string, sessions, messages int) {
	dir := b.TempDir()
	var peak int64
	recap := func(b *testing.B, args ...string) {
		var stderr strings.Builder
		cmd := exec.Command(binary, args...)
		cmd.Dir, cmd.Env, cmd.Stderr = dir, []string{"RECAP_DIR=" + filepath.Join(dir, "store")}, &stderr
		if err := cmd.Run(); err != nil {
			b.Fatalf("recap %q: %v: %s", args, err, &stderr)
		}
		peak = max(peak, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	}
	var files []string
	for n := range sessions {
		files = append(files, fmt.Sprint(n, ".jsonl"))
		if err := os.WriteFile(filepath.Join(dir, files[n]), longsession.File(n, messages), 0o600); err != nil {
			b.Fatal(err)
		}
	}
	recap(b, slices.Concat([]string{"import"}, files)...)

	const project = "--project=/home/dev/shop"
	for _, args := range [][]string{
		{"compact", files[0]}, {"replay", files[0]}, slices.Concat([]string{"import", "--dir=fresh"}, files), {"export", "session0"},
		{"sessions"}, {"history", "session0"}, {"show", "session0#500"}, {"status"},
		{"search", "--all", "ledger transaction splitAmount0x7"}, {"grep", "--all", `splitAmount0x7 rounds \w+`},
		{"related", "session0", "rounding of refunds"}, {"topics"}, {"dedup", "session0"}, {"memory", project, "search", "tests"},
		{"check"}, {"rebuild"}, {"gc"}, {"backup", "fresh"},
	} {
		b.Run(args[0], func(b *testing.B) {
			// A child inherits this process's peak, so that is made as low as it can be.
			debug.FreeOSMemory()
			_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
			for peak = 0; b.Loop(); {
				recap(b, args...)
				b.StopTimer()
				os.RemoveAll(filepath.Join(dir, "fresh"))
				b.StartTimer()
			}
			b.ReportMetric(float64(peak)/1000, "peak-MB")
		})
	}
}
