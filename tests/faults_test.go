package tests

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkops/vkops/internal/fault"
	"github.com/vkops/vkops/internal/plan"
	"github.com/vkops/vkops/ops"
	"github.com/vkops/vkops/vk"
)

// eachFaulty runs a sweep on each Vulkan device, and logs the number of faults that it returns.
func eachFaulty(t *testing.T, sweep func(t *testing.T, g target, v variant) (survived int)) {
	eachAlone(t, vulkanTargets(t), func(t *testing.T, g target, v variant) {
		survived := sweep(t, g, v)
		require.Positive(t, survived)
		t.Logf("%d faults injected and survived", survived)
	})
}

// shortages are the ways in which memory runs out at a site: for that call, or for all from then on.
func shortages(s site) []*injector {
	return []*injector{
		{site: s, result: vk.ErrOutOfDeviceMemory},
		{site: s, result: vk.ErrOutOfHostMemory, then: anyCall},
	}
}

// surviveShortage returns 1 if the fault struck, and the workload got over it.
func surviveShortage(t *testing.T, w *workload, stages []stage, in *injector) int {
	t.Helper()
	once, where := in.then == nil, in.site
	in.install()
	left, err := w.run(t.Context(), stages)
	struck := in.lift()
	if once || !struck {
		require.NoError(t, err, "at %v", where)
	} else if err != nil {
		require.ErrorIs(t, err, ops.ErrMemory, "at %v", where)
		require.NotErrorIs(t, err, ops.ErrDevice, "at %v", where)
		_, err = w.run(t.Context(), left)
		require.NoError(t, err, "after %v", where)
	}
	require.Zero(t, w.device.Stats().TensorBytes, "after %v", where)
	return count(struck)
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

// emptyPools makes d give back its spare memory, so that it has to allocate again.
func emptyPools(t *testing.T, d *ops.Device) {
	t.Helper()
	restore := fault.Set(func(call string) (int32, bool) { return int32(vk.ErrOutOfDeviceMemory), call == "vkAllocateMemory" })
	defer restore()
	_, err := ops.NewHost[uint8](d, 64<<20)
	require.ErrorIs(t, err, ops.ErrMemory)
	s := d.Stats()
	require.Less(t, s.DeviceBytes+s.StagingBytes, int64(ownBlock), "a failed allocation frees the pools: %+v", s)
}

// sweepShortages runs the whole workload with a shortage at each of its calls in turn.
func sweepShortages(t *testing.T, d *ops.Device, limit int) (survived int) {
	newWorkload(d, 0).mustRun(t, wholeWorkload)
	emptyPools(t, d)
	for _, s := range sitesOf(limit, func() { newWorkload(d, 0).mustRun(t, wholeWorkload) }) {
		for _, in := range shortages(s) {
			emptyPools(t, d)
			survived += surviveShortage(t, newWorkload(d, survived+1), wholeWorkload, in)
		}
	}
	return survived
}

func TestAShortageAtAnyCallLeavesTheDeviceUsable(t *testing.T) {
	eachFaulty(t, func(t *testing.T, g target, v variant) int { return sweepShortages(t, g.open(t, v), few(4)) })
}

func TestAShortageBetweenPiecesLeavesTheDeviceUsable(t *testing.T) {
	eachFaulty(t, func(t *testing.T, g target, v variant) int {
		v.options.Limits = plan.Limits{WindowBytes: 1 << 15, AllocationBytes: 1 << 16}
		return sweepShortages(t, g.open(t, v), few(1))
	})
}

// coldSites lists the calls with the given prefixes that a new device makes for the stages.
func coldSites(t *testing.T, g target, v variant, stages []stage, limit int, prefixes ...string) []site {
	d := g.open(t, v)
	return slices.DeleteFunc(sitesOf(limit, func() { newWorkload(d, 0).mustRun(t, stages) }), func(s site) bool {
		return !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s.call, prefix) })
	})
}

// coldWorkload is for sweeps that build their kernels anew at each site.
func coldWorkload() []stage {
	if everything {
		return wholeWorkload
	}
	return shortWorkload
}

var kernelCalls = []string{"vkCreateShader", "vkCreatePipeline", "vkCreateCompute", "vkCreateDescriptor", "vkAllocateDescriptor"}

func TestAShortageWhileBuildingKernelsLeavesTheDeviceUsable(t *testing.T) {
	eachFaulty(t, func(t *testing.T, g target, v variant) (survived int) {
		for _, s := range coldSites(t, g, v, coldWorkload(), min(few(1), 8), kernelCalls...) {
			for _, in := range shortages(s) {
				d := g.open(t, v)
				survived += surviveShortage(t, newWorkload(d, survived), coldWorkload(), in)
				requireClosesClean(t, d)
			}
		}
		return survived
	})
}

func TestAFailedPipelineCostsOneCall(t *testing.T) {
	eachFaulty(t, func(t *testing.T, g target, v variant) (survived int) {
		for _, s := range coldSites(t, g, v, coldWorkload(), few(1), "vkCreateShader", "vkCreateCompute") {
			w := newWorkload(g.open(t, v), survived)
			in := (&injector{site: s, result: vk.ErrUnknown}).install()
			left, err := w.run(t.Context(), coldWorkload())
			survived += count(in.lift())
			require.ErrorIs(t, err, ops.ErrDevice, "at %v", s)
			require.ErrorContains(t, err, s.call)
			w.mustRun(t, left)
			requireClosesClean(t, w.device)
		}
		return survived
	})
}

func TestAShortageFirstFreesDroppedTensors(t *testing.T) {
	eachFaulty(t, func(t *testing.T, g target, v variant) int {
		const size = 32 << 20
		d := g.open(t, v)
		kept := upload(t, d, []int32{1, 2, 3})
		require.NoError(t, ops.New[uint8](d, size).Err())
		// The memory is full for as long as the dropped tensor is in it.
		defer fault.Set(func(call string) (int32, bool) {
			return int32(vk.ErrOutOfDeviceMemory), call == "vkAllocateMemory" && d.Stats().TensorBytes > size
		})()
		second := closeLater(t, ops.New[uint8](d, size))
		require.NoError(t, second.Err())
		require.ErrorIs(t, ops.New[uint8](d, size).Err(), ops.ErrMemory)
		require.NoError(t, second.Close())
		verify(t, d, gives(kept, 1, 2, 3))
		return 1
	})
}

// These calls cannot report a shortage and leave their work queued, since
// others would see it run later.
func TestCallsThatMustFinishOutlastAShortage(t *testing.T) {
	eachFaulty(t, func(t *testing.T, g target, v variant) (survived int) {
		d := g.open(t, v)
		x, host := upload(t, d, []int32{1, 2}), newHost[int32](t, d, 2).Slice()
		briefly := func(call func()) {
			require.NoError(t, d.Wait(t.Context()))
			failures := 0
			in := (&injector{site: site{"vkQueueSubmit", 1}, result: vk.ErrOutOfHostMemory, then: func(string) bool {
				failures++
				return failures < 6
			}}).install()
			defer in.lift()
			call()
			require.True(t, in.lift())
			survived++
		}
		briefly(func() {
			require.NoError(t, d.WithVulkan(t.Context(), func(ops.Vulkan) error { return nil }))
		})
		briefly(func() {
			if err := d.Run(t.Context(), ops.Into(host, x)); err != nil {
				require.ErrorIs(t, err, ops.ErrMemory)
			}
			require.Equal(t, []int32{1, 2}, host)
		})
		briefly(func() {
			run(t, d, ops.Into(x, ops.New[int32](d, 2)))
			requireClosesClean(t, d)
		})
		return survived
	})
}
