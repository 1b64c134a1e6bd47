package compacttest

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/recap/recap/compact"
	"github.com/recap/recap/internal/conform"
	"github.com/recap/recap/transcript"
)

// A subject is the Compactor under test.
type subject struct{ compact.Compactor }

func (s subject) rules() []rule {
	return []rule{
		{"writes a story", "Any stretch of a conversation may leave the view, and a blank story or an error leaves the window full.", s.each(notBlank)},
		{"names its path", "Result.Path is how a user learns what wrote a summary.", s.each(hasPath)},
		{"fits the budget", "Both code points and tokens are limited; the Engine cuts the rest off. See Budget.Fits and Budget.Clip.", s.squeezed(fits)},
		{"writes valid UTF-8", "Providers refuse anything else. Cut text between code points.", s.squeezed(validText)},
		{"cites only real messages", "The agent reads #n with history_expand, so n must be a Message.ID and not an index.", s.each(realCitations)},
		{"leaves out provider data", "Signatures and image bytes mean nothing as text, and use up the budget.", s.each(noProviderData)},
		{"leaves the request unchanged", "Its messages and state are the session's own.", s.unchanged},
		{"honours cancellation", "A user who interrupts a compaction must not get one. Return an error that wraps ctx.Err().", s.cancelled},
		{"keeps sessions apart", "One Compactor serves every session, also at once. Keep state in the story, not in the Compactor.", s.apart},
		{"carries the story on", "Messages holds only what leaves the view now. The rest is in Previous and State.", s.carries},
		{"lasts fifty rounds", "A story that feeds on itself must neither outgrow its budget nor fail.", s.lasts},
	}
}

type storyCheck func(compact.Request, compact.Result) error

// each checks the story of each sample.
func (s subject) each(check storyCheck) func(context.Context) error {
	return func(ctx context.Context) error { return s.within(ctx, compact.BudgetFor(0), check) }
}

// squeezed is like each, with budgets that bind in code points and in tokens.
func (s subject) squeezed(check storyCheck) func(context.Context) error {
	return func(ctx context.Context) error {
		for _, b := range []compact.Budget{{Runes: 200, Tokens: 8000}, {Runes: 301, Tokens: 8000}, {Runes: 8000, Tokens: 100}} {
			if err := s.within(ctx, b, check); err != nil {
				return err
			}
		}
		return nil
	}
}

func (s subject) within(ctx context.Context, b compact.Budget, check storyCheck) error {
	for _, sample := range samples() {
		req := sample.request(b)
		result, err := s.Compact(ctx, req)
		if err == nil {
			err = check(req, result)
		}
		if err != nil {
			return fmt.Errorf("for %s: %w", sample.name, err)
		}
	}
	return nil
}

func notBlank(_ compact.Request, r compact.Result) error {
	return unless(strings.TrimSpace(r.Text) != "", "the story is blank")
}

func hasPath(_ compact.Request, r compact.Result) error {
	return unless(r.Path != "", "the path is empty")
}

func fits(req compact.Request, r compact.Result) error {
	return unless(req.Budget.Fits(r.Text), "the story has %d code points and %d tokens, and the budget is %d and %d",
		utf8.RuneCountInString(r.Text), transcript.EstimateText(r.Text), req.Budget.Runes, req.Budget.Tokens)
}

func validText(_ compact.Request, r compact.Result) error {
	return unless(utf8.ValidString(r.Text), "the story is %q", r.Text)
}

func realCitations(req compact.Request, r compact.Result) error {
	for _, match := range regexp.MustCompile(`#(\d+)`).FindAllStringSubmatch(r.Text, -1) {
		if n, _ := strconv.Atoi(match[1]); transcript.ID(n) < req.State.First || transcript.ID(n) > req.State.Last {
			return fmt.Errorf("the story cites #%d, and the messages are %v to %v", n, req.State.First, req.State.Last)
		}
	}
	return nil
}

func noProviderData(_ compact.Request, r compact.Result) error {
	return unless(!strings.Contains(r.Text, providerData), "the story holds a part's Opaque or Data")
}

func (s subject) unchanged(ctx context.Context) error {
	for _, sample := range samples() {
		req, same := sample.request(compact.BudgetFor(0)), sample.request(compact.BudgetFor(0))
		_, _ = s.Compact(ctx, req) // an error breaks another rule
		if err := errors.Join(
			unless(reflect.DeepEqual(req.Messages, same.Messages), "for %s: Messages changed", sample.name),
			unless(reflect.DeepEqual(req.State, same.State), "for %s: State changed", sample.name),
		); err != nil {
			return err
		}
	}
	return nil
}

func (s subject) cancelled(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	cancel()
	_, err := s.Compact(ctx, task("invoices").request(compact.BudgetFor(0)))
	return unless(errors.Is(err, context.Canceled), "with a cancelled context the error is %v", err)
}

func (s subject) apart(ctx context.Context) error {
	topics := []string{"aardvark", "barracuda", "chinchilla", "dromedary"}
	errs := make([]error, len(topics))
	var wg sync.WaitGroup
	for i, own := range topics {
		wg.Go(func() {
			errs[i] = conform.Guard(func() error {
				result, err := s.Compact(ctx, task(own).request(compact.BudgetFor(0)))
				for _, other := range topics {
					if other != own && strings.Contains(result.Text, other) {
						return fmt.Errorf("the story of the %s session speaks of %s, from another session", own, other)
					}
				}
				return err
			})
		})
	}
	wg.Wait()
	return errors.Join(errs...)
}

func (s subject) carries(ctx context.Context) error {
	const topic = "quetzal"
	req := task(topic).request(compact.BudgetFor(0))
	first, err := s.Compact(ctx, req)
	if err != nil {
		return err
	}
	second, err := s.Compact(ctx, next(req, first, round(0, "ls", "go.mod")...))
	if err != nil {
		return err
	}
	return unless(strings.Contains(second.Text, topic) || !strings.Contains(first.Text, topic),
		"the first story spoke of %s, and with room to spare the second does not", topic)
}

func (s subject) lasts(ctx context.Context) error {
	req := task("invoices").request(compact.BudgetFor(8000))
	for n := range 50 {
		result, err := s.Compact(ctx, req)
		if err == nil {
			err = errors.Join(notBlank(req, result), fits(req, result))
		}
		if err != nil {
			return fmt.Errorf("in round %d: %w", n+1, err)
		}
		req = next(req, result, task(fmt.Sprint("report", n)).messages...)
	}
	return nil
}

func unless(ok bool, format string, args ...any) error {
	if ok {
		return nil
	}
	return fmt.Errorf(format, args...)
}
