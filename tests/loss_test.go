package tests

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkops/vkops/internal/fault"
	"github.com/vkops/vkops/ops"
	"github.com/vkops/vkops/vk"
)

// requireLost checks that every kind of call reports the loss of w's device.
func requireLost(t *testing.T, w *workload) {
	t.Helper()
	d, ctx := w.device, t.Context()
	_, recordErr := d.Record(ops.Into(new(int32), ops.Const[int32](1)))
	_, hostErr := ops.NewHost[uint8](d, 1)
	lendErr := d.WithVulkan(ctx, func(ops.Vulkan) error { return nil })
	runErr := d.Run(ctx, ops.Into(new(uint32), ops.Of(w.data[:1])))
	for i, err := range []error{d.Wait(ctx), ops.New[uint8](d, 1).Err(), recordErr, hostErr, lendErr, runErr} {
		require.ErrorIs(t, err, ops.ErrDevice, "call %d", i)
	}
}

func TestALostDeviceIsAnErrorFromThenOn(t *testing.T) {
	eachFaulty(t, func(t *testing.T, g target, v variant) (survived int) {
		stages := coldWorkload()
		for _, s := range coldSites(t, g, v, stages, min(few(2), 12), "vkQueueSubmit", "vkGetFence", "vkWaitFor", "vkAllocateMemory") {
			w := newWorkload(g.open(t, v), survived)
			// The driver says so only once, so it is the device that must remember.
			in := (&injector{site: s, result: vk.ErrDeviceLost}).install()
			_, err := w.run(t.Context(), stages)
			if in.lift() {
				survived++
				require.NotErrorAs(t, err, &wrongResult{}, "at %v", s)
				// A look at a fence may find the loss after the last result has come.
				eventually(t, "the loss shows", func() bool { return w.device.Wait(t.Context()) != nil })
				requireLost(t, w)
			}
			if err != nil {
				require.ErrorIs(t, err, ops.ErrDevice, "at %v", s)
			}
			requireClosesClean(t, w.device)
		}
		newWorkload(g.open(t, v), 0).mustRun(t, shortWorkload)
		return survived
	})
}

// lose makes d's next submission fail, which no caller waits for.
func lose(t *testing.T, d *ops.Device, dst, src ops.Tensor[int32]) {
	t.Helper()
	in := (&injector{site: site{"vkQueueSubmit", 1}, result: vk.ErrDeviceLost}).install()
	defer in.lift()
	if err := d.Run(t.Context(), ops.Into(dst, src)); err != nil {
		require.ErrorIs(t, err, ops.ErrDevice)
	}
	eventually(t, "the work is submitted", func() bool { return ops.New[uint8](d, 0).Err() != nil })
}

func TestLostWorkIsNeverReadAsSuccess(t *testing.T) {
	eachFaulty(t, func(t *testing.T, g target, v variant) int {
		d := g.open(t, v)
		stale, fresh := upload(t, d, []int32{1, 2}), upload(t, d, []int32{3, 4})
		require.NoError(t, d.Wait(t.Context()))
		lose(t, d, stale, fresh)
		_, err := stale.Values(t.Context())
		require.ErrorIs(t, err, ops.ErrDevice)
		return 1
	})
}

func TestDefaultRecoversFromALossAndKeepsHostSlicesMapped(t *testing.T) {
	alone(t)
	t.Setenv("VKOPS_DEVICE", vulkanTargets(t)[0].name)
	closeDefault := func() { require.NoError(t, ops.Default().Close()) }
	closeDefault()
	defer closeDefault()
	for _, withHost := range []bool{false, true} {
		old := ops.Default()
		x := upload(t, old, []int32{1, 2})
		var host *ops.Host[int32]
		if withHost {
			host = newHost[int32](t, old, 1<<20)
		}
		lose(t, old, x, ops.New[int32](old, 2))

		require.NotSame(t, old, ops.Default())
		newWorkload(ops.Default(), 0).mustRun(t, shortWorkload)
		_, err := x.Values(t.Context())
		assert.ErrorIs(t, err, ops.ErrDevice)
		if withHost {
			require.Positive(t, old.Stats().StagingBytes)
			clear(host.Slice())
			require.NoError(t, old.Close())
		}
		eventually(t, "the lost device is freed", func() bool { return old.Stats().VulkanObjects == 0 })
	}
}

// startReaders has several goroutines read x, and returns a function that waits for their errors.
func startReaders(ctx context.Context, d *ops.Device, x ops.Tensor[int32]) (errs func() []error) {
	var (
		readers sync.WaitGroup
		results = make([]error, 4)
	)
	for i := range results {
		readers.Go(func() { results[i] = d.Run(ctx, ops.Into(new([]int32), x), ops.Into(x, ops.New[int32](d, 2))) })
	}
	time.Sleep(50 * time.Millisecond) // most will be waiting; the rest are later calls
	return func() []error {
		readers.Wait()
		return results
	}
}

// stalled returns a tensor with work on it whose fence does not signal.
func stalled(t *testing.T, d *ops.Device) ops.Tensor[int32] {
	x := ops.New[int32](d, 2)
	run(t, d, ops.Into(x, ops.New[int32](d, 2)))
	return x
}

func TestALossReachesEveryWaitingCall(t *testing.T) {
	eachFaulty(t, func(t *testing.T, g target, v variant) int {
		d := g.open(t, v)
		defer stallFences()()
		errs := startReaders(t.Context(), d, stalled(t, d))
		defer fault.Set(func(call string) (int32, bool) { return int32(vk.ErrDeviceLost), anyCall(call) })()
		for _, err := range errs() {
			require.ErrorIs(t, err, ops.ErrDevice)
		}
		return 1
	})
}

func TestAStalledFenceHonoursTheContext(t *testing.T) {
	eachFaulty(t, func(t *testing.T, g target, v variant) int {
		d := g.open(t, v)
		ctx, cancel := context.WithCancel(t.Context())
		restore := stallFences()
		errs := startReaders(ctx, d, stalled(t, d))
		cancel()
		results := append(errs(), d.Wait(ctx))
		restore()
		for _, err := range results {
			require.ErrorIs(t, err, context.Canceled)
		}
		newWorkload(d, 0).mustRun(t, shortWorkload)
		return 1
	})
}

func TestCloseGivesUpOnAHungDevice(t *testing.T) {
	alone(t)
	var (
		closers sync.WaitGroup
		devices []*ops.Device
	)
	restore := stallFences()
	for _, g := range vulkanTargets(t) { // together, since each takes five seconds
		d := g.open(t, asIs)
		devices = append(devices, d)
		errs := startReaders(t.Context(), d, stalled(t, d))
		closers.Go(func() {
			assert.ErrorIs(t, d.Close(), ops.ErrDevice)
			for _, err := range errs() {
				assert.True(t, errors.Is(err, ops.ErrDevice) || errors.Is(err, ops.ErrClosed), "got %v", err)
			}
		})
	}
	closers.Wait()
	restore()
	for i, g := range vulkanTargets(t) {
		eventually(t, "the device, at rest, is freed", func() bool { return devices[i].Stats().VulkanObjects == 0 })
		newWorkload(g.open(t, asIs), 0).mustRun(t, shortWorkload)
	}
}
