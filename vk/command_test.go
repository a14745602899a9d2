package vk_test

import (
	_ "embed"
	"encoding/binary"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkops/vkops/internal/vktest"
	"github.com/vkops/vkops/vk"
)

//go:embed testdata/scale.spv
var scaleShader []byte

// scaler runs one workgroup of 4 that computes dst = 3*src + pushed + uniform[0].
type scaler struct {
	src, dst, uniform vktest.Buffer
	layout            *vk.PipelineLayout
	pipeline          *vk.Pipeline
	set               *vk.DescriptorSet
}

func newScaler(t *testing.T, d *vk.Device) *scaler {
	s := &scaler{src: vktest.NewBuffer(t, d, 4), dst: vktest.NewBuffer(t, d, 4), uniform: vktest.NewBuffer(t, d, 4)}
	copy(s.src.Words, []uint32{1, 2, 3, 4})
	clear(s.uniform.Words)
	setLayout := vktest.Own(d.NewDescriptorSetLayout(2, true))(t)
	s.layout = vktest.Own(d.NewPipelineLayout(setLayout, 4))(t)
	s.pipeline = vktest.Own(d.NewPipeline(vktest.NewShaderModule(t, d, scaleShader), s.layout, 4, 3))(t)
	var err error
	s.set, err = vktest.Own(d.NewDescriptorPool(1, 2, 1))(t).NewSet(setLayout)
	require.NoError(t, err)
	s.set.Update(s.src.All(), s.dst.All(), s.uniform.All())
	return s
}

func (s *scaler) record(c *vk.CommandBuffer, pushed uint32) {
	var push [4]byte
	binary.LittleEndian.PutUint32(push[:], pushed)
	c.BindPipeline(s.pipeline)
	c.BindDescriptorSet(s.layout, s.set)
	c.PushConstants(s.layout, push[:])
	c.Dispatch(1, 1, 1)
}

func TestDispatchSeesEveryKindOfInput(t *testing.T) {
	vktest.EachDevice(t, func(t *testing.T, d *vk.Device) {
		s := newScaler(t, d)
		s.uniform.Words[0] = 1000
		commands := vktest.Record(t, d, func(c *vk.CommandBuffer) { s.record(c, 100) })
		vktest.Run(t, d, commands)
		assert.Equal(t, []uint32{1103, 1106, 1109, 1112}, s.dst.Words)

		s.uniform.Words[0] = 2000
		vktest.Run(t, d, commands)
		assert.Equal(t, []uint32{2103, 2106, 2109, 2112}, s.dst.Words, "replayed")
	})
}

func TestDescriptorRangeStartsAtItsOffset(t *testing.T) {
	vktest.EachDevice(t, func(t *testing.T, d *vk.Device) {
		s := newScaler(t, d)
		offset := max(d.Physical().Limits.StorageOffsetAlignment, 4)
		large := vktest.NewBuffer(t, d, offset/4+4)
		copy(large.Words[offset/4:], []uint32{10, 20, 30, 40})
		s.set.Update(vk.BufferRange{Buffer: large.Buffer, Offset: offset, Size: 16})
		vktest.Run(t, d, vktest.Record(t, d, func(c *vk.CommandBuffer) { s.record(c, 0) }))
		assert.Equal(t, []uint32{30, 60, 90, 120}, s.dst.Words)
	})
}

func TestFillAndCopyTouchOnlyTheirRanges(t *testing.T) {
	vktest.EachDevice(t, func(t *testing.T, d *vk.Device) {
		a, b := vktest.NewBuffer(t, d, 5), vktest.NewBuffer(t, d, 5)
		copy(a.Words, []uint32{1, 2, 3, 4, 5})
		clear(b.Words)
		fill := vktest.Record(t, d, func(c *vk.CommandBuffer) { c.FillBuffer(a.Buffer, 8, 8, 9) })
		transfer := vktest.Record(t, d, func(c *vk.CommandBuffer) {
			c.Barrier(vk.StageTransfer, vk.AccessTransferWrite, vk.StageTransfer, vk.AccessTransferRead)
			c.CopyBuffer(b.Buffer, 8, a.Buffer, 4, 8)
		})
		vktest.Run(t, d, fill, transfer)
		assert.Equal(t, []uint32{1, 2, 9, 9, 5}, a.Words)
		assert.Equal(t, []uint32{0, 0, 2, 9, 0}, b.Words)
	})
}

func TestTimestampsAdvance(t *testing.T) {
	vktest.EachDevice(t, func(t *testing.T, d *vk.Device) {
		if d.Physical().QueueFamilies[d.Queue().Family()].TimestampBits == 0 {
			t.Skip("the queue has no timestamps")
		}
		buffer := vktest.NewBuffer(t, d, 1<<20)
		timestamps := vktest.Own(d.NewTimestamps(2))(t)
		vktest.Run(t, d, vktest.Record(t, d, func(c *vk.CommandBuffer) { c.ResetTimestamps(timestamps) }))
		ticks := make([]uint64, 2)
		ready, err := timestamps.Read(ticks)
		require.NoError(t, err)
		assert.False(t, ready, "nothing is written yet")

		vktest.Run(t, d, vktest.Record(t, d, func(c *vk.CommandBuffer) {
			c.WriteTimestamp(timestamps, 0, vk.StageTop)
			c.FillBuffer(buffer.Buffer, 0, vk.WholeSize, 1)
			c.WriteTimestamp(timestamps, 1, vk.StageBottom)
		}))
		ready, err = timestamps.Read(ticks)
		require.NoError(t, err)
		assert.True(t, ready)
		assert.Greater(t, ticks[1], ticks[0])
	})
}

