// Package vktest runs tests on every Vulkan device, directly through package vk.
package vktest

import (
	"encoding/binary"
	"os"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkops/vkops/vk"
)

// Validating reports whether tests run under the validation layer.
func Validating() bool { return os.Getenv("VKOPS_VALIDATE") == "1" }

// EachDevice runs test once per device. It fails if there is none, or if the
// test leaks an object or draws a validation finding.
func EachDevice(t *testing.T, test func(t *testing.T, d *vk.Device)) {
	t.Helper()
	options := vk.InstanceOptions{Validate: Validating()}
	options.OnMessage = func(message vk.Message) {
		assert.False(t, message.Finding, message.Text)
	}
	EachDeviceWith(t, options, test)
}

// EachDeviceWith is EachDevice for a test that handles the instance's messages itself.
func EachDeviceWith(t *testing.T, options vk.InstanceOptions, test func(t *testing.T, d *vk.Device)) {
	t.Helper()
	const advice = "no Vulkan device: install a driver, or run `make test`, which fetches SwiftShader"
	instance, err := vk.NewInstance(options)
	require.NoError(t, err, advice)
	t.Cleanup(instance.Destroy)
	devices, err := instance.PhysicalDevices()
	require.NoError(t, err, advice)
	require.NotEmpty(t, devices, advice)
	for _, physical := range devices {
		t.Run(physical.Name, func(t *testing.T) {
			family, ok := physical.ComputeFamily()
			require.True(t, ok, "no compute queue")
			d, err := physical.NewDevice(vk.DeviceOptions{QueueFamily: family, Features: physical.Features})
			require.NoError(t, err)
			t.Cleanup(func() {
				live, _ := d.Objects()
				assert.Zero(t, live, "leaked objects")
				d.Destroy()
			})
			test(t, d)
		})
	}
}

// Own checks a constructor's error and destroys its object when the test ends:
//
//	fence := vktest.Own(d.NewFence(false))(t)
func Own[T interface{ Destroy() }](object T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		require.NoError(t, err)
		t.Cleanup(object.Destroy)
		return object
	}
}

// Buffer is a buffer for any use, and its mapped contents.
type Buffer struct {
	*vk.Buffer
	Words []uint32
}

// NewBuffer creates a host-visible buffer of n words.
func NewBuffer(t testing.TB, d *vk.Device, n int) Buffer {
	t.Helper()
	buffer := Own(d.NewBuffer(4*n, vk.UsageStorage|vk.UsageUniform|vk.UsageTransferSrc|vk.UsageTransferDst))(t)
	needs := buffer.Requirements()
	memoryType, ok := d.Physical().FindMemoryType(needs.TypeBits, vk.MemoryHostVisible|vk.MemoryHostCoherent)
	require.True(t, ok, "no host-visible memory")
	memory := Own(d.NewMemory(needs.Size, memoryType))(t)
	require.NoError(t, buffer.Bind(memory, 0))
	data, err := memory.Map()
	require.NoError(t, err)
	return Buffer{Buffer: buffer, Words: unsafe.Slice((*uint32)(unsafe.Pointer(&data[0])), n)}
}

// All returns the range that covers the buffer.
func (b Buffer) All() vk.BufferRange {
	return vk.BufferRange{Buffer: b.Buffer, Size: vk.WholeSize}
}

// NewShaderModule creates a module from the bytes of a .spv file.
func NewShaderModule(t testing.TB, d *vk.Device, spirv []byte) *vk.ShaderModule {
	t.Helper()
	code := make([]uint32, len(spirv)/4)
	_, err := binary.Decode(spirv, binary.LittleEndian, code)
	require.NoError(t, err)
	return Own(d.NewShaderModule(code))(t)
}

// Record returns a reusable command buffer whose results the host may read.
func Record(t testing.TB, d *vk.Device, record func(*vk.CommandBuffer)) *vk.CommandBuffer {
	t.Helper()
	commands := Own(Own(d.NewCommandPool())(t).NewCommandBuffer())(t)
	require.NoError(t, commands.Begin(vk.Reusable))
	record(commands)
	commands.Barrier(vk.StageCompute|vk.StageTransfer, vk.AccessShaderWrite|vk.AccessTransferWrite, vk.StageHost, vk.AccessHostRead)
	require.NoError(t, commands.End())
	return commands
}

// Run submits command buffers and waits for them.
func Run(t testing.TB, d *vk.Device, commands ...*vk.CommandBuffer) {
	t.Helper()
	fence := Own(d.NewFence(false))(t)
	require.NoError(t, d.Queue().Submit(fence, commands...))
	signaled, err := fence.Wait(2 * time.Minute)
	require.NoError(t, err)
	require.True(t, signaled, "the device hung")
}
