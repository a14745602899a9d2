package gpu

import (
	"context"
	"math"
	"slices"

	"github.com/vkops/vkops/internal/kernel"
	"github.com/vkops/vkops/internal/plan"
)

// A copyJob is a crew.Job that copies between Go memory and mapped memory.
// One core copies at a fraction of what the bus carries.
type copyJob struct{ spans []copySpan }

type copySpan struct{ dst, src []byte }

const copyPartBytes = 128 << 10

func (j *copyJob) add(dst, src []byte) {
	if len(src) < copyPartBytes/4 {
		copy(dst, src) // not worth another core
		return
	}
	for at := 0; at < len(src); at += copyPartBytes {
		j.spans = append(j.spans, copySpan{dst[at:], src[at:min(at+copyPartBytes, len(src))]})
	}
}

func (j *copyJob) parts() int { return len(j.spans) }

// Part implements crew.Job.
func (j *copyJob) Part(_, part int) { copy(j.spans[part].dst, j.spans[part].src) }

func (j *copyJob) reset() {
	clear(j.spans)
	j.spans = j.spans[:0]
}

// A mirror is staging memory that stands for Go memory from the address base on.
type mirror struct {
	host    []byte
	staging extent
	base    int
}

// copy moves the addresses lo ≤ a < hi that are in the Go memory, up to staging or down from it.
func (m *mirror) copy(job *copyJob, lo, hi int, up bool) {
	if lo, hi = max(lo, 0), min(hi, len(m.host)); lo >= hi {
		return
	}
	host, staged := m.host[lo:hi], m.staging.data()[lo-m.base:hi-m.base]
	if up {
		job.add(staged, host)
	} else {
		job.add(host, staged)
	}
}

// copyElements is copy for exactly the elements that an operand has in a piece.
func (m *mirror) copyElements(job *copyJob, o *plan.Operand, piece *plan.Piece, up bool) {
	var extents plan.Vec
	rank, run := copy(extents[:], piece.Extents()), o.Type.Size()
	for merged := true; merged; {
		merged = false
		for axis, extent := range extents[:rank] {
			if stride := o.Strides[axis]; extent > 1 && (stride == run || stride == 0) {
				run, extents[axis], merged = max(run, stride*extent), 1, true
			}
		}
	}
	m.copyRuns(job, o, o.At(piece.Origin()), extents[:rank], run, up)
}

func (m *mirror) copyRuns(job *copyJob, o *plan.Operand, address int, extents []int, run int, up bool) {
	axis := len(extents) - 1
	if axis < 0 {
		m.copy(job, address, address+run, up)
		return
	}
	for i := range extents[axis] {
		m.copyRuns(job, o, address+i*o.Strides[axis], extents[:axis], run, up)
	}
}

// upload copies what a window reads: all of lo ≤ a < hi, unless it reads little of that.
func (m *mirror) upload(job *copyJob, l *launch, w *kernel.Window, piece *plan.Piece, lo, hi int) {
	// Copying a run by itself costs about as much as copying this many more bytes.
	const runCost = 128
	o := &l.Operands[w.Operands[0]]
	runs, run := 1, o.Type.Size()
	for axis, extent := range piece.Extents() {
		if stride := o.Strides[axis]; stride == o.Type.Size() && run == stride {
			run *= extent
		} else if stride != 0 {
			runs *= extent
		}
	}
	if 4*len(w.Operands)*runs*(run+runCost) >= hi-lo {
		m.copy(job, lo, hi, true)
		return
	}
	for _, operand := range w.Operands {
		m.copyElements(job, &l.Operands[operand], piece, true)
	}
}

// A download is a result on its way to Go memory: a kernel's window, a reduction's
// partial sums, or the whole of a transfer's mirror.
type download struct {
	mirror
	ready  serial
	launch *launch
	window *kernel.Window
	piece  plan.Piece
}

// unqueued is the serial of a download whose commands are still to be added.
const unqueued = math.MaxUint64

// collect finishes the downloads, except those after the submission upTo if
// that is not 0.
func (r *run) collect(ctx context.Context, upTo serial) error {
	d := r.device
	for len(r.downloads) > 0 && (upTo == 0 || r.downloads[0].ready <= upTo) {
		first := &r.downloads[0]
		if err := d.queue.wait(ctx, first.ready); err != nil {
			return err
		}
		switch {
		case first.launch == nil:
			first.copy(&r.copies, 0, len(first.host), false)
		case first.window == nil:
			if err := r.finishOnHost(first.launch, first.staging); err != nil {
				return err
			}
		default:
			for _, operand := range first.window.Operands {
				if first.launch.Writes(operand) {
					first.copyElements(&r.copies, &first.launch.Operands[operand], &first.piece, false)
				}
			}
		}
		r.runCopies()
		d.staging.free(first.staging)
		r.downloads = slices.Delete(r.downloads, 0, 1)
	}
	return nil
}

// runCopies does the copies that have been added, with the crew unless another run has it.
func (r *run) runCopies() {
	if d := r.device; r.copies.parts() > 1 && d.copierMu.TryLock() {
		d.copier.Do(&r.copies, r.copies.parts())
		d.copierMu.Unlock()
	} else {
		for part := range r.copies.parts() {
			r.copies.Part(0, part)
		}
	}
	r.copies.reset()
}
