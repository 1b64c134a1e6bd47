package recall_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/recap/recap/internal/postings"
	"github.com/recap/recap/recall"
	"github.com/recap/recap/store"
	"github.com/recap/recap/transcript"
)

// secret is assembled so that scanners of this repository do not report it.
var secret = "ghp_" + strings.Repeat("a1B2c3", 6)

// both checks that search and grep reach the same messages.
func (f *fixture) both(word string, scope recall.Scope, want ...int) {
	f.t.Helper()
	wantIDs(f.t, "search "+word+" in "+string(scope), sorted(ids(f.search(recall.Query{Text: word, Scope: scope}).Hits)), want...)
	wantIDs(f.t, "grep "+word+" in "+string(scope), sorted(ids(f.grep(recall.Pattern{Expr: word, Scope: scope}).Hits)), want...)
}

func TestEachScopeAddsToTheLast(t *testing.T) {
	f := newFixture(t, recall.Options{}, users("zebra kept", "zebra abandoned")...)
	f.both("zebra", "", 1, 2)
	f.rewind(1)
	f.add(users("go on")...)
	f.as("/shop", "earlier").add(users("a", "b", "zebra in a sibling")...)
	f.as("/blog", "refunds").add(users("a", "b", "c", "zebra elsewhere")...)

	f.both("zebra", "", 1)
	f.both("zebra", recall.ScopeSession, 1, 2)
	f.both("zebra", recall.ScopeProject, 1, 2, 3)
	f.both("zebra", recall.ScopeAll, 1, 2, 3, 4)

	out := must(f.call(recall.ToolRecall, `{"query":"zebra","scope":"all"}`))
	for _, want := range []string{
		"\n#1 user 2026-03-16 09:30: zebra kept\n",
		"\nearlier#3 user 2026-03-16 09:30 (other session): zebra in a sibling\n",
		"#4 user 2026-03-16 09:30 (other project: /blog): zebra elsewhere\n",
	} {
		if !strings.Contains(out, want) {
			t.Errorf("no %q in\n%s", want, out)
		}
	}
	if out := must(f.call(recall.ToolExpand, `{"id":"refunds#4","project":"/blog"}`)); !strings.Contains(out, "zebra elsewhere") {
		t.Errorf("expanding in another project: %s", out)
	}
}

func TestASessionWithoutAProjectSeesNoOtherProject(t *testing.T) {
	f := newFixture(t, recall.Options{}, users("zebra")...).as("", "loose")
	f.add(users("hello")...)
	f.both("zebra", recall.ScopeProject)
}

func TestContextEditsHold(t *testing.T) {
	f := newFixture(t, recall.Options{}, users("zebra removed", "zebra replaced", "zebra kept")...)
	f.both("zebra", "", 1, 2, 3)
	text := func(s string) transcript.Part { return transcript.Part{Kind: transcript.KindText, Text: s} }
	f.add(edit(1), edit(2, text("okapi")), edit(2, text("giraffe")))
	for _, scope := range []recall.Scope{recall.ScopeBranch, recall.ScopeAll} {
		f.both("zebra", scope, 3)
		f.both("okapi", scope)
		f.both("giraffe", scope, 2)
	}
	if hit := f.search(recall.Query{Text: "giraffe"}).Hits[0]; hit.Role != transcript.RoleUser || hit.SourceID != "m2" {
		t.Errorf("an amended message keeps its place: %+v", hit)
	}
	x := must(f.Expand(t.Context(), f.key, recall.Span{Ref: recall.Ref{ID: 2}, Before: 5, After: 5}))
	if x.Text != "giraffe" || !x.Amended || len(x.Before) != 0 || len(x.After) != 1 {
		t.Errorf("expanding an amended message: %+v", x)
	}
	for _, id := range []transcript.ID{1, 5} {
		if _, err := f.Expand(t.Context(), f.key, recall.Span{Ref: recall.Ref{ID: id}}); !errors.Is(err, store.ErrNotFound) {
			t.Errorf("expanding %v: %v", id, err)
		}
	}

	f.rewind(3) // edits belong to their branch
	f.both("zebra", "", 1, 2, 3)
	f.both("giraffe", recall.ScopeAll)
}

