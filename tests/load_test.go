package tests

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkops/vkops/ops"
)

// together runs n goroutines, and requires that none fails.
func together(t *testing.T, n int, f func(i int) error) {
	t.Helper()
	var group sync.WaitGroup
	errs := make([]error, n)
	for i := range n {
		group.Go(func() { errs[i] = f(i) })
	}
	group.Wait()
	require.NoError(t, errors.Join(errs...))
}

// request is what one request to a service might do. Only some close what they make.
func request(ctx context.Context, d *ops.Device, seed int) error {
	w := &workload{device: d, data: noise[uint32](seed, 4001+seed%5*1000)}
	stages := []stage{(*workload).upload, (*workload).mapped, wholeWorkload[2+seed%5]}
	for _, s := range stages {
		if err := s(w, ctx); err != nil {
			return err
		}
	}
	if seed%3 == 0 {
		return nil
	}
	return cmp.Or(w.x.Close(), w.y.Close())
}

func serve(t *testing.T, devices ...*ops.Device) {
	together(t, 32, func(i int) (err error) {
		for round := 0; round < 10 && err == nil; round++ {
			d := devices[(i+round)%len(devices)]
			err = request(t.Context(), d, 11*i+round)
			d.Stats()
		}
		return err
	})
}

// collectAlways is GOGC=1 for the rest of a test.
func collectAlways(t *testing.T) {
	earlier := debug.SetGCPercent(1)
	t.Cleanup(func() { debug.SetGCPercent(earlier) })
}

func TestConcurrentRequestsOnOneDevice(t *testing.T) {
	eachVariant(t, func(t *testing.T, d *ops.Device) { serve(t, d) }, asIs, asGPU)
}

func TestConcurrentRequestsOnSeveralDevicesUnderAnEagerCollector(t *testing.T) {
	collectAlways(t)
	devices := []*ops.Device{targets[0].device(t, tiny)}
	for _, g := range targets {
		devices = append(devices, g.device(t, asIs))
	}
	serve(t, devices...)
}

func TestConcurrentCancellationsStayWithTheirGoroutines(t *testing.T) {
	eachVariant(t, func(t *testing.T, d *ops.Device) {
		together(t, 16, func(i int) error {
			for round := range 10 {
				ctx := t.Context()
				if i%2 == 0 {
					ctx = newFuse(t, i+3*round)
				}
				err := request(ctx, d, 11*i+round)
				if err != nil && (i%2 != 0 || !errors.Is(err, context.Canceled)) {
					return err
				}
			}
			return nil
		})
	}, tiny)
}

func TestConcurrentNormsShareOneQueue(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		together(t, 8, func(g int) (err error) {
			for round := 0; round < 200 && err == nil; round++ {
				e := gives(ops.Norm(ops.Of([]int32{int32(g), int32(g), int32(g)}), ops.L1), float64(3*g))
				err = (&workload{device: d}).expect(t.Context(), e)
			}
			return err
		})
	})
}

func TestTheCollectorMovesNothingThatADriverUses(t *testing.T) {
	collectAlways(t)
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		for range 10000 / 4 {
			together(t, 4, func(int) error { // a fresh goroutine has a stack that must grow
				a, b := [2]uint8{9, 1}, [2]uint8{2, 5}
				x, err := ops.Clone(t.Context(), d, ops.Of(a[:]))
				e := gives(ops.AbsDiff(x, ops.Of(b[:])), 7, 4)
				return cmp.Or(err, (&workload{device: d}).expect(t.Context(), e), x.Close())
			})
		}
	})
}

// unlessClosed returns err unless it only says that something was closed.
func unlessClosed(err error) error {
	if errors.Is(err, ops.ErrClosed) {
		return nil
	}
	return err
}

