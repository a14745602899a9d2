package tests

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkops/vkops/ops"
	"github.com/vkops/vkops/reference"
)

// A footprint is everything that could leak.
type footprint struct {
	ops.Stats
	GoHeap, Resident int64
}

func footprintOf(t *testing.T, d *ops.Device) footprint {
	require.NoError(t, d.Wait(t.Context()))
	runtime.GC() // the second collection takes what cleanups and pools let go after the first
	time.Sleep(10 * time.Millisecond)
	debug.FreeOSMemory()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	f := footprint{Stats: d.Stats(), GoHeap: int64(memory.HeapAlloc)}
	if runtime.GOOS == "linux" {
		statm, err := os.ReadFile("/proc/self/statm")
		require.NoError(t, err)
		_, err = fmt.Sscan(string(statm), new(int64), &f.Resident)
		require.NoError(t, err)
		f.Resident *= int64(os.Getpagesize())
	}
	return f
}

// assertFlat allows for one more block in each pool, and for what caches and allocators keep.
func assertFlat(t *testing.T, before, after footprint) {
	t.Helper()
	t.Logf("before %+v", before)
	t.Logf("after  %+v", after)
	kernels := after.Kernels - before.Kernels // the cache is bounded, but need not be full
	assert.LessOrEqual(t, after.TensorBytes, before.TensorBytes)
	assert.LessOrEqual(t, after.DeviceBytes, before.DeviceBytes+ownBlock)
	assert.LessOrEqual(t, after.StagingBytes, before.StagingBytes+ownBlock)
	assert.LessOrEqual(t, after.VulkanObjects, before.VulkanObjects+kernels+4*129, "four pools of descriptor sets")
	assert.LessOrEqual(t, after.GoHeap, before.GoHeap+1<<20)
	assert.LessOrEqual(t, after.Resident, before.Resident+32<<20+kernels<<20)
}

// A soak makes random calls on a few tensors, and mirrors them in Go.
type soak struct {
	*rand.Rand
	device  *ops.Device
	data    []uint32
	tensors [8]ops.Tensor[uint32]
	mirrors [8][]uint32
}

// formula returns a random one over tensor i, and its value. Few enough are
// distinct that compiling them is a small part of a soak.
func (s *soak) formula(i int) (ops.Tensor[uint32], []uint32) {
	n := len(s.mirrors[i])
	lo, literal := s.IntN(n/2), s.Uint32()
	x, a := s.tensors[i].Slice(0, lo, n), s.mirrors[i][lo:]
	switch b := s.data[s.IntN(100):][:len(a)]; s.IntN(3) {
	case 0:
		return ops.AbsDiff(x, ops.Of(b)), zipped(reference.AbsDiff[uint32], a, b)
	case 1:
		return ops.BitXor(x, literal), zipped(reference.BitXor[uint32], a, slices.Repeat([]uint32{literal}, len(a)))
	default:
		return x, a
	}
}

func (s *soak) replace(ctx context.Context, i int) (err error) {
	if s.IntN(8) > 0 { // the rest are left to the collector
		err = s.tensors[i].Close()
	}
	s.mirrors[i] = slices.Clone(s.data[s.IntN(100):][:600+s.IntN(3000)])
	return cmp.Or(err, s.device.Run(ctx, ops.Keep(&s.tensors[i], ops.Of(s.mirrors[i]))))
}

func (s *soak) operate(ctx context.Context) error {
	i, w := s.IntN(len(s.tensors)), workload{device: s.device}
	x, want := s.formula(i)
	switch s.IntN(8) {
	case 0:
		return s.replace(ctx, i)
	case 1, 2: // which nothing waits for
		literal := s.Uint32()
		for j := range s.mirrors[i] {
			s.mirrors[i][j] += literal
		}
		return s.device.Run(ctx, ops.Into(s.tensors[i], ops.Add(s.tensors[i], literal)))
	case 3, 4:
		return w.expect(ctx, gives(ops.Max(x), slices.Max(want)))
	case 5:
		kept := slices.DeleteFunc(slices.Clone(s.mirrors[i]), func(v uint32) bool { return v >= want[0] })
		return w.expect(ctx, gives(ops.Select(s.tensors[i], ops.Less(s.tensors[i], want[0])), kept...))
	case 6:
		e := gives(x, want...)
		recorded, err := s.device.Record(e.step)
		return cmp.Or(err, recorded.Run(ctx), e.check(), recorded.Close())
	default:
		return w.expect(ctx, gives(x, want...))
	}
}

