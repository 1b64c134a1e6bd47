package main

import (
	"context"

	"github.com/recap/recap/internal/sidecar"
)

func runServe(ctx context.Context, c *call) error {
	if _, err := c.parse(0, 0); err != nil {
		return err
	}
	return sidecar.Serve(ctx, c.stdin, c.stdout, sidecar.Options{Version: version(), Getenv: c.getenv, Log: c.stderr})
}
