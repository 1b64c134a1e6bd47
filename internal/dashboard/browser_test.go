package dashboard_test

import (
	"context"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// browse returns the document at an address once its scripts have run in Chromium.
func browse(t *testing.T, address string) string {
	t.Helper()
	chromium, err := exec.LookPath("chromium")
	if err != nil || testing.Short() {
		t.Skip("this needs chromium on the PATH, and is not short")
	}
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--no-proxy-server", "--disable-sync",
		"--disable-background-networking", "--disable-component-update", "--user-data-dir=" + t.TempDir(),
		"--host-resolver-rules=MAP shop.example 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--virtual-time-budget=1500", "--dump-dom", address,
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it does not start as root otherwise
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	document, err := exec.CommandContext(ctx, chromium, args...).Output()
	check(t, err)
	return string(document)
}

func TestBrowserShowsEveryPanelAndMarkupAsText(t *testing.T) {
	server, _ := serve(t, nil, 40)
	document := browse(t, server.URL+"#"+sessionQuery+"&q=banner&checkpoint=1&message=3")
	section := func(id string) string {
		_, rest, _ := strings.Cut(document, ` id="`+id+`"`)
		inside, _, _ := strings.Cut(rest, "</section>")
		return inside
	}
	for id, want := range map[string]string{
		"title":     "&lt;u&gt;shop",
		"pulse":     ">Live<",
		"results":   "&lt;script&gt;",
		"tiles":     "<small>Messages</small><b>81</b>",
		"gauge":     "of 16k tokens",
		"chart":     `<circle class="compacted"`,
		"summary":   "Render the banner",
		"originals": `<div class="message tool chosen"><p class="quiet">#3 · tool`,
		"events":    "&lt;i&gt;refunds",
		"memories":  "The banner is &lt;img",
		"projects":  "81 messages",
	} {
		if !strings.Contains(section(id), want) {
			t.Errorf("#%s lacks %q:\n%.1000s", id, want, section(id))
		}
	}
	for _, unwanted := range []string{"<img", "<script>", "<u>", "<i>", "<s>", "<title>taken", secret} {
		if i := strings.Index(document, unwanted); i >= 0 {
			t.Errorf("the document has %s:\n%.300s", unwanted, document[max(0, i-100):])
		}
	}
}

func TestBrowserIsRefusedWithoutTheTokenOrUnderAnotherName(t *testing.T) {
	server, _ := serve(t, nil, 1)
	address, _ := url.Parse(server.URL)
	for visited, want := range map[string]string{
		"http://" + address.Host + "/":                              "The token is missing",
		strings.Replace(server.URL, "127.0.0.1", "shop.example", 1): "answers only to 127.0.0.1",
	} {
		if document := browse(t, visited); !strings.Contains(document, want) || strings.Contains(document, "refunds") {
			t.Errorf("at %s the browser got\n%.500s", visited, document)
		}
	}
}
