package recap_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/recap/recap"
	"github.com/recap/recap/examples/sessions"
	"github.com/recap/recap/transcript"
)

func TestStatsReportDriftWithWarningsFirst(t *testing.T) {
	now := fixedClock()
	engine := openEngine(t, t.TempDir(), &recap.Options{Now: func() time.Time { return now }})
	use := func(project, id string, tokens int, models ...string) {
		session := must(engine.Session(t.Context(), recap.Key{Project: project, ID: id}))(t)
		for _, model := range models {
			reply := transcript.Assistant("Done.")
			reply.Model = model
			ok(t, session.Append(t.Context(), transcript.User(filler(0, tokens)), reply))
		}
		must(session.View(t.Context(), recap.Limits{Window: 16_000, Manual: true}))(t)
		now = now.Add(time.Hour)
	}
	use("forgotten", "a", 20_000, "small", "large")
	now = now.AddDate(0, 0, 31)
	use("overfull", "a", 20_000, "small")
	use("restless", "a", 50, "small", "large")
	use("fickle", "a", 50, "small")
	use("fickle", "b", 50, "large")
	use("steady", "a", 50, "small", "small")

	stats := must(engine.Stats(t.Context()))(t)
	var got []string
	for _, p := range stats.Projects {
		got = append(got, p.Project)
		for _, drift := range p.Drift {
			got[len(got)-1] += ": " + string(drift)
		}
	}
	if want := []string{"overfull: compaction lag", "steady", "fickle: model churn", "restless: model churn", "forgotten: stale"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if stats.Sessions != 6 || stats.Messages != 18 || stats.Projects[2].Sessions != 2 || stats.StoreBytes == 0 {
		t.Errorf("stats %+v", stats)
	}
}

func TestStatsAndTimelineTellOfCompactionsAndRepeats(t *testing.T) {
	h := newHost(t, t.TempDir(), 16_000, nil)
	h.send(transcript.User("Start."))
	for range 2 {
		h.send(h.round("bash", filler(-1, 300), "command", "ls")...)
	}
	h.workUntilCompacted(2)
	report := must(h.engine.Duplicates(t.Context(), testKey))(t)
	stats, status := must(h.engine.Stats(t.Context()))(t), must(h.session.Status(t.Context(), h.limits))(t)
	if stats.Checkpoints != 2 || stats.TokensSaved != status.TokensSaved || stats.DedupRate() != report.Rate() || stats.Folded == 0 {
		t.Errorf("totals %+v, with the status %+v and %d repeats", stats.Totals, status, report.Folded)
	}
	timeline := must(h.engine.Timeline(t.Context(), testKey))(t)
	reading, event := timeline.Readings[len(timeline.Readings)-1], timeline.Events[len(timeline.Events)-1]
	if reading.Tokens != h.view.Tokens || reading.Window != 16_000 || event.Kind != recap.EventCompacted || event.TokensAfter != h.view.Tokens {
		t.Errorf("the timeline ends in %+v and %+v, the session at %d tokens", reading, event, h.view.Tokens)
	}
}

func TestTimelineOfAnImportIsTheUsageInItsFile(t *testing.T) {
	file := strings.Replace(string(sessions.Refunds), `"stopReason":"stop"`, `"usage":{"input":200,"cacheRead":4000},"stopReason":"stop"`, 1)
	engine := openEngine(t, t.TempDir(), nil)
	timeline := must(engine.Timeline(t.Context(), importText(t, engine, file)))(t)
	if len(timeline.Readings) != 1 || timeline.Readings[0].Tokens != 4200 || len(timeline.Events) != 1 || timeline.Events[0].Kind != recap.EventImported {
		t.Errorf("got %+v", timeline)
	}
}
