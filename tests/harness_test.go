// Package tests checks every device against package reference, through the public API.
//
// The environment steers it:
//
//	VKOPS_DEVICE      test only this device
//	VKOPS_VALIDATE=1  fail on any finding of the validation layer or spirv-val
//	VKOPS_THOROUGH=1  give Vulkan devices every case, at every limit; this compiles thousands of kernels
//	VKOPS_CHECKS      the number of cases for each property test
//	VKOPS_TESTDATA    the folder of public test data
package tests

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkops/vkops/internal/engine"
	"github.com/vkops/vkops/internal/plan"
	"github.com/vkops/vkops/ops"
)

// A target is a device under test.
type target struct {
	name string // what ops.Open knows it by
	info ops.Info
}

// A variant is a way of opening a device.
type variant struct {
	name    string
	options engine.Options
}

var (
	// tiny has the least that Vulkan guarantees, and splits even small jobs into many pieces.
	tiny = variant{"tiny", engine.Options{Limits: plan.Limits{
		Bindings: 4, GroupSize: 128, SharedBytes: 16384,
		WindowBytes: 4096, AllocationBytes: 16384, Groups: 3,
	}}}
	// asGPU makes any Vulkan device run the kernels that a discrete GPU would on large tensors.
	asGPU = variant{"as-gpu", engine.Options{TuneAsGPU: true}}
	// asIs is what users get.
	asIs = variant{name: "default"}
)

var (
	targets    []target
	everything = os.Getenv("VKOPS_THOROUGH") == "1"

	openMutex sync.Mutex
	opened    = map[[2]string]*ops.Device{}
)

func TestMain(m *testing.M) {
	if err := runAll(m); err != nil {
		fmt.Fprintln(os.Stderr, "FAIL:", err)
		os.Exit(1)
	}
}

func runAll(m *testing.M) error {
	// More threads than cores make lavapipe's workgroups overtake each other, as a GPU's do.
	if err := os.Setenv("LP_NUM_THREADS", cmp.Or(os.Getenv("LP_NUM_THREADS"), "8")); err != nil {
		return err
	}
	findings := watchForFindings()
	if err := findTargets(); err != nil {
		return err
	}
	m.Run() // the test binary exits with its status when TestMain returns
	var errs []error
	for key, d := range opened {
		if testing.Verbose() {
			fmt.Printf("%s (%s) built %d kernels\n", d.Info().Name, key[1], d.Stats().KernelsBuilt)
		}
		errs = append(errs, d.Close())
	}
	return errors.Join(append(errs, findings())...)
}

func findTargets() error {
	if name := os.Getenv("VKOPS_DEVICE"); name != "" {
		d, err := ops.Open(name)
		if err != nil {
			return err
		}
		targets = []target{{name, d.Info()}}
		return d.Close()
	}
	for i, info := range ops.Devices() {
		targets = append(targets, target{strconv.Itoa(i), info})
	}
	if len(targets) == 1 {
		advice := errors.New("no Vulkan device: install a driver, or run `make test`, which fetches SwiftShader")
		return errors.Join(advice, errors.Join(ops.Skipped()...))
	}
	return nil
}

// device returns the one shared instance of a variant, which tests must not close.
func (g target) device(t testing.TB, v variant) *ops.Device {
	t.Helper()
	openMutex.Lock()
	defer openMutex.Unlock()
	key := [2]string{g.name, v.name}
	if opened[key] == nil {
		d, err := engine.Open(g.name, v.options)
		require.NoError(t, err)
		opened[key] = (*ops.Device)(d)
	}
	return opened[key]
}

// label is a short name for go test -run, such as "llvmpipe".
func (g target) label() string { return strings.Fields(g.info.Name)[0] }

// eachDevice runs test on every device, in parallel.
func eachDevice(t *testing.T, test func(t *testing.T, d *ops.Device)) {
	t.Helper()
	if everything {
		eachLimit(t, test)
		return
	}
	eachVariant(t, test, asIs)
}

// eachLimit is eachDevice, and also runs test with shrunk limits and with a GPU's tuning.
func eachLimit(t *testing.T, test func(t *testing.T, d *ops.Device)) {
	t.Helper()
	eachVariant(t, test, asIs, tiny, asGPU)
}

func eachVariant(t *testing.T, test func(t *testing.T, d *ops.Device), variants ...variant) {
	t.Helper()
	for _, g := range targets {
		g.eachVariant(t, test, variants...)
	}
}

func (g target) eachVariant(t *testing.T, test func(t *testing.T, d *ops.Device), variants ...variant) {
	t.Helper()
	for _, v := range variants {
		if v == asGPU && g.info.Kind == "go" {
			continue // it would change nothing
		}
		t.Run(g.label()+"-"+v.name, func(t *testing.T) {
			t.Parallel()
			test(t, g.device(t, v))
		})
	}
}

// thorough reports whether d should get every case. Each new formula costs a
// Vulkan device a compilation, and costs the Go device, which shares the planner, nothing.
func thorough(d *ops.Device) bool { return everything || d.Info().Kind == "go" }

// affordable returns the cases to run on d: all of them, or only the first few.
func affordable[C any](d *ops.Device, few int, cases []C) []C {
	if thorough(d) {
		return cases
	}
	return cases[:few]
}
