// Command recap summarises, archives and searches the sessions of coding agents.
// Run "recap help" for its commands.
package main

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"text/tabwriter"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	context.AfterFunc(ctx, stop) // a second interrupt ends the process at once
	os.Exit(run(ctx, os.Args[1:], process{os.Stdin, os.Stdout, os.Stderr, os.Getenv}))
}

// A process is what a command may touch of its surroundings.
type process struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	getenv         func(string) string
}

// A command is one word of the command line.
type command struct {
	name    string
	args    string // what follows the flags, as in "FILE..."
	summary string

	// run defines its flags on c.flags and then calls c.parse.
	run func(ctx context.Context, c *call) error
}

// run returns the exit status: 1 for a failure, 2 for a wrong command line.
func run(ctx context.Context, args []string, p process) int {
	if len(args) == 0 {
		usage(p.stderr)
		return 2
	}
	if slices.Contains([]string{"help", "-h", "-help", "--help"}, args[0]) {
		if len(args) == 1 {
			usage(p.stdout)
			return 0
		}
		args = []string{args[1], "--help"}
	}
	if args[0] == "--version" {
		args = []string{"version"}
	}
	i := slices.IndexFunc(commands(), func(c command) bool { return c.name == args[0] })
	if i < 0 {
		fmt.Fprintf(p.stderr, "recap: unknown command %q; \"recap help\" lists them\n", args[0])
		return 2
	}
	p.stderr = printable{p.stderr}
	raw := bufio.NewWriter(p.stdout)
	c := &call{command: commands()[i], process: p, words: args[1:], out: printable{raw}, raw: raw}
	c.flags = flag.NewFlagSet(c.name, flag.ContinueOnError)
	c.flags.SetOutput(io.Discard)
	err := c.configure()
	if err == nil {
		err = c.run(ctx, c)
	}
	if errors.Is(err, flag.ErrHelp) {
		c.help(c.out)
		err = nil
	}
	if err = errors.Join(err, c.close()); err == nil {
		return 0
	}
	fmt.Fprintf(p.stderr, "recap %s: %v\n", c.name, err)
	if _, ok := errors.AsType[usageError](err); ok {
		c.help(p.stderr)
		return 2
	}
	return 1
}

func usage(w io.Writer) {
	fmt.Fprint(w, "recap summarises, archives and searches the sessions of coding agents.\n\nUsage: recap COMMAND [flags] [arguments]\n\n")
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, c := range commands() {
		fmt.Fprintf(table, "  %s\t%s\n", c.name, c.summary)
	}
	table.Flush()
	fmt.Fprint(w, "\n\"recap help COMMAND\" describes a command.\n")
}
