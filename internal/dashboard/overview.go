package dashboard

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/recap/recap"
	"github.com/recap/recap/memory"
	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

// How much of the most recent is shown.
const (
	maxSessions  = 200
	feedSessions = 10
	feedEvents   = 30
	maxMemories  = 100
)

type overview struct {
	Stats    recap.Stats     `json:"stats"`
	Sessions []session       `json:"sessions"`
	Events   []recap.Event   `json:"events"`
	Memories []memory.Memory `json:"memories"`
}

type session struct {
	recap.Key
	Messages transcript.ID `json:"messages"`
	Model    string        `json:"model"`
	Updated  time.Time     `json:"updated"`
	Version  int           `json:"version"` // grows with each change, so the page knows when to ask again
}

func version(s store.Session) int { return int(s.Last) + s.Marks + s.Compactions }

// overview is what the page polls: the store's statistics, and what is recent in
// one project or in all. The store is the only channel from other processes.
func (a *api) overview(ctx context.Context, q url.Values) (o overview, err error) {
	if o.Stats, err = a.engine.Stats(ctx); err != nil {
		return o, err
	}
	project, all := q.Get("project"), !q.Has("project")
	sessions, err := a.engine.Sessions(ctx, project)
	if err != nil {
		return o, err
	}
	sessions = slices.DeleteFunc(sessions, func(s store.Session) bool { return !all && s.Project != project })
	slices.SortStableFunc(sessions, func(a, b store.Session) int { return b.Updated.Compare(a.Updated) })
	for i, s := range sessions {
		if i < maxSessions || s.ID == q.Get("session") {
			o.Sessions = append(o.Sessions, session{s.Key, s.Last, s.Model, s.Updated, version(s)})
		}
	}
	if o.Events, err = a.timelines.events(ctx, a.engine, sessions[:min(len(sessions), feedSessions)]); err != nil {
		return o, err
	}
	o.Memories, err = a.engine.Memories(ctx, memory.Query{Project: project, All: all, Limit: maxMemories})
	return o, err
}

// timelines keeps the events of the last poll, so that only changed sessions are read again.
type timelines struct {
	mu   sync.Mutex
	last map[[2]int][]recap.Event // by the session's number and version
}

// events returns the latest events of the sessions, newest first.
func (t *timelines) events(ctx context.Context, engine *recap.Engine, sessions []store.Session) (all []recap.Event, _ error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := map[[2]int][]recap.Event{}
	for _, s := range sessions {
		key := [2]int{s.Num, version(s)}
		events, known := t.last[key]
		if !known {
			timeline, err := engine.Timeline(ctx, s.Key)
			if err != nil && !errors.Is(err, recap.ErrNotFound) {
				return nil, err
			}
			events = timeline.Events[max(0, len(timeline.Events)-feedEvents):]
		}
		now[key], all = events, append(all, events...)
	}
	t.last = now
	slices.SortStableFunc(all, func(a, b recap.Event) int { return a.Time.Compare(b.Time) })
	slices.Reverse(all)
	return all[:min(len(all), feedEvents)], nil
}
