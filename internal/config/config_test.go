package config_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/recap/recap/checkpoint"
	"github.com/recap/recap/compact"
	"github.com/recap/recap/compact/twophase"
	"github.com/recap/recap/embed"
	"github.com/recap/recap/internal/config"
	"github.com/recap/recap/transcript"
)

func env(pairs ...string) func(string) string {
	return func(name string) string {
		if i := slices.Index(pairs, name); i >= 0 {
			return pairs[i+1]
		}
		return ""
	}
}

func parse(t *testing.T, settings string) *config.Config {
	t.Helper()
	c := new(config.Config)
	if err := c.SetJSON("settings", []byte(settings)); err != nil {
		t.Fatal(err)
	}
	return c
}

func TestSettingsReachTheOptions(t *testing.T) {
	c := parse(t, `{"tier": "high", "keepTokens": 900, "keepUserMessages": 0, "prune": false, "auto": "off", "summaryLength": null}`)
	if err := c.SetEnv(env("RECAP_KEEP_TOKENS", "1200", "RECAP_PREVIEW_LENGTH", "5000")); err != nil {
		t.Fatal(err)
	}
	o, err := c.Options()
	if err != nil {
		t.Fatal(err)
	}
	if o.Trigger != (compact.Trigger{Threshold: 200_000}) || o.Keep != (compact.Keep{Tokens: 1200, UserMessages: -1}) ||
		o.Prune != (compact.Pruner{Off: true, Oversized: 5000}) || o.SummaryLength != 0 || !c.ManualOnly {
		t.Errorf("got %+v", o)
	}
	if want := (config.Value{Name: "keepTokens", Text: "1200", Source: "RECAP_KEEP_TOKENS"}); !slices.Contains(c.Values(), want) {
		t.Errorf("the values lack %v: %v", want, c.Values())
	}
}

