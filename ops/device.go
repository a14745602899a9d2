package ops

import (
	"context"
	"slices"

	"github.com/vkops/vkops/internal/engine"
)

// A Device is a Vulkan device and its in-order queue, or the pure-Go device.
// It is safe for concurrent use.
type Device engine.Device

func (d *Device) engine() *engine.Device { return (*engine.Device)(d) }

// Info describes a device.
type Info struct {
	Name string // such as "NVIDIA H100 80GB HBM3", or "Go"
	Kind string // "discrete", "integrated", "virtual", "software" or "go"
}

// Devices lists what [Open] can open, best first. The last is the Go device.
func Devices() []Info {
	var infos []Info
	for _, info := range engine.Devices() {
		infos = append(infos, Info(info))
	}
	return infos
}

// Skipped says why Open("") passes over the Vulkan loader, a driver or a device.
// It opens each device to find out.
func Skipped() []error { return engine.Skipped() }

// Info describes d.
func (d *Device) Info() Info { return Info(d.engine().Info()) }

// Open opens the device with that index in [Devices], that kind, or a name
// containing name in any letter case. If nothing matches it reports [ErrDevice]
// and never substitutes another. "" means $VKOPS_DEVICE, else the best device.
func Open(name string) (*Device, error) {
	d, err := engine.Open(name, engine.Options{})
	return (*Device)(d), blame("Open", err)
}

// Default returns a shared Open(""), opened on first use, and again once that
// is closed or lost. If opening fails, using the result reports the error.
func Default() *Device { return (*Device)(engine.Default()) }

// Run queues steps to take effect in order, fusing those it can. It waits for
// them only if one has a Go destination, while it streams Go inputs, or to learn
// a length or check the positions of a [Gather].
// Cancelling ctx ends the wait and queues nothing more of a long job.
// Go memory is never touched after Run returns.
func (d *Device) Run(ctx context.Context, steps ...Step) error { return d.run(ctx, "Run", steps...) }

func (d *Device) run(ctx context.Context, name string, steps ...Step) error {
	return blame(name, d.engine().Run(ctx, untyped(steps)))
}

// Record checks and compiles steps once, to be run many times.
func (d *Device) Record(steps ...Step) (*Plan, error) {
	p, err := d.engine().Record(slices.Clone(untyped(steps)))
	if err != nil {
		return nil, blame("Record", err)
	}
	return (*Plan)(p), nil
}

// Wait waits for all the work queued so far.
func (d *Device) Wait(ctx context.Context) error { return blame("Wait", d.engine().Wait(ctx)) }

// Close waits for queued work, then frees d and everything on it. It gives up,
// with [ErrDevice], on a device that finishes nothing for five seconds.
func (d *Device) Close() error { return blame("Close", d.engine().Close()) }

// Stats are counters of a device's memory and caches, for a service to export.
type Stats struct {
	TensorBytes          int64 // in open tensors
	DeviceBytes          int64 // taken from the device: tensors, temporaries and the pool
	StagingBytes         int64 // of host memory for transfers and for [NewHost]
	Kernels              int64 // compiled and not yet freed
	KernelsBuilt         int64 // ever
	Programs             int64 // planned lists of steps in the cache
	VulkanObjects        int64 // that exist now
	VulkanObjectsCreated int64 // ever
	Dispatches           int64 // ever
}

// Stats returns d's counters.
func (d *Device) Stats() Stats {
	s := d.engine().Stats()
	return Stats{
		TensorBytes: s.TensorBytes, DeviceBytes: s.DeviceBytes, StagingBytes: s.StagingBytes,
		Kernels: s.Kernels, KernelsBuilt: s.KernelsBuilt, Programs: s.Programs,
		VulkanObjects: s.VulkanObjects, VulkanObjectsCreated: s.VulkanObjectsCreated, Dispatches: s.Dispatches,
	}
}
