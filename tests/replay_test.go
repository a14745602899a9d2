package tests

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkops/vkops/internal/fault"
	"github.com/vkops/vkops/ops"
)

func record(t *testing.T, d *ops.Device, steps ...ops.Step) *ops.Plan {
	t.Helper()
	recorded, err := d.Record(steps...)
	require.NoError(t, err)
	return closeLater(t, recorded)
}

func TestAWarmPlanAllocatesNothing(t *testing.T) {
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("under the race detector, sync.Pool drops what it is given")
	}
	const n = 512 * 300
	eachAlone(t, targets, func(t *testing.T, g target, v variant) {
		d := g.open(t, v)
		frame, mask, threshold := noise[uint8](1, n), make([]bool, n), []uint8{30}
		previous, host, changed := ops.New[uint8](d, n), newHost[uint8](t, d, n).Slice(), 0
		motion := func(frame []uint8) []ops.Step {
			moved := ops.Greater(ops.AbsDiff(ops.Of(frame), previous), ops.Of(threshold))
			return []ops.Step{ops.Into(&changed, ops.Count(moved)), ops.Into(previous, ops.Of(frame))}
		}
		for name, steps := range map[string][]ops.Step{
			"a Go frame":   motion(frame),
			"a host frame": motion(host),
			"a Go result":  {ops.Into(&mask, ops.Greater(previous, 9))},
			"no result":    {ops.Into(previous, ops.BitNot(previous))},
			"a scan":       {ops.Into(previous.Slice(0, 0, 9001), ops.CumSum[uint8](ops.Of(frame[:9001])))},
		} {
			recorded, ctx := record(t, d, steps...), t.Context()
			replay := func() {
				if recorded.Run(ctx) != nil || d.Wait(ctx) != nil {
					t.FailNow()
				}
			}
			for range 20 { // until each command buffer has had a turn
				replay()
			}
			created := d.Stats().VulkanObjectsCreated
			assert.Zero(t, testing.AllocsPerRun(10, replay), name)
			assert.Equal(t, created, d.Stats().VulkanObjectsCreated, name)
		}
	})
}

func TestConcurrentRunsOfAPlanTakeTurns(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		counter := make([]uint32, 3001) // in Go memory, where two runs at once would lose an update
		recorded := record(t, d, ops.Into(counter, ops.Add(ops.Of(counter), 1)))
		together(t, 8, func(int) (err error) {
			for round := 0; round < 25 && err == nil; round++ {
				err = recorded.Run(t.Context())
			}
			return err
		})
		assert.NoError(t, mismatch(counter, slices.Repeat([]uint32{200}, len(counter))))
	})
}

func TestOnlyANewFormulaBuildsAKernel(t *testing.T) {
	eachAlone(t, vulkanTargets(t), func(t *testing.T, g target, v variant) {
		d, data := g.open(t, v), noise[uint8](1, 60000)
		require.Zero(t, d.Stats().KernelsBuilt, "opening")
		x := upload(t, d, data)
		require.Zero(t, d.Stats().KernelsBuilt, "uploading")
		check := func(lo, hi int, literal uint8) {
			want := slices.Clone(data[lo:hi])
			for i := range want {
				want[i] ^= literal
			}
			verify(t, d, gives(ops.BitXor(x.Slice(0, lo, hi), literal), want...))
		}
		// An offset that keeps a vector's alignment, and one that does not, differ in their loads.
		check(0, 20001, 1)
		check(1, 20001, 1)
		built := d.Stats().KernelsBuilt
		require.Positive(t, built)
		for i := range 20 {
			check(i*i*7, 30001+1002*i, uint8(i))
			require.Equal(t, built, d.Stats().KernelsBuilt, "at offset %d", i*i*7)
		}
	})
}

func TestQueuedWorkStartsWithoutALaterCall(t *testing.T) {
	eachAlone(t, vulkanTargets(t), func(t *testing.T, g target, v variant) {
		d := g.open(t, v)
		x := upload(t, d, noise[uint32](1, 1001))
		require.NoError(t, d.Wait(t.Context()))
		var submissions atomic.Int64
		defer fault.Set(func(call string) (int32, bool) {
			submissions.Add(int64(count(call == "vkQueueSubmit")))
			return 0, false
		})()
		for range 5 { // more than are ever submitted without waiting for earlier ones
			earlier := submissions.Load()
			run(t, d, ops.Into(x, ops.BitNot(x)))
			eventually(t, "the work is submitted", func() bool { return submissions.Load() > earlier })
		}
	})
}

func TestTheProgramCacheIsBoundedAndPlansOutliveIt(t *testing.T) {
	for _, g := range targets {
		d, data := g.open(t, asIs), counting[int32](600)
		e := gives(ops.BitNot(ops.Of(data[:3])), -1, -2, -3)
		recorded := record(t, d, e.step)
		for n := range len(data) {
			verify(t, d, gives(ops.Of(data[:n]), data[:n]...))
		}
		assert.EqualValues(t, 256, d.Stats().Programs)
		require.NoError(t, recorded.Run(t.Context()))
		assert.NoError(t, e.check())
	}
}

func TestThePoolsAreBounded(t *testing.T) {
	d := vulkanTargets(t)[0].open(t, asIs)
	var hosts []*ops.Host[uint8]
	for range 10 {
		hosts = append(hosts, newHost[uint8](t, d, 64<<20))
	}
	for _, h := range hosts {
		require.NoError(t, h.Close())
	}
	require.NoError(t, d.Wait(t.Context()))
	assert.LessOrEqual(t, d.Stats().StagingBytes, int64(512<<20))
}

// BenchmarkGrowth times a first Run, planning included, at a usual size and at ten times that.
func BenchmarkGrowth(b *testing.B) {
	data := noise[uint32](1, 1e7)
	jobs := []struct {
		name  string
		usual int
		steps func(n int) []ops.Step
	}{
		{"formula", 1000, func(n int) []ops.Step {
			x := ops.Of(data[:1001])
			for i := range uint32(n / 2) {
				x = ops.Add(ops.Mul(x, 3), i)
			}
			return []ops.Step{ops.Into(new([]uint32), x)}
		}},
		{"steps", 100, func(n int) (steps []ops.Step) {
			for i := range n {
				steps = append(steps, ops.Into(new([]uint32), ops.BitNot(ops.Of(data[2000*i:][:1001]))))
			}
			return steps
		}},
		{"elements", 1e6, func(n int) []ops.Step {
			return []ops.Step{ops.Into(new([]uint32), ops.CumSum[uint32](ops.Of(data[:n])))}
		}},
	}
	for _, g := range targets {
		for _, job := range jobs {
			for _, n := range []int{job.usual, 10 * job.usual} {
				b.Run(fmt.Sprint(g.label(), "/", job.name, "/", n), func(b *testing.B) {
					b.ReportAllocs()
					for b.Loop() {
						d := g.open(b, asIs)
						require.NoError(b, d.Run(context.Background(), job.steps(n)...))
						s := d.Stats()
						b.ReportMetric(float64(s.DeviceBytes+s.StagingBytes), "device-B")
						b.ReportMetric(float64(s.KernelsBuilt), "kernels")
						require.NoError(b, d.Close())
					}
				})
			}
		}
	}
}
