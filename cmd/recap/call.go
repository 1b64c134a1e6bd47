package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"github.com/recap/recap"
	"github.com/recap/recap/internal/config"
	"github.com/recap/recap/internal/text"
	"github.com/recap/recap/store/sqlite"
)

// A call is one run of a command.
type call struct {
	command
	process
	flags *flag.FlagSet
	words []string

	// Both lead to standard output, which is flushed when the command ends.
	out io.Writer     // for people; see printable
	raw *bufio.Writer // for programs: JSON and exported records

	config  config.Config
	dir     string        // --dir
	project string        // --project
	options recap.Options // for open and the commands that need no store
	engine  *recap.Engine
}

// A printable writer keeps the text of a session from driving the terminal. No
// character may be split between two writes.
type printable struct{ to io.Writer }

func (p printable) Write(b []byte) (int, error) {
	if _, err := io.WriteString(p.to, text.Printable(string(b))); err != nil {
		return 0, err
	}
	return len(b), nil
}

// A usageError is a mistake in the command line.
type usageError string

func (e usageError) Error() string { return string(e) }

// parse reads the flags, wherever they stand before a "--", and returns the
// other arguments. Their number must be from least to most, where a most of -1
// sets no limit.
func (c *call) parse(least, most int) ([]string, error) {
	var args []string
	for words := c.words; len(words) > 0; {
		if err := c.flags.Parse(words); errors.Is(err, flag.ErrHelp) {
			return nil, err
		} else if err != nil {
			return nil, usageError(err.Error())
		}
		rest := c.flags.Args()
		if used := len(words) - len(rest); len(rest) == 0 || used > 0 && words[used-1] == "--" {
			args = append(args, rest...)
			break
		}
		args, words = append(args, rest[0]), rest[1:]
	}
	switch {
	case len(args) < least:
		return nil, usageError("missing " + c.args)
	case most >= 0 && len(args) > most:
		return nil, usageError(fmt.Sprintf("unexpected argument %q", args[most]))
	}
	return args, nil
}

func (c *call) help(w io.Writer) {
	fmt.Fprintf(w, "Usage: %s\n\n%s.\n\n", strings.TrimSpace("recap "+c.name+" [flags] "+c.args), c.summary)
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	c.flags.VisitAll(func(f *flag.Flag) {
		value, usage := flag.UnquoteUsage(f)
		if f.DefValue != "" && f.DefValue != "false" && f.DefValue != "0" {
			usage += " (default " + f.DefValue + ")"
		}
		fmt.Fprintf(table, "  --%s %s\t%s\n", f.Name, value, usage)
	})
	table.Flush()
}

// configure reads the RECAP_* variables. Flags then override the options.
func (c *call) configure() (err error) {
	if err = c.config.SetEnv(c.getenv); err == nil {
		c.options, err = c.config.Options()
	}
	return err
}

// storeFlag defines --dir, for a command that calls open or create.
func (c *call) storeFlag() {
	c.flags.StringVar(&c.dir, "dir", "", "the store's `folder` (default $RECAP_DIR, or recap in your data folder)")
}

func (c *call) jsonFlag() *bool { return c.flags.Bool("json", false, "print JSON") }

// create opens the store, and makes it if there is none. It is closed when the
// command ends.
func (c *call) create(ctx context.Context) (err error) {
	if err = c.locate(); err == nil {
		c.engine, err = recap.Open(ctx, c.dir, &c.options)
	}
	return err
}

// open is like create, but does not take a mistyped folder for an empty store.
func (c *call) open(ctx context.Context) error {
	if err := c.locate(); err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Join(c.dir, sqlite.FileName)); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no store in %s; \"recap import\" makes one", c.dir)
	}
	return c.create(ctx)
}

// locate completes --dir and --project. A project is a path from the current folder
// only if it begins with "." or "..": any other name may be a host's own, or a
// folder of another system.
func (c *call) locate() (err error) {
	if first, _, _ := strings.Cut(filepath.ToSlash(c.project), "/"); first == "." || first == ".." {
		c.project, err = filepath.Abs(c.project)
	}
	if err == nil && c.dir == "" {
		c.dir, err = c.config.Dir(c.getenv)
	}
	return err
}

// parseAndOpen is parse and then open.
func (c *call) parseAndOpen(ctx context.Context, least, most int) ([]string, error) {
	args, err := c.parse(least, most)
	if err != nil {
		return nil, err
	}
	return args, c.open(ctx)
}

func (c *call) close() error {
	err := c.raw.Flush()
	if c.engine != nil {
		err = errors.Join(err, c.engine.Close())
	}
	return err
}

// printJSON prints a value on one line.
func (c *call) printJSON(value any) error {
	encoder := json.NewEncoder(c.raw)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// table returns a writer that aligns tab-separated cells. It must be flushed.
func (c *call) table() *tabwriter.Writer { return tabwriter.NewWriter(c.out, 0, 0, 2, ' ', 0) }