// TestSoak makes $VKOPS_SOAK calls on the best device, or else a few thousand on each.
func TestSoak(t *testing.T) {
	alone(t)
	operations, err := strconv.Atoi(cmp.Or(os.Getenv("VKOPS_SOAK"), "6000"))
	require.NoError(t, err)
	soaked := targets
	if os.Getenv("VKOPS_SOAK") != "" {
		soaked = targets[:1]
	}
	for _, g := range soaked {
		t.Run(g.label(), func(t *testing.T) {
			s := &soak{Rand: rand.New(rand.NewPCG(1, 2)), device: g.open(t, asIs), data: noise[uint32](1, 4000)}
			phase := func(calls int) footprint {
				for i := range s.tensors {
					require.NoError(t, s.replace(t.Context(), i))
				}
				for range calls {
					require.NoError(t, s.operate(t.Context()))
				}
				clear(s.tensors[:])
				eventually(t, "the tensors are freed", func() bool { return s.device.Stats().TensorBytes == 0 })
				return footprintOf(t, s.device)
			}
			start := time.Now()
			assertFlat(t, phase(operations/4), phase(operations-operations/4))
			t.Logf("%d operations in %v", operations, time.Since(start).Round(time.Millisecond))
		})
	}
}

func TestTheKernelCacheIsBounded(t *testing.T) {
	const formulas, cached = 625, 512
	some := vulkanTargets(t)
	// lavapipe, if it is there, is much the fastest: it compiles only what it dispatches.
	d := some[max(0, slices.IndexFunc(some, func(g target) bool { return g.label() == "llvmpipe" }))].open(t, asIs)
	operations := []func(ops.Tensor[uint32], uint32) ops.Tensor[uint32]{
		ops.Add[uint32, uint32], ops.Mul[uint32, uint32], ops.BitXor[uint32, uint32], ops.BitOr[uint32, uint32], ops.Sub[uint32, uint32],
	}
	together(t, formulas, func(formula int) error {
		x := ops.Of([]uint32{1})
		for digits := formula + formulas; digits > 1; digits /= len(operations) {
			x = operations[digits%len(operations)](x, 3)
		}
		recorded, err := d.Record(ops.Into(new(uint32), x))
		return cmp.Or(err, recorded.Close())
	})
	require.GreaterOrEqual(t, d.Stats().KernelsBuilt, int64(formulas))
	for n := range 256 { // programs hold on to their kernels
		download(t, d, ops.Of(make([]uint8, n)))
	}
	eventually(t, "the oldest kernels are freed", func() bool { return d.Stats().Kernels <= cached })
}

func TestAnEndlessLoopOfFramesStaysFlat(t *testing.T) {
	frame, background := slices.Repeat([]uint8{40}, 64*64), make([]uint8, 64*64)
	for _, g := range targets {
		t.Run(g.label(), func(t *testing.T) {
			d := g.open(t, asIs)
			phase := func(frames int) footprint {
				for range frames {
					x, err := ops.Clone(t.Context(), d, ops.Of(frame, 64, 64))
					require.NoError(t, err)
					changed, err := ops.Count(ops.Greater(ops.AbsDiff(x, ops.Of(background, 64, 64)), 30)).Item(t.Context())
					require.NoError(t, cmp.Or(err, x.Close()))
					require.Equal(t, 4096, changed)
				}
				return footprintOf(t, d)
			}
			before, after := phase(1000), phase(9000)
			assertFlat(t, before, after)
			assert.Equal(t, before.VulkanObjectsCreated, after.VulkanObjectsCreated)
		})
	}
}

func TestClosedDevicesLeaveNoGoMemory(t *testing.T) {
	alone(t)
	idle := target{name: "go"}.open(t, asIs)
	phase := func(devices int) int64 {
		for range devices {
			d, err := targets[0].start(asIs)
			require.NoError(t, err)
			newWorkload(d, 0).mustRun(t, shortWorkload)
			requireClosesClean(t, d)
		}
		return footprintOf(t, idle).GoHeap
	}
	before := phase(1)
	assert.Less(t, phase(8), before+8*8<<10, "a leaked device is some 40 KiB")
}
