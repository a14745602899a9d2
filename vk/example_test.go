package vk_test

import (
	"fmt"
	"log"
	"time"

	"github.com/vkops/vkops/vk"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// Fill a buffer on the first device, and read it back.
func Example() {
	instance := must(vk.NewInstance(vk.InstanceOptions{}))
	defer instance.Destroy()
	physical := must(instance.PhysicalDevices())[0]
	family, _ := physical.ComputeFamily()
	device := must(physical.NewDevice(vk.DeviceOptions{QueueFamily: family}))
	defer device.Destroy()

	buffer := must(device.NewBuffer(8, vk.UsageTransferDst))
	defer buffer.Destroy()
	needs := buffer.Requirements()
	memoryType, _ := physical.FindMemoryType(needs.TypeBits, vk.MemoryHostVisible|vk.MemoryHostCoherent)
	memory := must(device.NewMemory(needs.Size, memoryType))
	defer memory.Destroy()
	check(buffer.Bind(memory, 0))

	pool := must(device.NewCommandPool())
	defer pool.Destroy()
	commands := must(pool.NewCommandBuffer())
	check(commands.Begin(vk.OneTime))
	commands.FillBuffer(buffer, 0, vk.WholeSize, 0x04030201)
	commands.Barrier(vk.StageTransfer, vk.AccessTransferWrite, vk.StageHost, vk.AccessHostRead)
	check(commands.End())

	fence := must(device.NewFence(false))
	defer fence.Destroy()
	check(device.Queue().Submit(fence, commands))
	fmt.Printf("%t %d\n", must(fence.Wait(time.Minute)), must(memory.Map())[:8])
	// Output: true [1 2 3 4 1 2 3 4]
}
