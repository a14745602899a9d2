package vk

import "unsafe"

// Timestamps is a VkQueryPool of timestamps. The queue's family must have TimestampBits.
type Timestamps struct {
	object
	count int
}

// NewTimestamps creates a pool of count timestamps, at least 1.
func (d *Device) NewTimestamps(count int) (*Timestamps, error) {
	info := vkQueryPoolCreateInfo{sType: typeQueryPoolCreateInfo, queryType: queryTimestamp, queryCount: uint32(count)}
	t := &Timestamps{count: count}
	return orNil(t, t.create(d, &d.procs.CreateQueryPool, unsafe.Pointer(&info)))
}

// ResetTimestamps clears the pool, as it must be before each round of writes, the first included.
func (c *CommandBuffer) ResetTimestamps(t *Timestamps) {
	c.device.procs.CmdResetQueryPool.fastCall(c.handle, uintptr(t.handle), 0, uintptr(t.count))
}

// WriteTimestamp stores the time at which earlier commands have passed one stage.
func (c *CommandBuffer) WriteTimestamp(t *Timestamps, index int, stage Stage) {
	c.device.procs.CmdWriteTimestamp.fastCall(c.handle, uintptr(stage), uintptr(t.handle), uintptr(index))
}

// Read fetches the first len(ticks) timestamps, at least 1, and reports whether
// all were written yet. A tick is [Limits].TimestampPeriod nanoseconds.
func (t *Timestamps) Read(ticks []uint64) (ready bool, err error) {
	get := &t.device.procs.GetQueryPoolResults
	return get.ready(get.status(t.device.handle, uintptr(t.handle), 0, uintptr(len(ticks)),
		uintptr(8*len(ticks)), uintptr(unsafe.Pointer(&ticks[0])), 8, queryResult64))
}

// Destroy destroys the pool.
func (t *Timestamps) Destroy() {
	if t != nil {
		t.destroy(&t.device.procs.DestroyQueryPool)
	}
}
