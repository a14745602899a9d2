package vk_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkops/vkops/internal/fault"
	"github.com/vkops/vkops/internal/vktest"
	"github.com/vkops/vkops/vk"
)

func TestDescriptionMeetsVulkanMinimums(t *testing.T) {
	vktest.EachDevice(t, func(t *testing.T, d *vk.Device) {
		p := d.Physical()
		t.Logf("Vulkan %v, %+v, %+v, %+v", p.APIVersion, p.Limits, p.Features, p.FloatControls)
		limits := p.Limits
		for name, limit := range map[string]struct{ value, minimum int }{
			"invocations":      {limits.MaxWorkgroupInvocations, 128},
			"workgroup depth":  {limits.MaxWorkgroupSize[2], 64},
			"workgroup count":  {limits.MaxWorkgroupCount[2], 65535},
			"shared memory":    {limits.MaxSharedMemory, 16 << 10},
			"push constants":   {limits.MaxPushConstants, 128},
			"storage buffers":  {limits.MaxStorageBuffers, 4},
			"resources":        {limits.MaxResources, 16},
			"storage range":    {limits.MaxStorageRange, 1 << 27},
			"uniform range":    {limits.MaxUniformRange, 16 << 10},
			"allocation size":  {limits.MaxAllocationSize, 1 << 30},
			"allocation count": {limits.MaxAllocationCount, 4096},
			"buffer size":      {limits.MaxBufferSize, 1 << 30},
		} {
			assert.GreaterOrEqual(t, limit.value, limit.minimum, name)
		}
		assert.Zero(t, 256%limits.StorageOffsetAlignment)
		assert.Zero(t, 256%limits.UniformOffsetAlignment)
		assert.Regexp(t, `^1\.[1-9]\.\d+$`, p.APIVersion.String())
		assert.True(t, p.Features.RobustBufferAccess)

		local, ok := p.FindMemoryType(^uint32(0), vk.MemoryDeviceLocal)
		require.True(t, ok)
		heap := p.MemoryHeaps[p.MemoryTypes[local].Heap]
		assert.True(t, heap.DeviceLocal)
		assert.Positive(t, heap.Size)
		_, ok = p.FindMemoryType(0, vk.MemoryDeviceLocal)
		assert.False(t, ok, "no type is allowed")
	})
}

func TestConcurrentInstances(t *testing.T) {
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			instance, err := vk.NewInstance(vk.InstanceOptions{Validate: vktest.Validating()})
			defer instance.Destroy()
			if assert.NoError(t, err) {
				devices, err := instance.PhysicalDevices()
				assert.NoError(t, err)
				assert.NotEmpty(t, devices)
			}
		})
	}
	group.Wait()
}

func TestUnknownExtensionIsRefused(t *testing.T) {
	vktest.EachDeviceWith(t, vk.InstanceOptions{}, func(t *testing.T, d *vk.Device) {
		other, err := d.Physical().NewDevice(vk.DeviceOptions{QueueFamily: d.Queue().Family(), Extensions: []string{"VK_EXT_none_such"}})
		assert.Nil(t, other)
		assert.ErrorIs(t, err, vk.ErrExtensionNotPresent)
		assert.EqualError(t, err, "vkCreateDevice: extension not present")
	})
}

func TestPoolsCountTheirChildren(t *testing.T) {
	vktest.EachDevice(t, func(t *testing.T, d *vk.Device) {
		requireLive := func(want int64) {
			t.Helper()
			live, _ := d.Objects()
			require.Equal(t, want, live)
		}
		layout := vktest.Own(d.NewDescriptorSetLayout(1, false))(t)
		sets := vktest.Own(d.NewDescriptorPool(1, 1, 0))(t)
		for range 2 {
			sets.Reset()
			requireLive(2)
			_, err := sets.NewSet(layout)
			require.NoError(t, err)
			requireLive(3)
		}
		sets.Destroy()
		requireLive(1)

		pool := vktest.Own(d.NewCommandPool())(t)
		first, second := vktest.Own(pool.NewCommandBuffer())(t), vktest.Own(pool.NewCommandBuffer())(t)
		require.NoError(t, pool.Reset())
		requireLive(4)
		first.Destroy()
		requireLive(3)
		pool.Destroy()
		second.Destroy()
		requireLive(1)
	})
}

func TestMemoryKeepsItsContentsWhileUnmapped(t *testing.T) {
	vktest.EachDevice(t, func(t *testing.T, d *vk.Device) {
		memoryType, _ := d.Physical().FindMemoryType(^uint32(0), vk.MemoryHostVisible|vk.MemoryHostCoherent)
		memory := vktest.Own(d.NewMemory(5, memoryType))(t)
		data, err := memory.Map()
		require.NoError(t, err)
		copy(data, "vkops")
		memory.Unmap()
		data, err = memory.Map()
		require.NoError(t, err)
		assert.Equal(t, "vkops", string(data))
	})
}

func TestValidationFindsAMissingBarrier(t *testing.T) {
	if !vktest.Validating() {
		t.Skip("needs the validation layer: set VKOPS_VALIDATE=1")
	}
	var heard []vk.Message
	options := vk.InstanceOptions{Validate: true, OnMessage: func(m vk.Message) { heard = append(heard, m) }}
	vktest.EachDeviceWith(t, options, func(t *testing.T, d *vk.Device) {
		s := newScaler(t, d)
		before, _ := vk.Findings()
		heard = nil
		vktest.Record(t, d, func(c *vk.CommandBuffer) {
			c.FillBuffer(s.src.Buffer, 0, vk.WholeSize, 1)
			s.record(c, 0)
		})
		after, recent := vk.Findings()
		require.Equal(t, before+1, after)
		assert.Equal(t, recent[len(recent)-1:], heard)
		assert.Equal(t, "SYNC-HAZARD-READ-AFTER-WRITE", heard[0].ID)
	})
}

