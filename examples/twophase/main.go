// Twophase summarises a session with a chain of two models. By default they are
// scripts on a loopback server: one is out of quota, and one invents a number.
//
//	go run ./examples/twophase
//	go run ./examples/twophase -url http://localhost:11434/v1 -first qwen3:8b
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/recap/recap"
	"github.com/recap/recap/compact/twophase"
	"github.com/recap/recap/examples/sessions"
	"github.com/recap/recap/transcript/sessionfile"
)

func main() {
	url := flag.String("url", "", "an OpenAI-compatible server, whose key is $RECAP_CHAT_KEY")
	first := flag.String("first", "large", "the model to try first")
	second := flag.String("second", "small", "the model to try next")
	flag.Parse()
	if err := run(*url, os.Getenv("RECAP_CHAT_KEY"), *first, *second); err != nil {
		log.Fatal(err)
	}
}

func run(url, key, first, second string) error {
	if url == "" {
		server := httptest.NewServer(http.HandlerFunc(script))
		defer server.Close()
		url = server.URL
	}
	file, err := sessionfile.Read(sessions.Refunds)
	if err != nil {
		return err
	}

	options := &recap.Options{Compactor: twophase.Compactor{
		Models: []twophase.Model{
			{Name: first, Ask: twophase.Chat{URL: url, Key: key, Model: first}.Ask, Window: 32_000},
			{Name: second, Ask: twophase.Chat{URL: url, Key: key, Model: second}.Ask, Window: 8_000},
		},
	}}

	summary, err := recap.Summarize(context.Background(), file.Active(), "", options)
	if err != nil {
		return err
	}
	story := summary.Story
	fmt.Printf("%s\n\nPath: %s\nCost: %d tokens in, %d out\nFaults: %q\n", summary.Text, story.Path, story.Usage.Prompt(), story.Usage.Output, story.Faults)
	return nil
}
