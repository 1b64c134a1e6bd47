// Package config turns settings into the Engine's options, for the command line
// and for pi.
//
// Each setting has one name, such as embeddingUrl, which is also a variable:
// RECAP_EMBEDDING_URL. Sources are applied in turn and the last one wins. The
// package reads no file, so what a project may configure is decided by whoever
// chooses the sources.
package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"github.com/recap/recap"
	"github.com/recap/recap/compact/self"
	"github.com/recap/recap/compact/twophase"
	"github.com/recap/recap/embed"
	"github.com/recap/recap/internal/redact"
)

// A Config is a set of settings. The zero value holds the defaults.
type Config struct {
	// ManualOnly leaves automatic compaction to the host.
	ManualOnly bool

	// NoWidget hides the host's status line.
	NoWidget bool

	// Timings adds how long each operation took to the host's log.
	Timings bool

	options recap.Options
	dir     string

	compactor             string
	models, verdictModels []string
	twophase              twophase.Compactor
	chat                  twophase.Chat
	chatWindow            int
	self                  self.Compactor

	memoryModel string

	embeddingURL string
	embedding    embed.HTTPOptions

	given map[string]Value
}

// A Value is a setting as it was given.
type Value struct {
	Name   string
	Text   string // masked if it is a secret
	Source string
}

// Set gives a setting a value. The source names where that came from, in errors
// and in [Config.Values].
func (c *Config) Set(source, name, text string) error {
	settings := c.settings()
	i := slices.IndexFunc(settings, func(s setting) bool { return s.name == name })
	if i < 0 {
		return unknown(source, name)
	}
	return c.set(source, settings[i], text)
}

func (c *Config) set(source string, s setting, text string) error {
	shown := redact.String(text)
	if strings.HasSuffix(s.name, "Key") || strings.HasSuffix(s.name, "Headers") {
		shown = redact.Mask
	}
	if err := s.parse(text); err != nil {
		return fmt.Errorf("%s: %s cannot be %q: %w", source, s.name, shown, err)
	}
	if c.given == nil {
		c.given = map[string]Value{}
	}
	c.given[s.name] = Value{s.name, shown, source}
	return nil
}

// SetJSON applies an object of settings. No data, and null, set nothing.
func (c *Config) SetJSON(source string, object []byte) error {
	var values map[string]json.RawMessage
	if len(object) > 0 && json.Unmarshal(object, &values) != nil {
		return fmt.Errorf("%s: want a JSON object of settings", source)
	}
	for _, s := range c.settings() { // in their order, so that threshold beats tier
		value, ok := values[s.name]
		delete(values, s.name)
		text := string(value)
		if !ok || text == "null" {
			continue
		}
		_ = json.Unmarshal(value, &text) // a string loses its quotes; all else stays JSON
		if err := c.set(source, s, text); err != nil {
			return err
		}
	}
	if len(values) > 0 {
		return unknown(source, slices.Min(slices.Collect(maps.Keys(values))))
	}
	return nil
}

func unknown(source, name string) error {
	return fmt.Errorf("%s: there is no setting %q", source, name)
}

// SetEnv applies the RECAP_* variables that are not empty.
func (c *Config) SetEnv(getenv func(string) string) error {
	for _, s := range c.settings() {
		name := Variable(s.name)
		if text := getenv(name); text != "" {
			if err := c.set(name, s, text); err != nil {
				return err
			}
		}
	}
	return nil
}

// Variable returns the environment variable of a setting.
func Variable(setting string) string {
	name := []byte("RECAP_")
	for _, r := range setting {
		if unicode.IsUpper(r) {
			name = append(name, '_')
		}
		name = append(name, byte(unicode.ToUpper(r)))
	}
	return string(name)
}

// Values lists every setting. One that has its default has only a name.
func (c *Config) Values() []Value {
	var values []Value
	for _, s := range c.settings() {
		value := c.given[s.name]
		value.Name = s.name
		values = append(values, value)
	}
	return values
}

// Dir returns the store's folder, which by default is in the user's data folder.
func (c *Config) Dir(getenv func(string) string) (string, error) {
	if rest, ok := strings.CutPrefix(c.dir, "~/"); ok {
		home, err := os.UserHomeDir()
		return filepath.Join(home, rest), err
	}
	if c.dir != "" {
		return c.dir, nil
	}
	data, err := dataDir(getenv)
	if err != nil {
		return "", errors.Join(errors.New("no folder for the store: set RECAP_DIR"), err)
	}
	return filepath.Join(data, "recap"), nil
}

func dataDir(getenv func(string) string) (string, error) {
	switch xdg := getenv("XDG_DATA_HOME"); {
	case filepath.IsAbs(xdg):
		return xdg, nil
	case runtime.GOOS == "windows":
		return os.UserCacheDir() // the local application data, which does not roam
	case runtime.GOOS == "darwin":
		return os.UserConfigDir()
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "share"), err
}

// Options returns the Engine's options, all but the [Config.Compactor] and the [Config.Reviewer].
func (c *Config) Options() (options recap.Options, err error) {
	options = c.options
	if options.Embedder, err = c.embedder(); err != nil {
		return options, fmt.Errorf("%s: %w", c.given["embeddingUrl"].Source, err)
	}
	return options, nil
}
