package cpu

import (
	"unsafe"

	"github.com/vkops/vkops/internal/op"
	"github.com/vkops/vkops/internal/plan"
	"github.com/vkops/vkops/reference"
)

// A scanner runs scans whose sums have one type.
type scanner interface {
	sumTail(w *worker, part int)
	carryOver(j *job)
	scanPart(w *worker, part int)
}

func (p *pass) scanner() scanner {
	switch p.Folds[0].Type {
	case op.U32:
		return sums[uint32]{}
	case op.U64:
		return sums[uint64]{}
	default:
		return sums[float64]{}
	}
}

// scan first finds the sum that each part starts from, so that the parts need not wait for each other.
func (j *job) scan() {
	j.partials = grow(j.partials, j.parts*int(unsafe.Sizeof(reference.Total[float64]{})))
	if j.share(func(w *worker, part int) { w.scanner().sumTail(w, part) }) {
		j.scanner().carryOver(j)
		j.share(func(w *worker, part int) { w.scanner().scanPart(w, part) })
	}
}

// lastRow returns where the row that the next part continues starts, and where that part does.
func (p *pass) lastRow(part int) (start, end int) {
	_, next := p.blocksOf(part)
	end = next * p.length
	return end - end%p.Row, end
}

type sums[T reference.Summand] struct{}

// carries holds each part's tail, and after carryOver the sum of the row up to the part's end.
func (sums[T]) carries(j *job) []reference.Total[T] {
	return unsafe.Slice((*reference.Total[T])(unsafe.Pointer(&j.partials[0])), j.parts)
}

func (sums[T]) terms(w *worker) []T {
	return unsafe.Slice((*T)(w.value(&w.ofBody, w.Folds[0].Value)), w.count)
}

// sumTail adds up the part's share of the row that the next part continues.
func (s sums[T]) sumTail(w *worker, part int) {
	if part == w.parts-1 {
		return
	}
	var tail reference.Total[T]
	first, end := w.blocksOf(part)
	row, _ := w.lastRow(part)
	for block := max(first, row/w.length); block < end && w.running(); block++ {
		w.seek(block, false)
		tail = tail.Plus(reference.SumOf[T](s.terms(w)[max(row-w.index[0], 0):]))
	}
	s.carries(w.job)[part] = tail
}

func (s sums[T]) carryOver(j *job) {
	carries := s.carries(j)
	for part := 1; part < j.parts-1; part++ {
		row, _ := j.lastRow(part)
		if _, start := j.lastRow(part - 1); row < start {
			carries[part] = carries[part-1].Plus(carries[part].Value())
		}
	}
}

func (s sums[T]) scanPart(w *worker, part int) {
	var total reference.Total[T]
	if part > 0 {
		total = s.carries(w.job)[part-1]
	}
	for block, end := w.blocksOf(part); block < end && w.running(); block++ {
		w.seek(block, false)
		place := w.placeForSums()
		terms, dst := s.terms(w), unsafe.Slice((*T)(place), w.count)
		for column := w.index[0] % w.Row; len(dst) > 0; column = 0 {
			if column == 0 {
				total = reference.Total[T]{}
			}
			n := min(len(dst), w.Row-column)
			total = total.Scan(dst[:n], terms)
			terms, dst = terms[n:], dst[n:]
		}
		w.conclude(bytesAt(place, w.count*w.Folds[0].Type.Size()))
	}
}

// placeForSums returns the destination itself if the sums are stored as they are.
func (w *worker) placeForSums() unsafe.Pointer {
	k := w.Finish.Stores[0].Value
	for renames(&w.Finish.Instrs[k]) {
		k = w.Finish.Instrs[k].Args[0]
	}
	if dst := w.destination(&w.ofFinish); dst != nil && w.Finish.Instrs[k].Verb == plan.Result {
		return dst
	}
	return w.at(w.folds[0].widened)
}