func TestAShareReplacesATier(t *testing.T) {
	o, err := parse(t, `{"tier": "low", "threshold": "70%"}`).Options()
	if err != nil || o.Trigger != (compact.Trigger{Fraction: 0.7}) {
		t.Errorf("got %+v, %v", o.Trigger, err)
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	for settings, want := range map[string]string{
		`[]`:                      "settings: want a JSON object",
		`{"treshold": 5}`:         `settings: there is no setting "treshold"`,
		`{"threshold": "120%"}`:   `threshold cannot be "120%": want a number of tokens, or 1% to 100%`,
		`{"keepTokens": -1}`:      "want a whole number above zero",
		`{"compactor": "llm"}`:    "want one of [distill twophase self]",
		`{"models": [1]}`:         "want a list of names",
		`{"modelTimeout": 30}`:    `want a time such as "30s"`,
		`{"widget": "sometimes"}`: "want true or false",
	} {
		if err := new(config.Config).SetJSON("settings", []byte(settings)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", settings, err, want)
		}
	}
}

func TestAnEmbedderMustBeOnThisMachine(t *testing.T) {
	o, err := parse(t, `{"embeddingUrl": "http://localhost:11434/api/embed", "embeddingModel": "mini", "embeddingHeaders": {"X-Team": "a"}}`).Options()
	if err != nil || !strings.Contains(o.Embedder.Space(), "mini") {
		t.Errorf("got %v, %v", o.Embedder, err)
	}
	if _, err := parse(t, `{"embeddingUrl": "https://example.com"}`).Options(); !errors.Is(err, embed.ErrNotLoopback) {
		t.Errorf("got %v", err)
	}
}

func TestTheManualDescribesEverySetting(t *testing.T) {
	manual, err := os.ReadFile("../../docs/settings.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, v := range new(config.Config).Values() {
		if !strings.Contains(string(manual), "`"+v.Name+"`") {
			t.Errorf("%s is missing", v.Name)
		}
	}
}

func TestSecretsAreNotShown(t *testing.T) {
	c := parse(t, `{"chatKey": "plain words", "chatUrl": "https://me:hunter2hunter2@example.com/v1"}`)
	if shown := fmt.Sprint(c.Values()); strings.Contains(shown, "plain words") || strings.Contains(shown, "hunter2") {
		t.Error(shown)
	}
}

func TestDir(t *testing.T) {
	home, data := t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	for settings, want := range map[string]string{`{}`: filepath.Join(data, "recap"), `{"dir": "~/r"}`: filepath.Join(home, "r")} {
		if got, err := parse(t, settings).Dir(env("XDG_DATA_HOME", data)); got != want || err != nil {
			t.Errorf("%s: got %q, %v, want %q", settings, got, err, want)
		}
	}
}

func summarize(t *testing.T, c compact.Compactor) {
	t.Helper()
	req := compact.Request{Messages: []transcript.Message{transcript.User("Add refunds.")}, State: new(checkpoint.State), Budget: compact.BudgetFor(0)}
	req.Messages[0].ID = 1
	req.State.Fold(checkpoint.Tools{}, req.Messages...)
	if _, err := c.Compact(t.Context(), req); err != nil {
		t.Fatal(err)
	}
}

func TestWhichModelsAreAsked(t *testing.T) {
	for settings, want := range map[string]string{
		`{}`:                          "",
		`{"compactor": "self"}`:       "",
		`{"compactor": "twophase"}`:   "session",
		`{"models": "a/x, b/y, a/x"}`: "a/x b/y session",
		`{"models": ["session", "a/x"], "compactor": "self"}`: "session a/x",
		`{"models": ["a/x"], "compactor": "distill"}`:         "",
	} {
		var asked []string
		c, err := parse(t, settings).Compactor(func(_ context.Context, name string) twophase.Model {
			return twophase.Model{Name: name, Ask: func(context.Context, transcript.Prompt) (transcript.Message, error) {
				asked = append(asked, name)
				return transcript.Message{}, os.ErrPermission
			}}
		})
		if err != nil {
			t.Fatal(err)
		}
		summarize(t, c)
		_, pilot := c.(compact.Pilot)
		if got := strings.Join(asked, " "); got != want || pilot != strings.Contains(settings, "self") {
			t.Errorf("%s: asked %q, want %q; pilot is %v", settings, got, want, pilot)
		}
	}
}

func TestWithoutAHostModelsComeFromTheChatServer(t *testing.T) {
	if _, err := parse(t, `{"compactor": "twophase"}`).Compactor(nil); err == nil || !strings.Contains(err.Error(), "RECAP_CHAT_URL") {
		t.Errorf("got %v, want an error that names the variable", err)
	}
	var key atomic.Value
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		key.Store(r.Header.Get("Authorization"))
		w.WriteHeader(http.StatusForbidden)
	}))
	defer server.Close()
	c, err := parse(t, fmt.Sprintf(`{"models": "small", "chatUrl": %q, "chatKey": "k"}`, server.URL)).Compactor(nil)
	if err != nil {
		t.Fatal(err)
	}
	if summarize(t, c); key.Load() != "Bearer k" {
		t.Errorf("the server got the key %v", key.Load())
	}
}

func FuzzSettings(f *testing.F) {
	f.Add(`{"threshold": "70%", "models": ["a/b"], "chatUrl": "http://localhost", "prune": true}`)
	f.Fuzz(func(t *testing.T, settings string) {
		var c, again config.Config
		if c.SetJSON("settings", []byte(settings)) != nil {
			return
		}
		if err := again.SetJSON("settings", []byte(settings)); err != nil || !slices.Equal(c.Values(), again.Values()) {
			t.Errorf("a second reading gave %v, %v", again.Values(), err)
		}
		if o, err := c.Options(); err == nil && (o.Trigger.Fraction > 1 || o.Trigger.Threshold < 0) {
			t.Errorf("got %+v", o)
		}
	})
}
