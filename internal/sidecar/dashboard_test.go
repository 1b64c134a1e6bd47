package sidecar_test

import (
	"io"
	"net/http"
	"strings"
	"testing"
)

func TestDashboardStartsReportsAndStops(t *testing.T) {
	h := newHost(t, t.TempDir(), "painting")
	h.open().say("user", "Paint it.")
	if said := h.command("dashboard status"); !strings.Contains(said, "not running") {
		t.Fatalf("at first: %s", said)
	}
	started := h.command("dashboard start")
	_, address, _ := strings.Cut(strings.TrimSpace(started), " at ")
	overview := func() (string, error) {
		response, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}}).Get(address + "api/overview")
		if err != nil {
			return "", err
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		return string(body), err
	}
	if body, err := overview(); !strings.Contains(body, `"id":"painting"`) || h.command("dashboard") != started || h.command("dashboard status") != started {
		t.Errorf("after %q: %v, %s", started, err, body)
	}
	if said := h.command("dashboard stop"); !strings.Contains(said, "not running") {
		t.Errorf("after stopping: %s", said)
	}
	if _, err := overview(); err == nil {
		t.Error("it still answers")
	}
	if said := h.command("drift"); !strings.Contains(said, "The store takes") {
		t.Errorf("drift: %s", said)
	}
}
