package faults_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/recap/recap"
)

// TestMain makes the test binary a writing process when [start] runs it.
func TestMain(m *testing.M) {
	if len(os.Args) == 5 && os.Args[1] == "write" {
		steps, _ := strconv.Atoi(os.Args[4])
		if err := write(context.Background(), os.Args[2], os.Args[3], steps); err != nil {
			log.Fatal(err)
		}
		return
	}
	m.Run()
}

// write prints an empty line, waits for the end of its input, and then prints the
// name of each message that is acknowledged.
func write(ctx context.Context, dir, name string, steps int) error {
	fmt.Println()
	if _, err := io.ReadAll(os.Stdin); err != nil {
		return err
	}
	engine, err := recap.Open(ctx, dir, nil)
	if err != nil {
		return err
	}
	w := writer{engine: engine, name: name, ack: func(name string) { fmt.Println(name) }, durable: func() {}}
	for n := 0; n < steps && err == nil; n++ {
		err = w.step(ctx, n)
	}
	return errors.Join(err, engine.Close())
}

// A child is a writing process that is ready, and begins when its gate is closed.
type child struct {
	*exec.Cmd
	gate   io.Closer
	lines  *bufio.Scanner
	stderr strings.Builder
}

func start(t *testing.T, dir, name string, steps int) *child {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	c := &child{Cmd: exec.CommandContext(t.Context(), self, "write", dir, name, strconv.Itoa(steps))}
	c.Stderr = &c.stderr
	c.gate, err = c.StdinPipe()
	must(t, err)
	out, err := c.StdoutPipe()
	must(t, err)
	must(t, c.Start())
	c.lines = bufio.NewScanner(out)
	c.lines.Scan()
	return c
}

// read returns the next acknowledgements, up to the given number.
func (c *child) read(most int) (names []string) {
	for len(names) < most && c.lines.Scan() {
		names = append(names, c.lines.Text())
	}
	return names
}

func TestAKilledWriterLosesNothing(t *testing.T) {
	var (
		r            = rand.New(rand.NewPCG(1, 2))
		dir          string
		acknowledged []string
		total        int
	)
	kills := scale(15, 500)
	for round := range kills {
		wait := r.IntN(14)
		if round%10 == 0 { // also while the store is being created
			dir, acknowledged, wait = t.TempDir(), nil, 0
		}
		c := start(t, dir, fmt.Sprint("round", round), math.MaxInt32)
		must(t, c.gate.Close())
		names := c.read(wait)
		time.Sleep(time.Duration(r.Int64N(int64(8 * time.Millisecond))))
		must(t, c.Process.Kill())
		names = append(names, c.read(math.MaxInt)...)
		if _ = c.Wait(); c.stderr.Len() > 0 {
			t.Fatalf("the writer failed before it was killed: %s", &c.stderr)
		}
		acknowledged, total = append(acknowledged, names...), total+len(names)
		if round%3 != 1 || round == kills-1 { // at times the next writer has to recover the log
			audit(t, dir, acknowledged)
		}
	}
	t.Logf("%d kills, %d acknowledged messages", kills, total)
}

func TestFourProcessesWriteOneSession(t *testing.T) {
	dir, steps := t.TempDir(), scale(25, 500)
	var children []*child
	for _, name := range []string{"a", "b", "c", "d"} {
		children = append(children, start(t, dir, name, steps))
	}
	for _, c := range children {
		must(t, c.gate.Close())
	}
	var acknowledged []string
	for _, c := range children {
		acknowledged = append(acknowledged, c.read(steps)...)
		if err := c.Wait(); err != nil {
			t.Fatalf("%v: %s", err, &c.stderr)
		}
	}
	messages := audit(t, dir, acknowledged)
	if len(messages) != len(children)*steps {
		t.Fatalf("%d messages, want %d", len(messages), len(children)*steps)
	}
	next, turns := map[byte]int{}, 0
	for i, m := range messages {
		name := m.Text()[0]
		if want := fmt.Sprintf("%c-%d ", name, next[name]); !strings.HasPrefix(m.Text(), want) || m.Parent != m.ID-1 {
			t.Fatalf("message %v is %.8q with parent %v, want %q after the one before it", m.ID, m.Text(), m.Parent, want)
		}
		if next[name]++; i > 0 && messages[i-1].Text()[0] != name {
			turns++
		}
	}
	t.Logf("%d messages; the writer changed %d times", len(messages), turns)
}
