package config

import (
	"context"
	"errors"
	"slices"

	"github.com/recap/recap/compact"
	"github.com/recap/recap/compact/distill"
	"github.com/recap/recap/compact/twophase"
)

const (
	distillName  = "distill"
	twophaseName = "twophase"
	selfName     = "self"
)

// SessionModel stands for the model that the host's agent is using.
const SessionModel = "session"

// A Host lends its models by name. It is asked at each compaction, since they
// may change. It ends every chain with [SessionModel].
type Host func(ctx context.Context, name string) twophase.Model

// Compactor returns the chosen compactor. Naming a model asks for twophase, by
// itself or inside self, unless distill was chosen. Without a host, the models
// are those of the server that the chatUrl setting names.
func (c *Config) Compactor(host Host) (compact.Compactor, error) {
	named := len(c.models)+len(c.verdictModels) > 0
	var writer compact.Compactor = distill.Compactor{}
	if c.compactor == twophaseName || named && c.compactor != distillName {
		chain := chain{c.twophase, c.models, c.verdictModels, host}
		switch {
		case host != nil:
			chain.models = orSession(c.models)
			if len(c.verdictModels) > 0 {
				chain.verdictModels = orSession(c.verdictModels)
			}
		case c.chat.URL == "" || len(c.models) == 0:
			return nil, errors.New("twophase needs a chat server and a model: set RECAP_CHAT_URL and RECAP_MODELS")
		default:
			chain.host = c.served
		}
		writer = chain
	}
	if c.compactor != selfName {
		return writer, nil
	}
	pilot := c.self
	pilot.Inner = writer
	return pilot, nil
}

func orSession(names []string) []string {
	if slices.Contains(names, SessionModel) {
		return names
	}
	return append(slices.Clip(names), SessionModel)
}

// served is the Host of the chat server.
func (c *Config) served(_ context.Context, name string) twophase.Model {
	chat := c.chat
	chat.Model = name
	return twophase.Model{Name: name, Ask: chat.Ask, Window: c.chatWindow}
}

// A chain is twophase with models that are looked up when they are needed.
type chain struct {
	options               twophase.Compactor
	models, verdictModels []string
	host                  Host
}

func (c chain) Compact(ctx context.Context, req compact.Request) (compact.Result, error) {
	c.options.Models, c.options.VerdictModels = c.resolve(ctx, c.models), c.resolve(ctx, c.verdictModels)
	return c.options.Compact(ctx, req)
}

func (c chain) resolve(ctx context.Context, names []string) (models []twophase.Model) {
	for _, name := range names {
		model := c.host(ctx, name)
		if !slices.ContainsFunc(models, func(m twophase.Model) bool { return m.Name == model.Name }) {
			models = append(models, model)
		}
	}
	return models
}
