package sidecar

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/recap/recap"
	"github.com/recap/recap/internal/config"
)

const policyFile = "compaction-policy.json"

// A header is the first line of a pi session.
type header struct {
	ID     string `json:"id"`
	Dir    string `json:"cwd"`
	Parent string `json:"parentSession"` // the file that this one was forked from
}

// key names the session as importing its file would.
func (h header) key() recap.Key { return recap.Key{Project: h.Dir, ID: h.ID} }

func (s *server) open(ctx context.Context, p openParams) (_ opened, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.logCall(ctx, time.Now(), &err)
	var h header
	switch {
	case p.Protocol != Protocol:
		return opened{}, fmt.Errorf("the extension speaks protocol %d and recap %s speaks %d; update the older, or set RECAP_BIN", p.Protocol, s.Version, Protocol)
	case s.session != nil:
		return opened{}, errors.New("a session is already open")
	case json.Unmarshal(p.Header, &h) != nil || h.ID == "":
		return opened{}, errors.New("the session's header has no id")
	}

	session := &session{server: s}
	session.idle.ctx, session.idle.cancel = context.WithCancel(context.Background())
	if session.config, err = configure(p, s.Getenv); err != nil {
		return opened{}, err
	}
	options, err := session.config.Options()
	if err != nil {
		return opened{}, err
	}
	if options.Compactor, err = session.config.Compactor(session.lend); err != nil {
		return opened{}, err
	}
	if session.reviewer.model, err = session.config.Reviewer(session.lend); err != nil {
		return opened{}, err
	} else if session.reviewer.model != nil {
		options.Memory.Reviewer = &session.reviewer
	}
	if session.dir, err = session.config.Dir(s.Getenv); err != nil {
		return opened{}, err
	}
	if options.Logger = s.log; session.config.Timings {
		s.level.Set(slog.LevelDebug)
	}
	if session.engine, err = recap.Open(ctx, session.dir, &options); err != nil {
		return opened{}, err
	}
	if err := session.load(ctx, h, p); err != nil {
		return opened{}, errors.Join(err, session.close())
	}
	s.session = session
	s.log.Info("opened", "session", h.ID, "entries", len(session.mirror.nodes))
	return opened{Tools: session.tools, Commands: completions(), Known: session.mirror.last}, nil
}

// configure applies the sources of settings, the weakest first. pi itself keeps
// an untrusted project's settings out of those that it reports.
func configure(p openParams, getenv func(string) string) (*config.Config, error) {
	c := new(config.Config)
	err := errors.Join(
		c.Set("default in pi", "compactor", "self"),
		readPolicy(c, p.AgentDir),
		c.SetJSON("pi's settings", p.Settings),
		readPolicy(c, p.ProjectDir),
		c.SetEnv(getenv),
	)
	if err == nil && p.CompactionModel != "" {
		err = c.Set("--compaction-model", "models", p.CompactionModel)
	}
	return c, err
}

// readPolicy takes the chain of models from a folder's policy file, if it has one.
func readPolicy(c *config.Config, dir string) error {
	if dir == "" {
		return nil
	}
	path := filepath.Join(dir, policyFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	var policy struct{ Models json.RawMessage }
	if json.Unmarshal(data, &policy) != nil || !bytes.HasPrefix(policy.Models, []byte("[")) {
		return fmt.Errorf(`%s: want {"models": ["provider/id", ...]}`, path)
	}
	return c.Set(path, "models", string(policy.Models))
}

// load opens the stored session and brings it up to pi's file. Reading that here
// spares pi from encoding all of its history.
func (s *session) load(ctx context.Context, h header, p openParams) (err error) {
	data, _ := os.ReadFile(p.File) // pi sends whatever is not found here
	first, entries, _ := bytes.Cut(data, []byte("\n"))
	var written header
	if json.Unmarshal(first, &written) != nil || written.ID != h.ID {
		entries = nil
	}
	if len(entries) == 0 {
		h.Parent = "" // a new session may name a parent too, but is no fork
	}
	if s.Session, err = s.inherit(ctx, h); err != nil {
		return err
	}
	s.tools, s.mirror = s.Tools(), newMirror(s.Session, h.Dir)
	for line := range bytes.Lines(entries) {
		s.mirror.add(line)
	}
	return s.mirror.flush(ctx)
}

// inherit starts a fork from its parent's archive, so that the ids in the
// summaries that it carries still name the same messages.
func (s *session) inherit(ctx context.Context, h header) (*recap.Session, error) {
	if _, err := s.engine.Lookup(ctx, h.key()); errors.Is(err, recap.ErrNotFound) {
		if parent, ok := readHeader(h.Parent); ok {
			if fork, err := s.engine.Fork(ctx, parent.key(), h.key(), 0); !errors.Is(err, recap.ErrNotFound) {
				return fork, err
			}
		}
	}
	return s.engine.Session(ctx, h.key())
}

func readHeader(path string) (h header, ok bool) {
	file, err := os.Open(path)
	if err != nil {
		return h, false
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	ok = lines.Scan() && json.Unmarshal(lines.Bytes(), &h) == nil
	return h, ok
}
