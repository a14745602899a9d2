package main

import (
	"context"
	"errors"

	"github.com/vkops/vkops/bench"
	"github.com/vkops/vkops/cmd/vkops/internal/console"
	"github.com/vkops/vkops/ops"
)

type benchCommand struct {
	Device string `placeholder:"NAME" help:"${device_help}"`
}

func (c *benchCommand) Run(ctx context.Context, streams console.Streams) error {
	device, err := ops.Open(c.Device)
	if err != nil {
		return err
	}
	return errors.Join(bench.Quick(ctx, device, streams.Out), device.Close())
}
