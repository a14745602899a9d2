package kernel

import (
	"math/bits"

	"github.com/vkops/vkops/internal/expr"
	"github.com/vkops/vkops/internal/plan"
)

// dynamic marks a stride that is an argument, not part of the kernel.
const dynamic = -1

// An access is what a kernel knows of an operand when it is linked. Elements
// whose distance from one another is known form a span, and share loads and stores.
type access struct {
	window int
	// The operand's tiles start delta bytes after the address computed for the operand source.
	source, delta int
	axes          expr.AxisSet // along which it moves
	along, across int          // its strides on the vector axis and the short one
	align         int          // of the address of each span
	packed        bool         // it is stored in whole words
	exchanged     bool         // its spans are dealt out among the workgroup to be stored
	perPart       bool         // it moves with a reduction's part too
}

// A skew moves the tiles of each row back, so that they are aligned in one destination.
type skew struct {
	operand              int
	shift, inverse, mask int // for index_skew; mask is 0 if there is no skew
}

// tileOf returns the length and depth of an operand's tiles.
func (k *Kernel) tileOf(operand int) (length, depth int) {
	if k.Form == plan.Reduce && k.finishes(operand) {
		return k.resultTile()
	}
	return k.length, k.depth
}

func (k *Kernel) findAccesses() {
	for i := range k.Operands {
		k.findStrides(i)
	}
	k.findSkew()
	for i, o := range k.Operands {
		a := &k.accesses[i]
		if o.Buffer == plan.NoBuffer {
			continue
		}
		if k.Form == plan.Compact && k.Writes(i) {
			k.findCompacted(a, o.Type.Size())
			continue
		}
		// Two classes of alignment keep the number of kernels small.
		a.align = min(elementAlign(&o), k.alignment(i))
		if k.alignment(i) >= k.naturalAlign(i) {
			a.align = k.naturalAlign(i)
		}
		a.packed = k.Writes(i) && k.packable(i) && a.align >= 4 && (k.tuning.WideLoads || o.Type.Size() < 4)
	}
	k.pairNeighbours()
}

func elementAlign(o *plan.Operand) int { return min(lowestBit(o.Type.Size()), WindowPad) }

func (k *Kernel) findStrides(operand int) {
	o, a := &k.Operands[operand], &k.accesses[operand]
	a.source, a.perPart = operand, o.Buffer != plan.NoBuffer && o.Buffer == k.Partials
	for axis := range k.Shape {
		if o.Strides[axis] != 0 {
			a.axes |= 1 << axis
		}
	}
	known := func(stride, most int) int {
		if stride == 0 || o.Buffer != plan.NoBuffer && stride <= most*o.Type.Size() {
			return stride
		}
		return dynamic
	}
	a.along = known(o.Strides[k.vector], max(4, k.depth))
	if k.short != none {
		a.across = known(o.Strides[k.short], 1)
	}
	if k.Writes(operand) && k.packable(operand) {
		// One channel of several starts within an aligned span.
		a.delta = o.Offset % min(lowestBit(a.along), WindowPad)
		if a.delta+k.itemBytes(operand) > a.along {
			a.delta = 0
		}
	}
}

// itemBytes returns the bytes that a span has for one index along the vector axis.
func (k *Kernel) itemBytes(operand int) int {
	_, depth := k.tileOf(operand)
	return (depth-1)*max(k.accesses[operand].across, 0) + k.Operands[operand].Type.Size()
}

// packable reports whether an invocation can own the whole of a destination's span.
func (k *Kernel) packable(operand int) bool {
	o, a, item := &k.Operands[operand], &k.accesses[operand], k.itemBytes(operand)
	if a.along < item {
		return false
	}
	// Gaps are rewritten as they were, so no other element may lie in them.
	for axis, stride := range o.Strides[:len(k.Shape)] {
		if stride != 0 && stride < a.along && (axis != k.short || a.across == dynamic) {
			return false
		}
	}
	return a.along == item || o.Type.Size() < 4
}

// naturalAlign returns the alignment of a span in a dense tensor.
func (k *Kernel) naturalAlign(operand int) int {
	length, depth := k.tileOf(operand)
	bytes := k.Operands[operand].Type.Size()
	if a := k.accesses[operand]; a.along > 0 {
		bytes = length * a.along
	} else if a.across > 0 {
		bytes = depth * a.across
	}
	return min(lowestBit(bytes), WindowPad)
}