func requireFence(t *testing.T, fence *vk.Fence, want bool) {
	t.Helper()
	signaled, err := fence.Status()
	require.NoError(t, err)
	require.Equal(t, want, signaled, "Status")
	for _, timeout := range []time.Duration{-1, 0, time.Millisecond} {
		signaled, err = fence.Wait(timeout)
		require.NoError(t, err)
		require.Equal(t, want, signaled, "Wait(%v)", timeout)
	}
}

func TestFenceFollowsResetAndSubmit(t *testing.T) {
	vktest.EachDevice(t, func(t *testing.T, d *vk.Device) {
		fence := vktest.Own(d.NewFence(true))(t)
		requireFence(t, fence, true)
		require.NoError(t, fence.Reset())
		requireFence(t, fence, false)
		require.NoError(t, d.Queue().Submit(fence))
		require.NoError(t, d.Queue().WaitIdle())
		requireFence(t, fence, true)
	})
}

// round makes each call that a program repeats for every job. It avoids
// testify, which allocates.
func (s *scaler) round(d *vk.Device, c *vk.CommandBuffer, fence *vk.Fence, pushed uint32) error {
	s.set.Update(s.src.All(), s.dst.All(), s.uniform.All())
	if err := c.Reset(); err != nil {
		return err
	}
	if err := c.Begin(vk.OneTime); err != nil {
		return err
	}
	c.FillBuffer(s.uniform.Buffer, 0, 4, 10)
	c.CopyBuffer(s.uniform.Buffer, 4, s.src.Buffer, 0, 4)
	c.Barrier(vk.StageTransfer, vk.AccessTransferWrite, vk.StageCompute, vk.AccessUniformRead)
	s.record(c, pushed)
	c.Barrier(vk.StageCompute, vk.AccessShaderWrite, vk.StageHost, vk.AccessHostRead)
	if err := c.End(); err != nil {
		return err
	}
	if err := d.Queue().Submit(fence, c); err != nil {
		return err
	}
	if _, err := fence.Status(); err != nil {
		return err
	}
	if _, err := fence.Wait(time.Hour); err != nil {
		return err
	}
	return fence.Reset()
}

func newRound(t *testing.T, d *vk.Device) (s *scaler, round func(pushed uint32) error) {
	s = newScaler(t, d)
	commands := vktest.Own(vktest.Own(d.NewCommandPool())(t).NewCommandBuffer())(t)
	fence := vktest.Own(d.NewFence(false))(t)
	return s, func(pushed uint32) error { return s.round(d, commands, fence, pushed) }
}

func TestHotCallsDoNotAllocate(t *testing.T) {
	if raceDetector {
		t.Skip("under the race detector sync.Pool drops items at random")
	}
	vktest.EachDevice(t, func(t *testing.T, d *vk.Device) {
		s, round := newRound(t, d)
		allocations := testing.AllocsPerRun(100, func() {
			if err := round(100); err != nil {
				t.Fatal(err)
			}
		})
		assert.Zero(t, allocations)
		assert.Equal(t, []uint32{113, 116, 119, 122}, s.dst.Words)
	})
}

// atDepth calls f below depth frames of about 64 bytes.
//
//go:noinline
func atDepth(depth int, f func()) byte {
	var padding [32]byte
	if depth == 0 {
		f()
		return 0
	}
	padding[depth%32] = atDepth(depth-1, f)
	return padding[0]
}

// A new goroutine's stack is small, so at some of these depths it grows, and
// moves, between the taking of an address and the driver's use of it.
func TestCallsSurviveStackGrowth(t *testing.T) {
	vktest.EachDevice(t, func(t *testing.T, d *vk.Device) {
		s, round := newRound(t, d)
		want := s.src.Requirements()
		for depth := range 300 {
			var group sync.WaitGroup
			group.Go(func() {
				atDepth(depth, func() { assert.NoError(t, round(uint32(depth))) })
			})
			group.Go(func() {
				var got vk.Requirements
				atDepth(depth, func() { got = s.src.Requirements() })
				assert.Equal(t, want, got)
			})
			group.Wait()
			require.Equal(t, uint32(13+depth), s.dst.Words[0])
		}
	})
}

func TestConcurrentWaitsAndCreation(t *testing.T) {
	vktest.EachDevice(t, func(t *testing.T, d *vk.Device) {
		shared := vktest.Own(d.NewFence(true))(t)
		var group sync.WaitGroup
		for range 8 {
			group.Go(func() {
				for range 50 {
					signaled, err := shared.Wait(time.Second)
					assert.NoError(t, err)
					assert.True(t, signaled)
					buffer, err := d.NewBuffer(64, vk.UsageStorage)
					assert.NoError(t, err)
					buffer.Destroy()
				}
				runtime.GC()
			})
		}
		group.Wait()
		live, created := d.Objects()
		assert.Equal(t, [2]int64{1, 401}, [2]int64{live, created})
	})
}
