//go:build linux

package tests

import (
	"errors"
	"runtime"
	"slices"
	"structs"
	"testing"

	"github.com/ebitengine/purego"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkops/vkops/ops"
)

// otherBinding stands for a Vulkan package that knows nothing of vkops.
type otherBinding struct {
	createCommandPool      func(device uintptr, info *poolInfo, allocator uintptr, pool *uint64) int32
	allocateCommandBuffers func(device uintptr, info *allocateInfo, commands *uintptr) int32
	beginCommandBuffer     func(commands uintptr, info *beginInfo) int32
	cmdFillBuffer          func(commands uintptr, buffer, offset, size uint64, word uint32)
	endCommandBuffer       func(commands uintptr) int32
	queueSubmit            func(queue uintptr, count uint32, info *submitInfo, fence uint64) int32
	destroyCommandPool     func(device uintptr, pool uint64, allocator uintptr)
}

type (
	structHead struct {
		_     structs.HostLayout
		sType uint32
		_     uintptr
	}
	poolInfo struct {
		head      structHead
		_, family uint32
	}
	allocateInfo struct {
		head     structHead
		pool     uint64
		_, count uint32
	}
	beginInfo struct {
		head structHead
		_    [2]uintptr
	}
	submitInfo struct {
		head     structHead
		_        [3]uintptr
		count    uint32
		commands *uintptr
		_        [2]uintptr
	}
)

func newOtherBinding(t *testing.T) *otherBinding {
	loader, err := purego.Dlopen("libvulkan.so.1", purego.RTLD_NOW)
	require.NoError(t, err)
	b := &otherBinding{}
	for name, f := range map[string]any{
		"vkCreateCommandPool": &b.createCommandPool, "vkAllocateCommandBuffers": &b.allocateCommandBuffers,
		"vkBeginCommandBuffer": &b.beginCommandBuffer, "vkCmdFillBuffer": &b.cmdFillBuffer, "vkEndCommandBuffer": &b.endCommandBuffer,
		"vkQueueSubmit": &b.queueSubmit, "vkDestroyCommandPool": &b.destroyCommandPool,
	} {
		purego.RegisterLibFunc(f, loader, name)
	}
	return b
}

// fill submits the filling of all but the first word of a tensor, and does not wait.
func (b *otherBinding) fill(t *testing.T, v ops.Vulkan, word uint32) (destroy func()) {
	var (
		pool     uint64
		commands uintptr
		pinner   runtime.Pinner
	)
	defer pinner.Unpin()
	pinner.Pin(&commands)
	require.Zero(t, b.createCommandPool(v.Device, &poolInfo{head: structHead{sType: 39}, family: v.QueueFamily}, 0, &pool))
	require.Zero(t, b.allocateCommandBuffers(v.Device, &allocateInfo{head: structHead{sType: 40}, pool: pool, count: 1}, &commands))
	require.Zero(t, b.beginCommandBuffer(commands, &beginInfo{head: structHead{sType: 42}}))
	dst := v.Buffers[0]
	b.cmdFillBuffer(commands, dst.Buffer, uint64(dst.Offset+4), uint64(dst.Size-4), word)
	require.Zero(t, b.endCommandBuffer(commands))
	require.Zero(t, b.queueSubmit(v.Queue, 1, &submitInfo{head: structHead{sType: 4}, count: 1, commands: &commands}, 0))
	return func() { b.destroyCommandPool(v.Device, pool, 0) }
}

func TestAnotherBindingFillsATensorAmidConcurrentWork(t *testing.T) {
	const n = 100001
	eachVulkan(t, func(t *testing.T, d *ops.Device) {
		other := newOtherBinding(t)
		x, neighbour := closeLater(t, ops.New[uint32](d, n)), upload(t, d, []uint32{1, 2, 3})
		done := make(chan error, 1)
		go func() { done <- request(t.Context(), d, 3) }()
		for word := range uint32(5) {
			run(t, d, ops.Into(x, ops.Const(100+word))) // which must come before the fill
			var destroy func()
			require.NoError(t, d.WithVulkan(t.Context(), func(v ops.Vulkan) error {
				assert.NotZero(t, v.Instance)
				assert.NotZero(t, v.PhysicalDevice)
				assert.Equal(t, 4*n, v.Buffers[0].Size)
				destroy = other.fill(t, v, word)
				return nil
			}, x))
			destroy()
			verify(t, d, gives(x, append([]uint32{100 + word}, slices.Repeat([]uint32{word}, n-1)...)...))
		}
		verify(t, d, gives(neighbour, 1, 2, 3))
		require.NoError(t, <-done)
	})
}

func TestWithVulkanGivesTheQueueBackAfterAnErrorOrAPanic(t *testing.T) {
	eachVulkan(t, func(t *testing.T, d *ops.Device) {
		own := errors.New("the caller's own")
		assert.ErrorIs(t, d.WithVulkan(t.Context(), func(ops.Vulkan) error { return own }), own)
		assert.PanicsWithValue(t, own, func() { _ = d.WithVulkan(t.Context(), func(ops.Vulkan) error { panic(own) }) })
		assert.ErrorIs(t, d.WithVulkan(t.Context(), nil), ops.ErrRange)
		newWorkload(d, 0).mustRun(t, shortWorkload)
	})
}