func TestSecretsShowOnlyWhenOnesOwnMessageIsExpanded(t *testing.T) {
	padding := strings.Repeat("PATH=/usr/bin\n", 300)
	ms := []transcript.Message{
		transcript.Assistant("", transcript.Call("1", "bash", `{"command":"login --with `+secret+`"}`)),
		transcript.Result("1", padding+"login "+secret+"\n"+padding, transcript.OutcomeOK),
	}
	f := newFixture(t, recall.Options{}, ms...)
	other := f.as("/shop", "other")
	other.add(users("hello")...)

	f.both("login", "", 1, 2)
	f.both(secret[4:], "")
	wantIDs(t, "a guess at the secret", ids(f.grep(recall.Pattern{Expr: `login ghp_a`}).Hits))
	for _, out := range []string{
		must(f.call(recall.ToolRecall, `{"query":"login"}`)),
		must(f.call(recall.ToolGrep, `{"pattern":"login.*"}`)),
		must(other.call(recall.ToolExpand, `{"id":"refunds#2"}`)),
	} {
		if strings.Contains(out, secret[4:]) || !strings.Contains(out, "login [REDACTED]") {
			t.Errorf("not masked: %.300s", out)
		}
	}
	if out := must(f.call(recall.ToolExpand, `{"id":2}`)); strings.Count(out, secret) != 1 {
		t.Errorf("want the secret in the message and not in its neighbour: %.300s", out)
	}

	// Nothing of the secret is in the index: it equals that of the masked text.
	ms[0].Parts[0].Args = strings.ReplaceAll(ms[0].Parts[0].Args, secret, "ghp_"+strings.Repeat("Z9y8X7", 6))
	twin := newFixture(t, recall.Options{}, ms...)
	if twin.catchUp(); twin.indexRows() != f.indexRows() {
		t.Error("the index depends on the secret")
	}
}

func (f *fixture) indexRows() (rows string) {
	check(f.t, f.store.View(f.t.Context(), func(tx store.Tx) error {
		return tx.Scan(postings.Bucket, nil, nil, func(key, value []byte) bool {
			rows += string(key) + string(value)
			return true
		})
	}))
	return rows
}

func TestRecalledTextIsNotIndexedAgain(t *testing.T) {
	f := newFixture(t, recall.Options{}, users("the zebra protocol")...)
	for _, call := range [][2]string{{recall.ToolRecall, `{"query":"zebra"}`}, {recall.ToolGrep, `{"pattern":"zebra"}`}, {recall.ToolExpand, `{"id":1}`}} {
		f.add(transcript.Assistant("", transcript.Call("1", call[0], call[1])), transcript.Result("1", must(f.call(call[0], call[1])), ""))
	}
	hint := f.hint(recall.Prompt{Text: "what was the zebra protocol?"})
	summary := transcript.User("zebra")
	summary.Origin = transcript.OriginSummary
	thought := transcript.Message{Role: transcript.RoleAssistant, Parts: []transcript.Part{{Kind: transcript.KindReasoning, Text: "zebra"}}}
	f.add(transcript.User(hint.Text), summary, thought)
	wantIDs(t, "hint", ids(hint.Hits), 1)
	f.both("zebra", "", 1)
}

func TestLiteModeKeepsNoIndex(t *testing.T) {
	f := newFixture(t, recall.Options{Lite: true}, users("the zebra protocol")...)
	f.catchUp()
	if _, err := f.Search(t.Context(), f.key, recall.Query{Text: "zebra"}); !errors.Is(err, recall.ErrLite) {
		t.Errorf("search: %v", err)
	}
	wantIDs(t, "grep", ids(f.grep(recall.Pattern{Expr: "zebra"}).Hits), 1)
	wantIDs(t, "hints", ids(f.hint(recall.Prompt{Text: "what was the zebra protocol?"}).Hits))
	if tools := f.Tools(f.key, nil); len(tools) != 2 || tools[0].Name != recall.ToolGrep || tools[1].Name != recall.ToolExpand {
		t.Errorf("tools: %v", tools)
	}
	if f.indexRows() != "" {
		t.Error("an index was written")
	}
}
