package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestMemory(t *testing.T) {
	s := newShell(t)
	shop := func(args ...string) []string {
		return append([]string{"memory", "--project", "/home/dev/shop"}, args...)
	}
	s.run("import", s.write(`{"type":"session","version":3,"id":"monday","cwd":"/home/dev/shop"}
{"type":"message","id":"a","parentId":null,"timestamp":"2026-03-14T09:00:00Z","message":{"role":"user","content":"Add refunds. Always use npm."}}
`))
	s.want(s.run(shop()...), "1 [preference] Always use npm. (2026-03-14, monday#1)")
	s.want(s.run(shop("save", "decision", "Use", "pnpm")...), "Saved:", "2 [decision] Use pnpm")
	s.want(s.run(shop("list", "--history")...), "superseded by 2")
	s.run(shop("save", "Never squash commits.")...)
	s.run(shop("save", "Don't squash commits")...)
	s.want(s.run(shop("consolidate")...), "Never squash commits.", "merged into 4")
	s.want(s.run("memory", "search", "--all", "--json", "squashing"), `"id":4`, `"origin":"saved"`)
	s.want(s.run("memory", "--all"), " in /home/dev/shop")
	s.want(s.run("memory", "--json"), `{"memories":[]}`)

	s.fail(1, "2 memories have those words", shop("forget", "s")...)
	s.fail(1, "memory 2 of project", "memory", "forget", "2")
	s.fail(1, "limit is 4000", shop("save", strings.Repeat("x", 4001))...)
	s.fail(1, "no words", shop("save", "fact")...)
	s.fail(2, "unknown action", "memory", "recall")
	s.fail(2, "needs some words", "memory", "forget", " ")
	s.fail(2, "for list and search", "memory", "forget", "--all", "2")
	s.want(s.run(shop("forget", "SQUASH")...), "Forgotten:\n3 ", "\n4 ")
	s.run(shop("forget", "1", "2")...)
	s.run("rebuild")
	s.want(s.run(shop("--history")...), "No memory found.")
}

func TestOnlyMemoryReviewAsksTheModel(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"choices":[{"message":{"content":"2 fact"}}]}`)
	}))
	defer server.Close()
	s := newShell(t)
	s.env["RECAP_MEMORY_MODEL"] = "m"
	s.run("import", s.write(`{"type":"session","version":3,"id":"monday","cwd":"/home/dev/shop"}
{"type":"message","id":"a","parentId":null,"message":{"role":"user","content":"Add refunds. Ann signs off."}}
`))
	s.want(s.run("memory", "--project", "/home/dev/shop"), "No memory found.")
	s.fail(2, "RECAP_CHAT_URL", "memory", "review")
	s.env["RECAP_CHAT_URL"] = server.URL
	s.want(s.run("memory", "--project", "/home/dev/shop", "review"), "Statements added: 1.")
	s.want(s.run("memory", "--all"), "[fact] Ann signs off.")
}