// failCall makes every call of one name return result, until the test ends.
func failCall(t *testing.T, name string, result vk.Result) {
	t.Cleanup(fault.Set(func(call string) (int32, bool) { return int32(result), call == name }))
}

func TestEachFailureNamesItsCallAndLeaksNothing(t *testing.T) {
	vktest.EachDevice(t, func(t *testing.T, d *vk.Device) {
		errorOf := func(_ any, err error) error { return err }
		setLayout := vktest.Own(d.NewDescriptorSetLayout(2, true))(t)
		layout := vktest.Own(d.NewPipelineLayout(setLayout, 4))(t)
		module := vktest.NewShaderModule(t, d, scaleShader)
		sets := vktest.Own(d.NewDescriptorPool(1, 2, 1))(t)
		pool := vktest.Own(d.NewCommandPool())(t)
		commands := vktest.Own(pool.NewCommandBuffer())(t)
		buffer := vktest.Own(d.NewBuffer(4, vk.UsageStorage))(t)
		memory := vktest.Own(d.NewMemory(4, 0))(t)
		fence := vktest.Own(d.NewFence(false))(t)
		timestamps := vktest.Own(d.NewTimestamps(1))(t)
		instance := vktest.Own(vk.NewInstance(vk.InstanceOptions{}))(t)
		newInstance := func() error { return errorOf(vk.NewInstance(vk.InstanceOptions{OnMessage: func(vk.Message) {}})) }
		listDevices := func() error { return errorOf(instance.PhysicalDevices()) }
		_, created := d.Objects()

		for call, try := range map[string]func() error{
			"vkEnumerateInstanceExtensionProperties": newInstance,
			"vkCreateInstance":                       newInstance,
			"vkCreateDebugUtilsMessengerEXT":         newInstance,
			"vkEnumeratePhysicalDevices":             listDevices,
			"vkEnumerateDeviceExtensionProperties":   listDevices,

			"vkCreateDevice":              func() error { return errorOf(d.Physical().NewDevice(vk.DeviceOptions{})) },
			"vkCreateBuffer":              func() error { return errorOf(d.NewBuffer(4, vk.UsageStorage)) },
			"vkAllocateMemory":            func() error { return errorOf(d.NewMemory(4, 0)) },
			"vkBindBufferMemory":          func() error { return buffer.Bind(memory, 0) },
			"vkMapMemory":                 func() error { return errorOf(memory.Map()) },
			"vkCreateShaderModule":        func() error { return errorOf(d.NewShaderModule(nil)) },
			"vkCreateDescriptorSetLayout": func() error { return errorOf(d.NewDescriptorSetLayout(1, false)) },
			"vkCreatePipelineLayout":      func() error { return errorOf(d.NewPipelineLayout(setLayout, 0)) },
			"vkCreateComputePipelines":    func() error { return errorOf(d.NewPipeline(module, layout)) },
			"vkCreateDescriptorPool":      func() error { return errorOf(d.NewDescriptorPool(1, 1, 1)) },
			"vkAllocateDescriptorSets":    func() error { return errorOf(sets.NewSet(setLayout)) },
			"vkCreateCommandPool":         func() error { return errorOf(d.NewCommandPool()) },
			"vkResetCommandPool":          pool.Reset,
			"vkAllocateCommandBuffers":    func() error { return errorOf(pool.NewCommandBuffer()) },
			"vkBeginCommandBuffer":        func() error { return commands.Begin(vk.OneTime) },
			"vkEndCommandBuffer":          commands.End,
			"vkResetCommandBuffer":        commands.Reset,
			"vkQueueSubmit":               func() error { return d.Queue().Submit(nil) },
			"vkQueueWaitIdle":             d.Queue().WaitIdle,
			"vkDeviceWaitIdle":            d.WaitIdle,
			"vkCreateFence":               func() error { return errorOf(d.NewFence(false)) },
			"vkGetFenceStatus":            func() error { return errorOf(fence.Status()) },
			"vkWaitForFences":             func() error { return errorOf(fence.Wait(0)) },
			"vkResetFences":               fence.Reset,
			"vkCreateQueryPool":           func() error { return errorOf(d.NewTimestamps(1)) },
			"vkGetQueryPoolResults":       func() error { return errorOf(timestamps.Read(make([]uint64, 1))) },
		} {
			t.Run(call, func(t *testing.T) {
				failCall(t, call, vk.ErrOutOfHostMemory)
				err := try()
				assert.ErrorIs(t, err, vk.ErrOutOfHostMemory)
				assert.ErrorContains(t, err, call+": out of host memory")
			})
		}
		_, createdSince := d.Objects()
		assert.Equal(t, created, createdSince)
	})
}

func TestInjectedHangKeepsAFenceUnsignaled(t *testing.T) {
	const notReady, timeout = 1, 2
	vktest.EachDevice(t, func(t *testing.T, d *vk.Device) {
		fence := vktest.Own(d.NewFence(true))(t)
		restore := fault.Set(func(call string) (int32, bool) {
			if call == "vkWaitForFences" {
				return timeout, true
			}
			return notReady, call == "vkGetFenceStatus"
		})
		requireFence(t, fence, false)
		restore()
		requireFence(t, fence, true)
	})
}
