package embed

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"syscall"
	"time"
)

// ErrNotLoopback means that an embedding server is not on this machine.
var ErrNotLoopback = errors.New("embed: the server must be on loopback (localhost, 127.0.0.1 or [::1])")

// checkURL refuses what can be refused before any lookup. No name but localhost
// passes, so none is ever sent to a resolver.
func checkURL(u *url.URL) error {
	if u.Scheme != "http" && u.Scheme != "https" {
		return errors.New("embed: the server's URL must begin with http:// or https://")
	}
	if strings.EqualFold(u.Hostname(), "localhost") {
		return nil
	}
	return checkAddress(net.JoinHostPort(u.Hostname(), "0"))
}

// checkAddress accepts a numeric host:port only on loopback.
func checkAddress(address string) error {
	if a, err := netip.ParseAddrPort(address); err == nil && a.Addr().IsLoopback() {
		return nil
	}
	host, _, _ := net.SplitHostPort(address)
	return fmt.Errorf("%w, not at %q", ErrNotLoopback, host)
}

// loopbackClient checks each address just before it connects, since localhost
// may resolve to anything. It has no proxy and follows no redirect.
func loopbackClient() *http.Client {
	dialer := &net.Dialer{Control: func(_, address string, _ syscall.RawConn) error { return checkAddress(address) }}
	return &http.Client{
		Transport:     &http.Transport{DialContext: dialer.DialContext, IdleConnTimeout: 30 * time.Second},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}
