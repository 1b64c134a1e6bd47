// Package claude reads the sessions of Claude Code.
//
// Messages follow one another in file order. The file's parent links are not
// used: they fork at every parallel call and often dangle, so that a walk from
// the last entry would lose most of the session. A reply that the file spreads
// over several entries stays spread, and [transcript.Repair] joins it.
package claude

import (
	"cmp"
	"strings"

	"github.com/recap/recap/transcript"
	"github.com/recap/recap/transcript/internal/block"
	"github.com/recap/recap/transcript/internal/record"
)

// Read reads a session file in UTF-8. The result shares memory with data, which
// must not change afterwards.
func Read(data []byte) (*transcript.File, error) {
	r := reader{Builder: record.New("claude", data), seen: map[string]bool{}, tools: map[string]string{}}
	r.order.add = r.add
	r.Lines(r.entry.scan, r.use)
	return r.Finish()
}

type reader struct {
	*record.Builder
	entry    entry
	seen     map[string]bool   // entry ids, which a resumed session may repeat
	tools    map[string]string // names by call id
	queue    queue
	order    order
	subagent bool   // the file is a subagent's own
	reply    string // the provider's id of the last reply
	command  string // a user's shell command whose output is to come
}

func (r *reader) use() {
	e := &r.entry
	queued := e.kind == "attachment" && e.attachment == "queued_command"
	if len(r.Messages) == 0 && e.session != "" {
		r.ID, r.subagent = e.session, e.sidechain
		if e.sidechain {
			r.ID += "-" + cmp.Or(e.agent, e.id)
		}
	}
	if e.kind == "queue-operation" {
		r.queue.apply(e, r.Index())
	}
	if e.kind != "user" && e.kind != "assistant" && !queued {
		if e.role == "user" || e.role == "assistant" {
			r.Unknown(e.kind)
		}
		return
	}
	if e.sidechain != r.subagent || r.seen[e.id] {
		return
	}
	r.seen[e.id] = e.id != ""
	if e.branch == "HEAD" { // detached
		e.branch = ""
	}
	r.Locate(e.dir, e.branch)
	m := transcript.Message{Parts: e.parts, Alias: e.id, Time: e.time}
	if m.Alias == "" {
		m.Alias = r.Index()
	}
	if e.kind == "assistant" {
		for _, prompt := range r.queue.flush() {
			r.order.put(piece{Message: prompt})
		}
		r.addReply(m)
	} else {
		r.queue.recorded(m)
		r.addUser(m)
	}
}

func (r *reader) addReply(m transcript.Message) {
	e := &r.entry
	m.Role, m.Model, m.Stop = transcript.RoleAssistant, e.model, block.Stop(e.stop)
	if e.model == "<synthetic>" {
		m.Model, m.Origin = "", transcript.OriginInjected
	}
	if e.apiError {
		m.Stop = transcript.StopError
	}
	if e.reply == "" || e.reply != r.reply { // each entry of a reply repeats its usage
		m.Usage, r.reply = e.usage, e.reply
	}
	for _, p := range m.Parts {
		if p.Kind == transcript.KindCall {
			r.tools[p.CallID] = p.Tool
		}
	}
	r.order.put(piece{m, e.reply})
}

func (r *reader) addUser(m transcript.Message) {
	e := &r.entry
	switch text := m.Text(); {
	case e.summary:
		m.Origin = transcript.OriginSummary
	case e.meta:
		m.Origin = transcript.OriginInjected
	case strings.HasPrefix(text, "<bash-input>"):
		r.command = record.Element(text, "bash-input")
		return
	case strings.HasPrefix(text, "<bash-stdout>") && r.command != "":
		m.Origin, m.Parts = transcript.OriginInjected, []transcript.Part{shell(r.command, text)}
		r.command = ""
	}
	var said []string
	for i := range m.Parts {
		if p := &m.Parts[i]; p.Kind == transcript.KindResult {
			if strings.HasPrefix(p.Text, "Command running in background") {
				p.Outcome = transcript.OutcomeUnknown
			}
			said = append(said, e.saidIn(p, r.tools[p.CallID]))
		}
	}
	for _, text := range said {
		m.Parts = append(m.Parts, transcript.Part{Kind: transcript.KindText, Text: text})
	}
	r.order.put(piece{Message: m})
}

func (r *reader) add(m transcript.Message) {
	if m.Role == transcript.RoleAssistant {
		r.Add(m)
		return
	}
	for i := range m.Parts {
		if p := &m.Parts[i]; p.Kind == transcript.KindResult {
			p.Tool = r.tools[p.CallID]
		}
	}
	r.AddUser(m, divide)
}
