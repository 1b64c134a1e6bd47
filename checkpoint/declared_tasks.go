package checkpoint

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/recap/recap/internal/redact"
)

func (r *revision) openTask(id string) int {
	return slices.IndexFunc(r.Tasks, func(t Task) bool { return t.ID == id })
}

func validID(id string) bool {
	return id != "" && len(id) <= declaredID && redact.String(id) == id && !strings.ContainsFunc(id, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-", r)
	})
}

// task adds a task, or amends an open one.
func (r *revision) task(t Task) {
	i := r.openTask(t.ID)
	switch {
	case !validID(t.ID):
		r.refuse("the id %s must be 1 to %d letters, digits, dots, dashes or underscores", cite(t.ID), declaredID)
		return
	case i < 0 && r.taken(t.ID):
		r.refuse("the id %s is taken", t.ID)
		return
	case i < 0:
		i, r.Tasks = len(r.Tasks), append(r.Tasks, Task{ID: t.ID, Text: r.line("the text of task "+t.ID, t.Text)})
		r.Done = slices.DeleteFunc(r.Done, func(id string) bool { return id == t.ID })
	case t.Text != "" && r.line("the text of task "+t.ID, t.Text) != r.Tasks[i].Text:
		r.refuse("task %s is open with another text; use a new id, or drop it first", t.ID)
	}
	open := &r.Tasks[i]
	if open.Blocker = ""; strings.TrimSpace(t.Blocker) != "" {
		open.Blocker = r.line("the blocker of task "+t.ID, t.Blocker)
	}
	open.After, open.NeedsRead = r.union(t.ID, open.After, t.After), r.union(t.ID, open.NeedsRead, t.NeedsRead)
	open.NeedsPass = r.union(t.ID, open.NeedsPass, t.NeedsPass)
	for _, command := range open.NeedsPass {
		if len(scopesOf(command, "")) == 0 {
			r.refuse("task %s needs %s, which is not a test, build or lint command that can be tracked; put it in the text", t.ID, cite(command))
		}
	}
}

func (r *revision) union(task string, list, more []string) []string {
	if len(list)+len(more) > 2*declaredItems {
		more = more[:2*declaredItems-len(list)]
	}
	for _, item := range more {
		if item = r.line("a condition of task "+task, item); !slices.Contains(list, item) {
			list = append(slices.Clip(list), item)
		}
	}
	if len(list) > declaredItems {
		r.refuse("task %s has more than %d conditions of a kind", task, declaredItems)
	}
	return list
}

// order checks that tasks come after open tasks only, and not in a circle.
func (r *revision) order(dropped []string) {
	r.release()
	placed := map[string]bool{}
	for range r.Tasks {
		for _, t := range r.Tasks {
			placed[t.ID] = !slices.ContainsFunc(t.After, func(id string) bool { return !placed[id] && r.openTask(id) >= 0 })
		}
	}
	for _, t := range r.Tasks {
		for _, id := range t.After {
			switch {
			case r.openTask(id) >= 0:
			case slices.Contains(dropped, id):
				r.refuse("task %s comes after %s; drop both, and add %[1]s again if it still stands", t.ID, id)
			default:
				r.refuse("task %s comes after %s, which is no task", t.ID, cite(id))
			}
		}
		if !placed[t.ID] {
			r.refuse("task %s waits on a circle of tasks", t.ID)
		}
	}
}

// release frees the tasks that came after finished ones.
func (r *revision) release() {
	for i, t := range r.Tasks {
		r.Tasks[i].After = orNil(slices.DeleteFunc(slices.Clone(t.After), func(id string) bool { return slices.Contains(r.Done, id) }))
	}
}

func (r *revision) finish(ids []string) {
	for _, id := range ids {
		i := r.openTask(id)
		if i < 0 {
			if !slices.Contains(r.Done, id) {
				r.refuse("there is no open task %s", cite(id))
			}
			continue
		}
		for _, first := range r.Tasks[i].After {
			if !slices.Contains(ids, first) {
				r.refuse("task %s comes after %s, which is still open", id, first)
			}
		}
		for _, command := range r.Tasks[i].NeedsPass {
			if r.ledger.standing(command) != Pass && r.err == nil {
				r.err = fmt.Errorf("%w: task %s needs a pass of `%s` since the last change; run it, without a pipe, in an earlier turn", ErrUnverified, id, command)
			}
		}
		r.Tasks, r.Done = slices.Delete(r.Tasks, i, i+1), append(r.Done, id)
	}
	r.release()
	r.Done = newest(r.Done, declaredItems, nil)
}
