// Command vkops compares images and tensors, finds motion in video, and lists
// and times the devices that it runs on.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"reflect"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"github.com/vkops/vkops/cmd/vkops/internal/console"
	"github.com/vkops/vkops/cmd/vkops/internal/diff"
	"github.com/vkops/vkops/cmd/vkops/internal/motion"
)

// version is set for releases with -ldflags "-X main.version=...".
var version string

// Exit statuses: diff's, and the shell's for an interrupt.
const (
	exitSame        = 0
	exitDifferent   = 1
	exitTrouble     = 2
	exitInterrupted = 130
)

// grace is how long an interrupted command has to finish. One that is blocked
// on a pipe or inside a decoder does not see the interrupt.
const grace = 500 * time.Millisecond

type commands struct {
	Diff    diff.Command     `cmd:"" help:"Compare two images, two tensor files or two folders of them."`
	Motion  motion.Command   `cmd:"" help:"Find the moving and the frozen frames of a video."`
	Devices devicesCommand   `cmd:"" help:"List the devices, best first."`
	Bench   benchCommand     `cmd:"" help:"Check and time the five core operations on a device."`
	Version kong.VersionFlag `help:"Print the version."`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, func() {
		stop()
		time.Sleep(grace)
		os.Exit(exitInterrupted)
	})
	os.Exit(run(ctx, os.Args[1:], console.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
}

func run(ctx context.Context, args []string, streams console.Streams) int {
	command, err := parse(args, streams)
	if err != nil {
		streams.Warn(fmt.Errorf("%w (see vkops --help)", err))
		return exitTrouble
	}
	if command == nil {
		return exitSame
	}
	command.BindTo(ctx, (*context.Context)(nil))
	err = command.Run(streams)
	switch {
	case ctx.Err() != nil:
		return exitInterrupted
	case err == nil:
		return exitSame
	case errors.Is(err, diff.ErrDifferent):
		return exitDifferent
	case !errors.Is(err, diff.ErrReported):
		streams.Warn(err)
	}
	return exitTrouble
}

// parse returns no command if the arguments only asked for help or the version.
func parse(args []string, streams console.Streams) (*kong.Context, error) {
	answered := false
	parser, err := kong.New(&commands{},
		kong.Name("vkops"),
		kong.Description("Compare images, tensors and video frames on any GPU."),
		kong.Vars{"version": "vkops " + buildVersion(), "device_help": deviceHelp},
		kong.KindMapper(reflect.String, kong.MapperFunc(verbatim)),
		kong.Writers(streams.Out, streams.Err),
		kong.Exit(func(int) { answered = true }))
	if err != nil {
		return nil, err
	}
	command, err := parser.Parse(args)
	if answered {
		return nil, nil
	}
	return command, err
}

// verbatim keeps a file name that is not UTF-8, which kong's own mapper would alter.
func verbatim(ctx *kong.DecodeContext, target reflect.Value) error {
	token, err := ctx.Scan.PopValue("string")
	target.SetString(token.String())
	return err
}

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