// terms returns the numbers whose multiples add up to the address of a span,
// apart from the steps along the vector axis.
func (k *Kernel) terms(operand int) (terms [plan.MaxAxes + 2]int) {
	o, a := &k.Operands[operand], &k.accesses[operand]
	for axis := range k.Shape {
		if axis != k.vector && (axis != k.short || a.across == dynamic) {
			terms[axis] = o.Strides[axis]
		}
	}
	if k.Step[k.vector] < k.Shape[k.vector] {
		terms[k.vector] = k.Step[k.vector] * o.Strides[k.vector]
	}
	terms[plan.MaxAxes] = o.Offset - a.delta
	if a.perPart {
		terms[plan.MaxAxes+1] = k.partStride
	}
	return terms
}

// alignment returns a power of two that divides the address of each of an operand's spans.
func (k *Kernel) alignment(operand int) int {
	a, stride := &k.accesses[operand], k.Operands[operand].Strides[k.vector]
	terms, all := k.terms(operand), WindowPad|stride*k.length
	if k.skew.mask != 0 && a.along > 0 && a.along == k.accesses[k.skew.operand].along {
		// It is aligned as far as it keeps in step with the skewed destination.
		all |= k.naturalAlign(k.skew.operand)
		for i, term := range k.terms(k.skew.operand) {
			terms[i] -= term
		}
	} else if k.skew.mask != 0 || a.along == dynamic {
		all |= stride
	}
	for _, term := range terms {
		all |= term
	}
	return lowestBit(all)
}

func (k *Kernel) findSkew() {
	k.skew = skew{}
	stores := k.Body.Stores
	if k.Form == plan.Reduce && !k.Reduced.Has(k.vector) {
		stores = k.Finish.Stores // a lane must keep to one result, whatever the reduced index
	}
	if len(stores) == 0 || !k.packable(stores[0].Operand) {
		return
	}
	operand := stores[0].Operand
	along, want, have := k.accesses[operand].along, k.naturalAlign(operand), k.alignment(operand)
	even := lowestBit(along)
	if have >= want || have < even || k.finishes(operand) && have >= 4 {
		return
	}
	mask, inverse := want/even-1, 1
	for inverse*along/even&mask != 1 {
		inverse += 2
	}
	k.skew = skew{operand: operand, shift: bits.TrailingZeros(uint(even)), inverse: inverse, mask: mask}
}

// findCompacted describes a compaction's result, whose lanes are set by compact_emit.
func (k *Kernel) findCompacted(a *access, size int) {
	a.along, a.align = size*k.groupSize, size
	if k.packs() {
		a.along = size
	}
	if size < 4 {
		a.align, a.packed = lanes*size, true
	}
}

// maxExchanged is the most blocks in a span that is exchanged.
const maxExchanged = 10

// findExchanges marks the dense spans of several blocks that are stored where
// every invocation takes part.
func (k *Kernel) findExchanges(t Target) {
	stores := k.Finish.Stores
	if k.Form == plan.Map {
		stores = k.Body.Stores
	} else if k.Form == plan.Reduce && k.Count(k.Shape, true) > 64 {
		return // its stores are few, and shared memory would cost it resident workgroups
	}
	for _, s := range stores {
		a := &k.accesses[s.Operand]
		length, _ := k.tileOf(s.Operand)
		blocks := length * a.along / WindowPad
		dense := a.packed && a.align == WindowPad && a.along == k.itemBytes(s.Operand)
		fits := 4*k.scratchWords+k.groupSize*(WindowPad*blocks+32) <= t.SharedBytes
		if a.exchanged = k.tuning.Exchange && dense && fits && blocks > 1 && blocks <= maxExchanged; a.exchanged {
			k.exchangeBlocks = max(k.exchangeBlocks, blocks)
		}
	}
}

// pairNeighbours has a source that is another, shifted by one element, share its loads.
func (k *Kernel) pairNeighbours() {
	for i := range k.Operands {
		for j := range k.Operands {
			a, b := &k.accesses[i], &k.accesses[j]
			if a.window == none || a.window != b.window || k.Writes(i) || k.Writes(j) || b.source != j || a.along <= 0 {
				continue
			}
			delta := k.Operands[i].Offset - k.Operands[j].Offset
			better := b.align > a.align || b.align == a.align && j < i
			if better && a.source == i && !k.followed(i) && (delta == a.along || delta == -a.along) {
				a.source, a.delta, a.align = j, delta, b.align
			}
		}
	}
}

func (k *Kernel) followed(operand int) bool {
	for i, a := range k.accesses {
		if i != operand && a.source == operand {
			return true
		}
	}
	return false
}
