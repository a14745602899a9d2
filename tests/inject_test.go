package tests

import (
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/vkops/vkops/internal/engine"
	"github.com/vkops/vkops/internal/fault"
	"github.com/vkops/vkops/ops"
	"github.com/vkops/vkops/vk"
)

// patience is far longer than anything takes that has not hung.
const patience = 2 * time.Minute

// vulkanTargets returns the targets but for the Go device, and skips the test if that leaves none.
func vulkanTargets(t testing.TB) []target {
	found := slices.DeleteFunc(slices.Clone(targets), func(g target) bool { return g.info.Kind == "go" })
	if len(found) == 0 {
		t.Skip("VKOPS_DEVICE names the Go device, which has no Vulkan")
	}
	return found
}

// open returns a device of the test's own, which must leave nothing behind when it closes.
func (g target) open(t testing.TB, v variant) *ops.Device {
	t.Helper()
	d, err := g.start(v)
	require.NoError(t, err)
	t.Cleanup(func() { requireClosesClean(t, d) })
	return d
}

func (g target) start(v variant) (*ops.Device, error) {
	d, err := engine.Open(g.name, v.options)
	return (*ops.Device)(d), err
}

func requireClosesClean(t testing.TB, d *ops.Device) {
	t.Helper()
	require.NoError(t, d.Close())
	s := d.Stats()
	require.Zero(t, s.VulkanObjects+s.Kernels+s.DeviceBytes+s.StagingBytes+s.TensorBytes, "left after Close: %+v", s)
}

// alone prepares for a test that affects the whole process. It lets the shared
// devices come to rest, and fails the test if that hangs or leaves a goroutine.
func alone(t *testing.T) {
	t.Helper()
	t.Setenv("VKOPS_TEST_ALONE", "1") // which forbids t.Parallel
	for _, d := range opened {
		require.NoError(t, d.Wait(t.Context()))
	}
	earlier := goleak.IgnoreCurrent()
	watchdog := time.AfterFunc(10*patience, func() { panic(t.Name() + " hangs") })
	t.Cleanup(func() {
		watchdog.Stop()
		eventually(t, "the goroutines end", func() bool { return goleak.Find(earlier) == nil })
	})
}

// eachAlone runs test on one target at a time, also with the staging copies of a discrete GPU.
func eachAlone(t *testing.T, some []target, test func(t *testing.T, g target, v variant)) {
	alone(t)
	for _, g := range some {
		for _, v := range []variant{asIs, asGPU} {
			if v == asIs || g.info.Kind == "software" {
				t.Run(g.label()+"-"+v.name, func(t *testing.T) { test(t, g, v) })
			}
		}
	}
}

// eventually runs the collector until done is true.
func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(5 * time.Millisecond) {
		require.Less(t, time.Since(start), patience, "waiting until %s", what)
		runtime.GC()
	}
}

// A site is one Vulkan call of a workload: the nth of that name, from 1.
type site struct {
	call string
	nth  int
}

func (s site) String() string { return fmt.Sprint(s.call, " number ", s.nth) }

// An injector counts the fallible Vulkan calls, and fails the one at its site.
type injector struct {
	site   site
	result vk.Result
	then   func(call string) bool // which later calls fail too, if any

	mu      sync.Mutex
	counts  map[string]int
	struck  bool
	restore func()
}

func (in *injector) install() *injector {
	in.counts = map[string]int{}
	in.restore = fault.Set(func(call string) (int32, bool) {
		in.mu.Lock()
		defer in.mu.Unlock()
		if in.counts[call]++; in.site == (site{call, in.counts[call]}) {
			in.struck = true
			return int32(in.result), true
		}
		return int32(in.result), in.struck && in.then != nil && in.then(call)
	})
	return in
}

// lift ends the fault, and reports whether it struck.
func (in *injector) lift() bool {
	in.restore()
	in.mu.Lock()
	defer in.mu.Unlock()
	in.site, in.then = site{}, nil // a call may have the hook in hand
	return in.struck
}

// anyCall spares only the wait before a device is destroyed: the real device is still at work.
func anyCall(call string) bool { return call != "vkDeviceWaitIdle" }

// sitesOf runs work and lists its fallible calls, at most limit of each name, spread evenly.
func sitesOf(limit int, work func()) (sites []site) {
	counter := (&injector{}).install()
	defer counter.lift()
	work()
	counter.mu.Lock()
	defer counter.mu.Unlock()
	for _, call := range slices.Sorted(maps.Keys(counter.counts)) {
		count := counter.counts[call]
		for i := range min(count, limit) {
			sites = append(sites, site{call, 1 + i*count/min(count, limit)})
		}
	}
	return sites
}

// few returns a sweep's limit for sitesOf.
func few(limit int) int {
	if everything {
		return 64 // all, but for the polls of a fence and the sets of a pool
	}
	return limit
}

// stallFences makes every fence seem busy until the returned function is called.
func stallFences() (restore func()) {
	const notReady, timedOut = 1, 2
	return fault.Set(func(call string) (int32, bool) {
		switch call {
		case "vkGetFenceStatus":
			return notReady, true
		case "vkWaitForFences":
			time.Sleep(time.Millisecond)
			return timedOut, true
		}
		return 0, false
	})
}