func TestTensorAndPlanCloseRacingWithUse(t *testing.T) {
	eachVariant(t, func(t *testing.T, d *ops.Device) {
		for round := range 100 {
			w := &workload{device: d, data: noise[uint32](round, 3001)}
			require.NoError(t, w.upload(t.Context()))
			e := gives(ops.BitNot(w.x), w.inverted()...)
			recorded, err := d.Record(e.step)
			require.NoError(t, err)
			use := func() error { return unlessClosed(w.expect(t.Context(), gives(ops.BitNot(w.x), w.inverted()...))) }
			reuse := func() error { // which would overwrite memory that was freed too soon
				other, err := ops.Clone(t.Context(), d, ops.Of(make([]uint32, len(w.data))))
				return cmp.Or(err, other.Close())
			}
			replay := func() error {
				if err := recorded.Run(t.Context()); err != nil {
					return unlessClosed(err)
				}
				return e.check()
			}
			racers := []func() error{use, replay, w.x.Close, reuse, use, w.x.Close, recorded.Close, reuse}
			together(t, len(racers), func(i int) error { return racers[(i+round)%len(racers)]() })
			require.ErrorIs(t, recorded.Run(t.Context()), ops.ErrClosed)
		}
	}, asIs, asGPU)
}

func TestDeviceCloseRacingWithUse(t *testing.T) {
	alone(t)
	for _, g := range targets {
		for _, after := range []int64{0, 1, 7, 30} {
			d := g.open(t, asIs)
			var served atomic.Int64
			together(t, 8, func(i int) (err error) {
				for err == nil {
					if n := served.Add(1); n > after && i < 2 {
						return d.Close()
					}
					if i == 7 {
						runtime.GC() // so that cleanups race too
					}
					err = request(t.Context(), d, 5*i+3+i%2) // those that need only one kernel
				}
				return unlessClosed(err)
			})
			requireClosesClean(t, d)
		}
	}
}

func TestConcurrentOpensAndCloses(t *testing.T) {
	alone(t)
	together(t, 2*len(targets), func(i int) error {
		d, err := targets[i/2].start(asIs)
		if err != nil {
			return err
		}
		return errors.Join(request(t.Context(), d, 4), d.Close())
	})
}

func TestDroppedTensorsAndPlansAreFreedInARace(t *testing.T) {
	for _, g := range targets {
		d := g.open(t, asIs)
		together(t, 8, func(i int) error {
			x, err := ops.Clone(t.Context(), d, ops.Of(noise[uint32](i, 1000)))
			recorded, recordErr := d.Record(ops.Into(x, ops.BitNot(x)))
			return cmp.Or(err, recordErr, recorded.Run(t.Context()))
		})
		eventually(t, "the tensors are freed", func() bool { return d.Stats().TensorBytes == 0 })
	}
}

func TestDroppedTensorsDoNotWaitForMemoryToFill(t *testing.T) {
	for _, g := range vulkanTargets(t) {
		d, most := g.open(t, asIs), int64(0)
		for range 32 {
			require.NoError(t, ops.New[uint8](d, 64<<20).Err())
			most = max(most, d.Stats().DeviceBytes)
		}
		assert.Less(t, most, int64(1<<30), g.info.Name)
		requireClosesClean(t, d)
	}
}

func TestDroppedDevicesAreClosedInARace(t *testing.T) {
	alone(t) // which waits for their goroutines to end
	for _, g := range targets {
		d, err := g.start(asIs)
		require.NoError(t, err)
		together(t, 4, func(i int) error { return request(t.Context(), d, 15*i+3) })
		dropped := weak.Make(d)
		eventually(t, "the device is collected", func() bool { return dropped.Value() == nil })
	}
}

func TestADeviceKeepsNoneOfTheCallersMemory(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		src, dst := noise[uint32](1, 1<<18), make([]uint32, 1<<18)
		run(t, d, ops.Into(dst, ops.BitNot(ops.Of(src))), ops.Into(new(uint32), ops.Max(ops.Of(src))))
		used := []weak.Pointer[uint32]{weak.Make(&src[0]), weak.Make(&dst[0])}
		eventually(t, "the slices are collected", func() bool {
			return !slices.ContainsFunc(used, func(p weak.Pointer[uint32]) bool { return p.Value() != nil })
		})
	})
}
