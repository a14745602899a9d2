package workload

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"time"

	"github.com/vkops/vkops/bench/internal/timing"
	"github.com/vkops/vkops/ops"
)

// A Probe measures a cost of vkops that has no counterpart in the peers.
type Probe struct {
	Name, Title string
	Measure     func(context.Context, *ops.Device) (float64, error)
}

// Names of the probes.
const (
	PlanAllocs  = "plan-allocs"
	PlanObjects = "plan-objects"
	FirstUse    = "first-use"
)

// Probes lists the probes.
var Probes = []Probe{
	{PlanAllocs, "Go allocations per Plan.Run", planGrowth(func(*ops.Device) int64 {
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return int64(stats.Mallocs)
	})},
	{PlanObjects, "Vulkan objects added per Plan.Run", planGrowth(func(dev *ops.Device) int64 {
		return dev.Stats().VulkanObjects
	})},
	{FirstUse, "first use of a 12-operation formula, slowest of 3, ms", firstUse},
}

// planGrowth measures how much counter grows with each steady-state run of a
// plan that reads two Go slices and returns a number.
func planGrowth(counter func(*ops.Device) int64) func(context.Context, *ops.Device) (float64, error) {
	const rounds, runs = 3, 50
	return func(ctx context.Context, dev *ops.Device) (growth float64, err error) {
		data := NewData(1920 * 1080)
		job, err := Count.Start(ctx, dev, data, Mode{InGoSlices, InGoSlices, ByPlan})
		if err != nil {
			return 0, err
		}
		defer func() { err = errors.Join(err, job.Close()) }()

		// The least of several rounds leaves out the warm-up and the runtime's own allocations.
		var growths []int64
		burst := timing.Burst(runs, job.Call, func() error { return nil })
		for range rounds {
			before := counter(dev)
			if err := burst(); err != nil {
				return 0, err
			}
			growths = append(growths, counter(dev)-before)
		}
		return float64(slices.Min(growths)) / runs, job.Check(Count.Expected(data))
	}
}

// firstUse times formulas that dev has not seen. It is meaningful once per device.
func firstUse(ctx context.Context, dev *ops.Device) (float64, error) {
	var slowest time.Duration
	for _, use := range []func(context.Context, *ops.Device) (time.Duration, error){
		firstUseOf[uint8], firstUseOf[int64], firstUseOf[float32],
	} {
		took, err := use(ctx, dev)
		if err != nil {
			return 0, err
		}
		slowest = max(slowest, took)
	}
	return timing.Micros(slowest) / 1000, nil
}

func firstUseOf[T uint8 | int64 | float32](ctx context.Context, dev *ops.Device) (time.Duration, error) {
	const n = 4096
	a, b := ops.New[T](dev, n), ops.New[T](dev, n)
	if err := dev.Wait(ctx); err != nil {
		return 0, err
	}
	start := time.Now()
	x := ops.Mul(ops.Add(ops.AbsDiff(a, b), 3), ops.Maximum(b, 2)) // 6, as a and b are zero
	y := ops.Where(ops.Less(a, x), ops.Sub(x, b), ops.Minimum(a, 9))
	count, err := ops.Count(ops.Equal(ops.Add(y, 1), 7)).Item(ctx)
	took := time.Since(start)
	if err == nil {
		err = Answer{int64(count)}.Check(Answer{n})
	}
	return took, errors.Join(err, a.Close(), b.Close())
}
