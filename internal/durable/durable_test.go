package durable_test

import (
	"os"
	"strings"
	"testing"

	"github.com/recap/recap/internal/durable"
)

func lines(t testing.TB, path string) (found []string) {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		if line[0] != '#' {
			found = append(found, strings.ReplaceAll(strings.TrimSpace(line), `\n`, "\n"))
		}
	}
	return found
}

func TestOnlyWhatLastsIsKept(t *testing.T) {
	for _, line := range append(lines(t, "testdata/messages.txt"), lines(t, "testdata/unfitted.txt")...) {
		want, message, _ := strings.Cut(line, " ")
		got := ""
		for _, s := range durable.Statements(message) {
			got += [...]string{durable.Fact: "f", durable.Preference: "p", durable.Decision: "d", durable.Retraction: "r"}[s.Kind]
		}
		if got != strings.Trim(want, "-") {
			t.Errorf("%q: got %q, want %q", message, got, want)
		}
	}
}

func TestHowALaterStatementBearsOnAnEarlier(t *testing.T) {
	for _, line := range lines(t, "testdata/pairs.txt") {
		for _, want := range [...]string{" > ", " = ", " + "} {
			before, after, ok := strings.Cut(line, want)
			if !ok {
				continue
			}
			got, earlier, later := " + ", durable.Parse(before), durable.Parse(after)
			if later.Ends(earlier) {
				got = " > "
			} else if later.Restates(earlier) {
				got = " = "
			}
			if got != want {
				t.Errorf("%s: got%s", line, got)
			}
		}
	}
}

func FuzzStatements(f *testing.F) {
	for _, line := range lines(f, "testdata/messages.txt") {
		f.Add(line[2:], "Always use tabs.")
	}
	f.Fuzz(func(t *testing.T, message, earlier string) {
		for _, s := range durable.Statements(message) {
			if s.Text == "" || !strings.Contains(message, s.Text) {
				t.Errorf("%q is no quotation of %q", s.Text, message)
			}
		}
		later, old := durable.Parse(message), durable.Parse(earlier)
		if later.Restates(old) != old.Restates(later) {
			t.Errorf("%q restates %q one way only", message, earlier)
		}
		later.Ends(old)
	})
}

func TestARuleIsKeptWithoutTheTaskBeforeIt(t *testing.T) {
	for message, want := range map[string]string{
		"Fix the parser and the lexer, and never push to main.": "never push to main.",
		"Add refunds but don't use mocks in tests":              "don't use mocks in tests",
		"When you release, tag it and never force-push.":        "When you release, tag it and never force-push.",
		"/ship always squash commits":                           "always squash commits",
		"/plan Keep your answers short.":                        "Keep your answers short.",
		"Always lint and never push to main.":                   "Always lint and never push to main.",
	} {
		if got := durable.Statements(message); len(got) != 1 || got[0].Text != want {
			t.Errorf("%q gave %v", message, got)
		}
	}
}
