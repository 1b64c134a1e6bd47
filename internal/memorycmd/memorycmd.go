// Package memorycmd carries out the memory command, which the command line and
// pi have in common.
package memorycmd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/recap/recap"
	"github.com/recap/recap/internal/terms"
	"github.com/recap/recap/internal/text"
	"github.com/recap/recap/memory"
)

// A UsageError is a mistake in the words of a command.
type UsageError string

func (e UsageError) Error() string { return string(e) }

// A Command is an action on the memories of a project.
type Command struct {
	Project string
	All     bool // list or search every project
	History bool // list or search what is no longer current too
	Review  bool // first review what is new in the project's sessions

	Words []string // the action, which is list if there is none, and its arguments
}

// A Result is the memories that a command found or changed.
type Result struct {
	Memories []memory.Memory `json:"memories"`

	lead string
	all  bool
}

// String returns the result for a person to read.
func (r Result) String() string {
	var lines []string
	if r.lead != "" {
		lines = append(lines, r.lead)
	}
	for _, m := range r.Memories {
		if lines = append(lines, m.String()); r.all {
			lines[len(lines)-1] += " in " + text.Line(m.Project, 200)
		}
	}
	return strings.Join(lines, "\n")
}

// Run carries the command out.
func (c Command) Run(ctx context.Context, e *recap.Engine) (Result, error) {
	action, args := "list", []string(nil)
	if len(c.Words) > 0 {
		action, args = c.Words[0], c.Words[1:]
	}
	if err := c.check(action, args); err != nil {
		return Result{}, err
	}
	if c.Review || action == "review" {
		added, err := e.ReviewMemories(ctx, c.Project)
		if err != nil || action == "review" {
			return Result{Memories: []memory.Memory{}, lead: fmt.Sprintf("Statements added: %d.", added)}, err
		}
	}
	var (
		found      []memory.Memory
		err        error
		some, none string
	)
	switch action {
	case "list", "search":
		none = "No memory found."
		found, err = e.Memories(ctx, memory.Query{Project: c.Project, All: c.All, History: c.History, Text: strings.Join(args, " ")})
	case "save":
		kind, unknown := memory.ParseKind(args[0])
		if unknown == nil {
			args = args[1:]
		}
		some, found = "Saved:", make([]memory.Memory, 1)
		found[0], err = e.SaveMemory(ctx, c.Project, kind, strings.Join(args, " "))
	case "forget":
		some = "Forgotten:"
		found, err = c.forget(ctx, e, args)
	case "consolidate":
		some, none = "Merged:", "No two memories say the same."
		found, err = e.ConsolidateMemories(ctx, c.Project)
	}
	if len(found) == 0 {
		return Result{Memories: []memory.Memory{}, lead: none}, err
	}
	return Result{found, some, c.All}, err
}

func (c Command) check(action string, args []string) error {
	switch action {
	case "list", "consolidate", "review":
		if len(args) > 0 {
			return UsageError(action + " takes no arguments")
		}
	case "search", "save", "forget":
		if strings.TrimSpace(strings.Join(args, "")) == "" {
			return UsageError(action + " needs some words")
		}
	default:
		return UsageError(fmt.Sprintf("unknown action %.40q: want list, search, save, forget, consolidate or review", action))
	}
	if (c.All || c.History) && action != "list" && action != "search" {
		return UsageError("--all and --history are for list and search")
	}
	return nil
}

// forget takes ids, or else a part of the text of exactly one current memory.
func (c Command) forget(ctx context.Context, e *recap.Engine, args []string) ([]memory.Memory, error) {
	var ids []int
	for _, arg := range args {
		if id, err := strconv.Atoi(arg); err == nil {
			ids = append(ids, id)
		}
	}
	if len(ids) == len(args) {
		return e.ForgetMemories(ctx, c.Project, ids...)
	}
	found, err := e.Memories(ctx, memory.Query{Project: c.Project})
	if err != nil {
		return nil, err
	}
	part := terms.Fold(strings.Join(args, " "))
	switch found = slices.DeleteFunc(found, func(m memory.Memory) bool { return !strings.Contains(terms.Fold(m.Text), part) }); len(found) {
	case 0:
		return nil, errors.New("no current memory has those words")
	case 1:
		return e.ForgetMemories(ctx, c.Project, found[0].ID)
	default:
		return nil, fmt.Errorf("%d memories have those words; name the ids to forget:\n%s", len(found), Result{Memories: found})
	}
}
