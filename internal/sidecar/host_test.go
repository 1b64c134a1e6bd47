package sidecar_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"strings"
	"sync"

	"github.com/creachadair/jrpc2"
	"github.com/creachadair/jrpc2/channel"

	"github.com/recap/recap/internal/sidecar"
)

type object = map[string]any

// A reporter is a test, a benchmark or a property.
type reporter interface {
	Helper()
	Fatal(...any)
	Cleanup(func())
}

// A host speaks to a sidecar as the extension does. The tests in bindings/pi use
// pi itself; these reach what is awkward to make it do.
type host struct {
	t        reporter
	dir, id  string
	file     string
	settings object
	window   int

	entries []json.RawMessage
	sent    int
	leaf    string

	client *jrpc2.Client
	input  io.Writer
	stop   func()
	log    bytes.Buffer
}

type effects struct {
	Widget     []string
	Notices    []struct{ Level, Text string }
	Entries    []object
	Compaction object
	Cancel     bool
	Message    struct{ Content string }
	Result     struct {
		Text   string
		Failed bool
	}
}

func (e effects) said() (text string) {
	for _, n := range e.Notices {
		text += n.Level + ": " + n.Text + "\n"
	}
	return text
}

func newHost(t reporter, dir, id string) *host {
	return &host{t: t, dir: dir, id: id, window: 200_000}
}

func (h *host) header() object {
	return object{"type": "session", "version": 3, "id": h.id, "cwd": "/home/dev/shop"}
}

// serve starts a sidecar, after stopping the last one.
func (h *host) serve() {
	if h.stop != nil {
		h.stop()
	}
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	done := make(chan error)
	go func() {
		getenv := func(name string) string { return map[string]string{"RECAP_DIR": h.dir}[name] }
		err := sidecar.Serve(context.Background(), serverIn, serverOut, sidecar.Options{Version: "v1.2.3", Getenv: getenv, Log: &h.log})
		serverOut.Close()
		done <- err
	}()
	client := jrpc2.NewClient(channel.Line(clientIn, clientOut), nil)
	h.client, h.input, h.sent = client, clientOut, 0
	h.stop = sync.OnceFunc(func() {
		client.Close()
		if err := <-done; err != nil {
			h.t.Fatal(err)
		}
	})
	h.t.Cleanup(h.stop)
}

func (h *host) open() *host {
	h.t.Helper()
	h.serve()
	var opened struct{ Known string }
	params := object{"protocol": sidecar.Protocol, "header": h.header(), "settings": h.settings, "file": h.file}
	if err := h.client.CallResult(context.Background(), "open", params, &opened); err != nil {
		h.t.Fatal(err)
	}
	_, _ = fmt.Sscanf(opened.Known, "e%d", &h.sent) // none is zero
	return h
}

// add appends an entry at the leaf, and returns its id.
func (h *host) add(entry object) string {
	id := fmt.Sprint("e", len(h.entries)+1)
	entry["id"], entry["parentId"], entry["timestamp"] = id, nil, "2027-01-04T10:00:00Z"
	if h.leaf != "" {
		entry["parentId"] = h.leaf
	}
	record, _ := json.Marshal(entry)
	h.entries, h.leaf = append(h.entries, record), id
	return id
}

func (h *host) say(role, text string) string {
	return h.add(object{"type": "message", "message": object{"role": role, "content": []object{{"type": "text", "text": text}}}})
}

// use adds a call and its result.
func (h *host) use(tool string, args object, result string) {
	id := fmt.Sprint("call", len(h.entries))
	h.add(object{"type": "message", "message": object{"role": "assistant", "content": []object{{"type": "toolCall", "id": id, "name": tool, "arguments": args}}}})
	h.add(object{"type": "message", "message": object{"role": "toolResult", "toolCallId": id, "toolName": tool, "isError": false, "content": result}})
}

// work adds an exchange of four messages and about 4 KB, and returns its first entry.
func (h *host) work() string {
	n := len(h.entries)
	first := h.say("user", fmt.Sprintf("Fix the rounding in module%d.", n))
	h.use("read", object{"path": fmt.Sprintf("module%d.go", n)}, strings.Repeat(fmt.Sprintf("func round%d(cents int) int { return cents }\n", n), 90))
	h.say("assistant", fmt.Sprintf("Module%d rounds once now.", n))
	return first
}

func (h *host) try(method string, params object) (out effects, err error) {
	all := object{"entries": h.entries[h.sent:], "leaf": h.leaf, "model": object{"name": "mock/main", "window": h.window}}
	maps.Copy(all, params)
	if err = h.client.CallResult(context.Background(), method, all, &out); err == nil {
		h.sent = len(h.entries)
	}
	return out, err
}

// call makes a call, and appends the entries that it asks for.
func (h *host) call(method string, params object) effects {
	h.t.Helper()
	out, err := h.try(method, params)
	if err != nil {
		h.t.Fatal(err)
	}
	for _, entry := range out.Entries {
		h.add(entry)
	}
	if out.Compaction != nil {
		out.Compaction["type"] = "compaction"
		h.add(out.Compaction)
	}
	return out
}

func (h *host) command(line string) string {
	h.t.Helper()
	return h.call("command", object{"line": line}).said()
}

func (h *host) compact(firstKept string) {
	h.t.Helper()
	h.call("compact", object{"reason": "manual", "firstKept": cmp.Or(firstKept, h.leaf)})
}

// contents returns pi's session file.
func (h *host) contents() []byte {
	data, _ := json.Marshal(h.header())
	for _, entry := range h.entries {
		data = append(append(data, '\n'), entry...)
	}
	return data
}
