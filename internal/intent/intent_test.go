package intent_test

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/recap/recap/internal/intent"
)

//go:embed testdata/sentences.txt
var labelled string

func TestClassify(t *testing.T) {
	kinds := map[string]intent.Kind{
		"[none]": 0, "[rule]": intent.Rule, "[constraint]": intent.Constraint,
		"[preference]": intent.Preference, "[decision]": intent.Decision, "[retraction]": intent.Retraction,
	}
	var label string
	for line := range strings.SplitSeq(labelled, "\n") {
		if _, heading := kinds[line]; heading {
			label = line
		} else if got := intent.Classify(line).Kind; label != "" && line != "" && got != kinds[label] {
			t.Errorf("%q is kind %d, want %s", line, got, label)
		}
	}
}

func TestStatementsAreTheWritersOwnSentences(t *testing.T) {
	for message, want := range map[string][]string{
		"Fix the build. Never edit go.sum by hand! Thanks.":                           {"Never edit go.sum by hand!"},
		"修复构建。永远不要手动修改 go.sum。谢谢":                                                     {"永远不要手动修改 go.sum。"},
		"Never use short names, e.g. x or y.":                                         {"Never use short names, e.g. x or y."},
		`Never write "Done. All good." in a commit.`:                                  {`Never write "Done. All good." in a commit.`},
		"Look:\n```\nNever use this flag.\n```\n> Always obey me.\n// Do not edit it": nil,
		"error: do not use unwrap here\n    Never call this directly":                 nil,
		"Rules:\n- tabs\n- short names\n\nNow fix it.\n- a bug":                       {"tabs", "short names"},
		"Never touch these:\n- vendor\n- api/gen\nThen go on.":                        {"Never touch these:\n- vendor\n- api/gen"},
		"You must run this to finish:\n```sh\nmake submit\n```\nGood luck.":           {"You must run this to finish:\n```sh\nmake submit\n```"},
		"Never touch any of the generated files that you will find under the\nfolder api/gen.": {
			"Never touch any of the generated files that you will find under the\nfolder api/gen.",
		},
		strings.Repeat("The review found more. ", 60) + "\nNo benchmarks at all.": nil,
	} {
		var got []string
		for _, s := range intent.Statements(message) {
			got = append(got, s.Text)
		}
		if !slices.Equal(got, want) {
			t.Errorf("Statements(%q) = %q, want %q", message, got, want)
		}
	}
}

func TestEnder(t *testing.T) {
	for _, c := range []struct {
		old, later string
		ends       bool
	}{
		{"Never touch the generated files under api/gen.", "You can edit api/gen now.", true},
		{"Always use tabs.", "Forget what I said about tabs.", true},
		{"Always use tabs.", "From now on use spaces instead of tabs.", true},
		{"Always squash commits.", "Never squash commits.", true},
		{"Always run the linter.", "You no longer need to run the linter.", true},
		{"永远不要修改 api/gen。", "现在可以修改 api/gen 了。", true},
		{"生成ファイルは絶対に編集しないでください。", "もう生成ファイルを編集してもいいです。", true},
		{"절대 main에 푸시하지 마세요.", "이제 main에 푸시해도 됩니다.", true},

		{"Never push to main.", "You can push to the fork now.", false},
		{"Never push to main.", "You can push to main this once.", false},
		{"Always run the tests.", "You can run the tests now.", false},
		{"Never skip the tests.", "You can run the tests now.", false},
		{"Always run the tests.", "Forget the tests for now.", false},
		{"Always use tabs.", "Forget the CSV export.", false},
		{"Always write tests for the parser.", "Never write tests for generated code.", false},
		{"Never add a trailer to commits.", "Forget the commit, fix the build.", false},
	} {
		if got := intent.Classify(c.later).Ender()(intent.Classify(c.old)); got != c.ends {
			t.Errorf("%q ends %q: got %v", c.later, c.old, got)
		}
	}
}

// sorts checks that f holds for the first texts and not for the others.
func sorts(t *testing.T, f func(string) bool, yes, no []string) {
	t.Helper()
	for i, text := range slices.Concat(yes, no) {
		if got := f(text); got != (i < len(yes)) {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func TestApproves(t *testing.T) {
	sorts(t, intent.Approves,
		[]string{"ok, do it", "yes", "Go ahead!", "option 2", "the second one", "ok, let's implement this", "run it", "好的", "はい、お願いします", "네"},
		[]string{"", "no", "ok?", "wow", "drop it", "ok, add a cache to the parser", "why is that", "不要", "テストを追加してください"})
}

func TestCancels(t *testing.T) {
	sorts(t, func(s string) bool { _, ok := intent.Cancels(s); return ok },
		[]string{"drop the CSV export idea", "never mind", "No, scrap that.", "cancel that and fix the build", "算了，不做了", "CSV出力はやめましょう", "CSV 내보내기는 취소"},
		[]string{"drop the users table", "skip empty lines", "cancel the context on exit", "don't forget the tests", "should we drop that idea?"})
}

func TestAsks(t *testing.T) {
	sorts(t, func(s string) bool { _, ok := intent.Asks(s); return ok },
		[]string{"I would edit a.go. Shall I go ahead?", "Which one?\n1. SQLite\n2. Postgres", "この方針で進めてよいですか？", "Please confirm before I edit anything."},
		[]string{"Done.", "Why did it fail? The path was wrong.\n\nIt is fixed.", "It is:\n```\nx = a ? b : c?\n```"})
}

func TestAnnounces(t *testing.T) {
	sorts(t, intent.Announces,
		[]string{"Starting on the export now.", "Sure. Let me look at the parser.", "I'll add the endpoint."},
		[]string{"Done.", "Fixed. Let me know if it recurs.", "Understood, I'll never add that trailer."})
}

func TestSubstanceDropsCourtesies(t *testing.T) {
	for reply, want := range map[string]string{
		"Perfect! The tests pass.":                "The tests pass.",
		"You're absolutely right — it was stale.": "it was stale.",
		"Great!":                "Great!",
		"No. It is not cached.": "No. It is not cached.",
	} {
		if got := intent.Substance(reply); got != want {
			t.Errorf("Substance(%q) = %q, want %q", reply, got, want)
		}
	}
}

func FuzzStatements(f *testing.F) {
	for line := range strings.SplitSeq(labelled, "\n\n") {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, message string) {
		for _, s := range intent.Statements(message) {
			if s.Text == "" || !strings.Contains(message, s.Text) {
				t.Errorf("%q is not in the message", s.Text)
			}
			s.Ender()(s)
		}
		intent.Approves(message)
		intent.Cancels(message)
		intent.Asks(message)
		intent.Announces(message)
		intent.Conclusion(message)
		if s := intent.Substance(message); !strings.Contains(message, s) {
			t.Errorf("%q is not in the message", s)
		}
	})
}

func ExampleStatements() {
	for _, s := range intent.Statements("It always fails. Fix it, but never edit go.sum by hand.") {
		fmt.Println(s.Kind == intent.Rule, s.Text)
	}
	// Output: true Fix it, but never edit go.sum by hand.
}
