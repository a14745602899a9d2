package gpu

import (
	"context"
)

// stagingBudget bounds the staging memory of uploads in flight, and that of one run's downloads.
const stagingBudget = 64 << 20

// A leased is staging memory that the device uses until some work has finished.
type leased struct {
	extent
	until serial
}

// stage returns staging memory, waiting first if too much is in flight.
func (d *Device) stage(ctx context.Context, size int) (extent, error) {
	for {
		oldest, bytes := d.reapStaging()
		if bytes == 0 || bytes+size <= stagingBudget {
			return d.staging.allocate(ctx, size, 0)
		}
		if err := d.queue.wait(ctx, oldest); err != nil {
			return extent{}, err
		}
	}
}

// retireStaging frees e once the work queued so far has finished.
func (d *Device) retireStaging(e extent) {
	d.stagingMu.Lock()
	defer d.stagingMu.Unlock()
	d.inFlight = append(d.inFlight, leased{e, d.queue.last()})
}

// reapStaging frees the staging memory of finished work, and describes the rest.
func (d *Device) reapStaging() (oldest serial, bytes int) {
	d.stagingMu.Lock()
	defer d.stagingMu.Unlock()
	if len(d.inFlight) > 0 {
		d.queue.poll()
	}
	left := d.inFlight[:0]
	for _, l := range d.inFlight {
		if d.queue.finished(l.until) {
			d.staging.free(l.extent)
		} else {
			left, bytes = append(left, l), bytes+l.size
		}
	}
	if d.inFlight = left; len(left) > 0 {
		oldest = left[0].until
	}
	return oldest, bytes
}
