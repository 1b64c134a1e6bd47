package sidecar

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/recap/recap/internal/config"
	"github.com/recap/recap/internal/text"
)

// A command is a word after /recap. What it returns is shown to the user.
type command struct {
	name, args, about string
	run               func(*session, context.Context, invocation) (string, error)
}

type invocation struct {
	*commandParams
	*effects
	args string
}

func commands() []command {
	return []command{
		{"status", "", "Show the context, the trigger and the archive", (*session).status},
		{"compact", "[focus | --summary text]", "Compact now", (*session).compactNow},
		{"on", "", "Turn automatic compaction on for this session", setAuto(true)},
		{"off", "", "Turn it off; an overflow is still recovered", setAuto(false)},
		{"recall", "[--all] [query]", "Search the archive and give the hits to the agent", (*session).recall},
		{"search", "[--all] [query]", "Search the archive and only show the hits", (*session).search},
		{"related", "[--all] [query]", "Show what other checkpoints say about a subject", (*session).related},
		{"history", "", "List this branch's checkpoints", (*session).history},
		{"summary", "[checkpoint]", "Show a checkpoint's summary", (*session).summary},
		{"view", "[checkpoint | #id[-#id]]", "Show original messages", (*session).view},
		{"restore", "[checkpoint | #id[-#id]]", "Give original messages back to the agent", (*session).restore},
		{"dedup", "[sweep | wrong #id | reset]", "Show repeats, look for more, report a wrong one, or reset the tiers", (*session).dedup},
		{"drift", "", "Show each project's statistics and drift", (*session).drift},
		{"dashboard", "[start | status | stop]", "Serve the dashboard to this machine", (*session).dashboard},
		{"memory", "[list | search words | save [kind] text | forget ids | consolidate | review]", "Show or change what is remembered for this project", (*session).memory},
		{"config", "", "Show the settings and where they come from", (*session).settings},
		{"check", "", "Look for extensions that conflict with recap", (*session).check},
		{"help", "", "Explain the commands and the widget", (*session).help},
	}
}

func completions() (items []completion) {
	for _, c := range commands() {
		items = append(items, completion{c.name, c.name, c.about})
	}
	return items
}

// command runs /recap. A failure is the user's to read.
func (s *session) command(ctx context.Context, p commandParams, out *effects) error {
	name, args := firstWord(p.Line)
	for _, c := range commands() {
		if c.name != cmp.Or(name, "status") {
			continue
		}
		if c.args == "" && args != "" {
			out.warn(fmt.Sprintf("/recap %s takes no arguments.", c.name))
		} else if text, err := c.run(s, ctx, invocation{&p, out, args}); err != nil {
			out.warn(fmt.Sprintf("/recap %s: %v", c.name, err))
		} else if text != "" {
			out.inform(text)
		}
		return nil
	}
	out.warn(fmt.Sprintf("There is no /recap %.40s. See /recap help.", name))
	return nil
}

func firstWord(line string) (word, rest string) {
	line = strings.TrimSpace(line)
	if i := strings.IndexAny(line, " \t\n"); i >= 0 {
		return line[:i], strings.TrimSpace(line[i:])
	}
	return line, ""
}

func (s *session) status(ctx context.Context, _ invocation) (string, error) {
	status, err := s.Status(ctx, s.limits())
	d := status.Decision
	return table(
		fmt.Sprintf("recap\t%s, session %s", s.server.Version, s.Key().ID),
		fmt.Sprintf("context\t%s of %s tokens", text.Tokens(status.Tokens), text.Tokens(status.Window)),
		fmt.Sprintf("pressure\t%s, %.0f%% of the threshold of %s", d.Band(), 100*d.Pressure, text.Tokens(d.Threshold)),
		fmt.Sprintf("trigger\t%s (%s)", s.trigger(status), d.Reason),
		fmt.Sprintf("branch\t%s, %s", text.Plural(status.Messages, "message"), text.Plural(status.Turns, "turn")),
		fmt.Sprintf("checkpoints\t%d, which save %s tokens a request", s.mirror.leaf.checkpoints(), text.Tokens(status.TokensSaved)),
		"store\t"+s.dir,
	), err
}

// compactNow goes through pi, which then asks for the summary as after /compact.
func (*session) compactNow(_ context.Context, in invocation) (string, error) {
	in.StartCompaction = &compactionOrder{in.args}
	return "", nil
}

func setAuto(on bool) func(*session, context.Context, invocation) (string, error) {
	return func(s *session, ctx context.Context, _ invocation) (string, error) {
		text := "Automatic compaction is on."
		if !on {
			text = "Automatic compaction is off for this session."
		} else if s.limits().Manual {
			text = "Automatic compaction stays off until the settings compaction.enabled and recap.auto allow it."
		}
		return text, s.SetAuto(ctx, on)
	}
}

func (s *session) settings(context.Context, invocation) (string, error) {
	var rows, defaults []string
	for _, v := range s.config.Values() {
		if v.Source == "" {
			defaults = append(defaults, v.Name)
		} else {
			rows = append(rows, fmt.Sprintf("%s\t%s\t%s", v.Name, v.Text, v.Source))
		}
	}
	return fmt.Sprintf("%s\n\nAt their defaults: %s.\n\nSet them under \"recap\" in pi's settings.json, or as variables such as %s, and then /reload.",
		table(rows...), strings.Join(defaults, ", "), config.Variable("keepTokens")), nil
}

func (*session) help(context.Context, invocation) (string, error) {
	var rows []string
	for _, c := range commands() {
		rows = append(rows, fmt.Sprintf("%s\t%s", strings.TrimSpace("/recap "+c.name+" "+c.args), c.about))
	}
	return table(rows...) + "\n\nThe widget:\n" + table(
		"low … mega\tThe context against the threshold: medium from 50%, high 75%, ultra 90%, mega 100%",
		"idle, armed, ready\tCompaction is far off, near, or due at the end of the next turn",
		"off, manual\tIt is turned off, or left to pi",
		"12k/200k\tTokens in the next request, and the model's window",
		"checkpoints, saved\tCompactions on this branch, and the tokens that they keep out of each request",
		"dedup\tThe share of messages that repeat another, counted at each compaction",
	), nil
}
