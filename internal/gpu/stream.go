package gpu

import (
	"slices"
	"unsafe"

	"github.com/vkops/vkops/vk"
)

// A stream is a list of commands, not yet recorded. A stream that equals the
// last one recorded in some command buffer is submitted without recording.
type stream struct {
	commands   []command
	ranges     []vk.BufferRange
	words      []uint32
	hostWrites bool // the host may read what it writes
}

type command struct {
	pipeline      *pipeline // or nil: a full barrier with no range, a fill with one, or a copy to the first from the second
	groups        [3]int
	ranges, words int  // how many of the stream's it takes
	barrier       bool // it must wait for the commands before it
}

func (s *stream) reset() {
	clear(s.commands) // so that it keeps no pipeline from the collector
	*s = stream{commands: s.commands[:0], ranges: s.ranges[:0], words: s.words[:0]}
}

func (s *stream) equal(t *stream) bool {
	return s.hostWrites == t.hostWrites &&
		slices.Equal(s.commands, t.commands) && slices.Equal(s.words, t.words) && slices.Equal(s.ranges, t.ranges)
}

// A use is a range that a command reads, or also writes.
type use struct {
	extent
	writes bool
}

// hazards are the uses since the last barrier.
type hazards []use

// maxHazards bounds the time to search them.
const maxHazards = 64

// add notes a command's uses, and reports whether it needs a barrier first.
func (h *hazards) add(uses []use) (barrier bool) {
	barrier = len(*h) > maxHazards
	for _, u := range uses {
		barrier = barrier || slices.ContainsFunc(*h, func(earlier use) bool {
			meet := u.block == earlier.block && u.offset < earlier.offset+earlier.size && earlier.offset < u.offset+u.size
			return meet && (u.writes || earlier.writes)
		})
	}
	if barrier {
		*h = (*h)[:0]
	}
	*h = append(*h, uses...)
	return barrier
}

// A batch is a command buffer, and what it was last recorded from.
type batch struct {
	buffer   *vk.CommandBuffer
	fence    *vk.Fence
	stream   stream
	sets     []descriptorSet
	serial   serial // of its last submission
	watchers int    // who wait on its fence, which must not be reset meanwhile
}

// record fills b's command buffer from s.
func (b *batch) record(s *stream) error {
	const (
		stages = vk.StageCompute | vk.StageTransfer
		writes = vk.AccessShaderWrite | vk.AccessTransferWrite
	)
	b.stream.reset()
	for _, set := range b.sets {
		set.release()
	}
	b.sets = b.sets[:0]
	if err := b.buffer.Reset(); err != nil {
		return err
	}
	if err := b.buffer.Begin(vk.Reusable); err != nil {
		return err
	}
	var bound *pipeline
	ranges, words := s.ranges, s.words
	for _, c := range s.commands {
		if c.barrier {
			b.buffer.Barrier(stages, writes, stages, writes|vk.AccessShaderRead|vk.AccessTransferRead)
		}
		switch dst := ranges; {
		case c.pipeline != nil:
			if c.pipeline != bound {
				b.buffer.BindPipeline(c.pipeline.vk)
				bound = c.pipeline
			}
			if err := b.dispatch(c, ranges[:c.ranges], words[:c.words]); err != nil {
				return err
			}
		case c.ranges == 0:
			b.buffer.Barrier(vk.StageAll, vk.AccessMemoryWrite, vk.StageAll|vk.StageHost, vk.AccessMemoryRead|vk.AccessMemoryWrite|vk.AccessHostRead)
		case c.ranges == 1:
			b.buffer.FillBuffer(dst[0].Buffer, dst[0].Offset, dst[0].Size, 0)
		default:
			b.buffer.CopyBuffer(dst[0].Buffer, dst[0].Offset, ranges[1].Buffer, ranges[1].Offset, dst[0].Size)
		}
		ranges, words = ranges[c.ranges:], words[c.words:]
	}
	if s.hostWrites {
		b.buffer.Barrier(stages, writes, vk.StageHost, vk.AccessHostRead|vk.AccessHostWrite)
	}
	return b.buffer.End()
}

func (b *batch) dispatch(c command, ranges []vk.BufferRange, words []uint32) error {
	layout := c.pipeline.layout
	set, err := layout.takeSet()
	if err != nil {
		return err
	}
	b.sets = append(b.sets, set)
	set.Update(ranges...)
	b.buffer.BindDescriptorSet(layout.pipeline, set.DescriptorSet)
	b.buffer.PushConstants(layout.pipeline, unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), 4*len(words)))
	b.buffer.Dispatch(c.groups[0], c.groups[1], c.groups[2])
	return nil
}
