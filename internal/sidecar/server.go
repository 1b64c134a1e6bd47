// Package sidecar is the program's side of the pi extension. It serves one pi
// session over JSON-RPC 2.0, one message a line.
//
// pi's entries are the truth of what the model is sent. Each call brings the new
// ones, which go to the archive, and is answered with the entries that make pi's
// context equal to the Engine's view. Nothing is held that the two do not hold,
// so the process may be killed and started again at any moment.
package sidecar

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/creachadair/jrpc2"
	"github.com/creachadair/jrpc2/channel"
	"github.com/creachadair/jrpc2/handler"

	"github.com/recap/recap/internal/redact"
)

// maxLine is the most bytes that one message may have.
const maxLine = 256 << 20

// Options are what the sidecar takes from its process.
type Options struct {
	Version string
	Getenv  func(string) string
	Log     io.Writer // gets diagnostics, and no conversation text
}

type server struct {
	Options
	rpc   *jrpc2.Server
	log   *slog.Logger
	level slog.LevelVar

	mu      sync.Mutex // calls are served one at a time
	session *session
}

// Serve answers the calls read from in, until that or ctx ends.
func Serve(ctx context.Context, in io.Reader, out io.Writer, options Options) error {
	s := &server{Options: options}
	s.log = newLogger(options.Log, &s.level)
	s.log.Info("started", "pid", os.Getpid(), "version", options.Version)

	methods := handler.Map{
		"open":    handler.New(s.open),
		"sync":    method(s, (*session).sync),
		"prompt":  method(s, (*session).prompt),
		"turn":    method(s, (*session).turn),
		"compact": method(s, (*session).compact),
		"tool":    method(s, (*session).tool),
		"command": method(s, (*session).command),
		"cancel":  handler.New(cancel),
	}
	s.rpc = jrpc2.NewServer(methods, &jrpc2.ServerOptions{
		AllowPush: true, DisableBuiltin: true, Concurrency: 16, // "cancel" has to get past the calls that wait
		NewContext: func() context.Context { return ctx },
	})
	scanner := bufio.NewScanner(in)
	scanner.Buffer(make([]byte, 64<<10), maxLine)
	s.rpc.Start(lines{scanner, out})

	done := make(chan error, 1)
	go func() { done <- s.rpc.Wait() }()
	var err error
	select {
	case err = <-done:
	case <-ctx.Done(): // a read of in cannot be interrupted, so it is not waited for
		s.rpc.Stop()
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.session != nil {
		err = errors.Join(err, s.session.close())
	}
	s.log.Info("stopped", "error", err)
	return err
}

// method wraps a call in what all have in common: it follows pi's state before,
// and draws the widget after.
func method[P interface{ reported() state }](s *server, call func(*session, context.Context, P, *effects) error) jrpc2.Handler {
	return handler.New(func(ctx context.Context, params P) (out effects, err error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		defer s.logCall(ctx, time.Now(), &err)
		if s.session == nil {
			return out, errors.New(`"open" must come first`)
		}
		// What pi reports has happened, whether or not the call is still wanted.
		lasting := context.WithoutCancel(ctx)
		if err := s.session.follow(lasting, params.reported()); err != nil {
			return out, err
		}
		if err := call(s.session, ctx, params, &out); err != nil {
			return out, err
		}
		s.session.reviewer.report(&out)
		out.Widget, err = s.session.widget(lasting)
		s.session.workAhead()
		return out, err
	})
}

func (s *server) logCall(ctx context.Context, began time.Time, err *error) {
	level := slog.LevelDebug
	if *err != nil && ctx.Err() == nil {
		level = slog.LevelError
	}
	s.log.Log(ctx, level, "call", "method", jrpc2.InboundRequest(ctx).Method(), "took", time.Since(began), "error", *err)
}

func cancel(ctx context.Context, call struct{ ID json.RawMessage }) error {
	jrpc2.ServerFromContext(ctx).CancelRequest(string(call.ID))
	return nil
}

// newLogger leaves out the details of the Engine's faults, since a provider's
// error may quote the prompt. The user sees those as notices.
func newLogger(w io.Writer, level slog.Leveler) *slog.Logger {
	return slog.New(slog.NewTextHandler(w, &slog.HandlerOptions{Level: level, ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if err, ok := a.Value.Any().(error); ok {
			return slog.String(a.Key, redact.String(err.Error()))
		}
		if a.Key == "detail" || a.Value.Any() == nil {
			return slog.Attr{}
		}
		return a
	}}))
}

// lines frames messages as [channel.Line] does, but with a limit on their size.
type lines struct {
	in  *bufio.Scanner
	out io.Writer
}

var _ channel.Channel = lines{}

func (l lines) Recv() ([]byte, error) {
	if l.in.Scan() {
		return l.in.Bytes(), nil
	}
	if errors.Is(l.in.Err(), bufio.ErrTooLong) {
		return nil, fmt.Errorf("a message is over the limit of %d MiB", maxLine>>20)
	}
	return nil, cmp.Or(l.in.Err(), io.EOF)
}

func (l lines) Send(message []byte) error {
	_, err := l.out.Write(append(message, '\n'))
	return err
}

func (lines) Close() error { return nil }
