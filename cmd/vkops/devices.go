package main

import (
	"fmt"
	"strings"

	"github.com/vkops/vkops/cmd/vkops/internal/console"
	"github.com/vkops/vkops/ops"
)

const deviceHelp = "Index, kind or part of the name of a device. The default is VKOPS_DEVICE, else the best; diff prefers Go to software Vulkan."

type devicesCommand struct{}

func (devicesCommand) Run(streams console.Streams) error {
	_, err := fmt.Fprint(streams.Out, describeDevices(ops.Devices(), ops.Skipped()))
	return err
}

func describeDevices(devices []ops.Info, skipped []error) string {
	lines := []string{"INDEX  KIND        NAME"}
	for i, d := range devices {
		lines = append(lines, fmt.Sprintf("%-5d  %-10s  %s", i, d.Kind, console.Printable(d.Name)))
	}
	for _, why := range skipped {
		lines = append(lines, "skipped: "+console.Printable(why.Error()))
	}
	return strings.Join(lines, "\n") + "\n"
}
