package tests

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkops/vkops/internal/fault"
	"github.com/vkops/vkops/ops"
	"github.com/vkops/vkops/vk"
)

func TestAFaultWhileOpeningIsAnErrorThatNamesIt(t *testing.T) {
	alone(t)
	g, survived := vulkanTargets(t)[0], 0
	g.name = g.info.Name // an index would name the Go device once Vulkan has failed
	for _, s := range sitesOf(few(2), func() { requireClosesClean(t, g.open(t, asIs)) }) {
		in := (&injector{site: s, result: vk.ErrOutOfHostMemory}).install()
		d, err := g.start(asIs)
		survived += count(in.lift())
		if err == nil {
			require.Equal(t, "vkEnumerateDeviceExtensionProperties", s.call, "only that call may be about another device")
			requireClosesClean(t, d)
			continue
		}
		require.ErrorIs(t, err, ops.ErrDevice, "at %v", s)
		require.ErrorContains(t, err, s.call)
		require.Nil(t, d)
	}
	t.Logf("%d faults injected and survived", survived)
}

func TestADeviceOpensAgainAndAgain(t *testing.T) {
	alone(t)
	want := vulkanTargets(t)[0].info
	for round := range 64 {
		d, err := ops.Open(want.Name)
		require.NoError(t, err, "round %d", round)
		require.NoError(t, d.Close())
	}
}

func TestOpenPassesOverADeviceThatDoesNotStart(t *testing.T) {
	alone(t)
	vulkanTargets(t)
	t.Setenv("VKOPS_DEVICE", "")
	next := ops.Devices()[1]
	for call, want := range map[string]ops.Info{
		"vkCreateInstance": {Name: "Go", Kind: "go"}, "vkEnumeratePhysicalDevices": {Name: "Go", Kind: "go"},
		"vkCreateDevice": next, "vkCreateFence": next,
	} {
		failOnce := func() *injector {
			return (&injector{site: site{call, 1}, result: vk.ErrInitializationFailed}).install()
		}
		in := failOnce()
		d, err := ops.Open("")
		in.lift()
		require.NoError(t, err)
		assert.Equal(t, want, d.Info(), call)
		newWorkload(d, 0).mustRun(t, shortWorkload)
		requireClosesClean(t, d)

		in = failOnce()
		skipped := ops.Skipped()
		in.lift()
		assert.ErrorContains(t, errors.Join(skipped...), call+": initialization failed")
	}
}

func TestOneDriversFailureHidesNoOtherDevice(t *testing.T) {
	alone(t)
	vulkanTargets(t)
	all := ops.Devices()
	in := (&injector{site: site{"vkEnumerateDeviceExtensionProperties", 1}, result: vk.ErrOutOfHostMemory}).install()
	defer in.lift()
	assert.Len(t, ops.Devices(), len(all)-1)
}

func TestOpeningTheGoDeviceStartsNoDriver(t *testing.T) {
	alone(t)
	defer fault.Set(func(call string) (int32, bool) {
		t.Errorf("it called %s", call)
		return 0, false
	})()
	target{name: "go"}.open(t, asIs)
}

// reportVariable makes the test binary report on its devices, and run no test.
const reportVariable = "VKOPS_TEST_REPORT"

func init() {
	if os.Getenv(reportVariable) == "" {
		return
	}
	d := ops.Default()
	sum, err := ops.Sum[int](ops.Of([]uint8{1, 2, 3})).Item(context.Background())
	fmt.Printf("device %s, sum %d, error %v\nskipped: %v\n", d.Info().Kind, sum, err, errors.Join(ops.Skipped()...))
	os.Exit(0)
}

func reportWith(t *testing.T, environment ...string) string {
	self, err := os.Executable()
	require.NoError(t, err)
	command := exec.CommandContext(t.Context(), self)
	command.Env = append(append(os.Environ(), reportVariable+"=1", "VKOPS_DEVICE=", "VKOPS_VALIDATE="), environment...)
	output, err := command.Output()
	require.NoError(t, err)
	return string(output)
}

func TestAMachineWithoutVulkanGetsTheGoDevice(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it hides the loader in a way that only Linux has")
	}
	vulkanTargets(t)
	dir := t.TempDir()
	write := func(name, text string) string {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
		return filepath.Join(dir, name)
	}
	only := func(manifest string) []string {
		return []string{"VK_DRIVER_FILES=" + manifest, "VK_ICD_FILENAMES=" + manifest}
	}
	write("libvulkan.so.1", "")
	write("libvulkan.so", "")
	broken := write("broken.json", fmt.Sprintf(`{"file_format_version": "1.0.0", "ICD": {"library_path": %q, "api_version": "1.1.0"}}`, write("libbroken.so", "")))

	for _, c := range []struct {
		name, why   string
		environment []string
	}{
		{"no loader", "no Vulkan loader", []string{"LD_LIBRARY_PATH=" + dir}},
		{"no driver", "no compatible driver", only(filepath.Join(dir, "absent.json"))},
		{"a broken driver", "libbroken.so", only(broken)},
	} {
		t.Run(c.name, func(t *testing.T) {
			result, skipped, _ := strings.Cut(reportWith(t, c.environment...), "\n")
			assert.Equal(t, "device go, sum 6, error <nil>", result)
			assert.Contains(t, skipped, c.why)
		})
	}
}
