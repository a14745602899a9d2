package kernel

import "github.com/vkops/vkops/internal/plan"

// lanes is the number of elements that a library function takes at a time.
const lanes = 4

// maxTileElements bounds the code and the registers of a tile with a short axis.
const maxTileElements = 64

// longRow is enough elements that longer tiles waste little at its end.
const longRow = 1 << 9

// A tiling says which elements make a tile, and in which order tiles are numbered.
type tiling struct {
	vector, length int // the axis, and a tile's elements along it
	short, depth   int // likewise, or none and 1

	kept, reduced []digit // of a tile's two numbers, least significant first
	block         int     // the radix of a low digit
}

// A digit is a place in a tile's number. Along the vector axis it counts tiles,
// and elsewhere elements.
type digit struct {
	axis int
	part digitPart
}

type digitPart uint8

const (
	whole digitPart = iota
	low             // the vector axis is two digits, with a transposed operand's axis between them
	high
)

func (k *Kernel) tile() {
	last := len(k.Shape) - 1
	k.tiling = tiling{vector: last, short: none, depth: 1}
	k.length = max(lanes, k.tuning.TileBytes/k.widest(false))
	if k.Reduced.Has(last) && k.Step[last] >= longRow && len(k.Body.Stores) == 0 && !k.oneRow() {
		k.length = max(k.length, floorPow2(k.tuning.FoldBytes/k.sourceBytes()))
	}
	if k.isShort(last) {
		k.vector, k.short, k.depth = last-1, last, k.Shape[last]
	}
	if k.Form == plan.Reduce && !k.Reduced.Has(k.vector) && k.Count(k.Step, true) <= 4*k.depth {
		k.length = max(lanes, k.tuning.TileBytes/k.widest(true)) // the results are much of the traffic
	}
	for k.length > lanes && (k.length*k.depth > maxTileElements || k.length >= 2*k.Step[k.vector] && k.vector > 0 || !k.affords(1)) {
		k.length /= 2
	}
	k.orderDigits()
}

// sourceBytes returns the bytes that the body loads for each element, and at least 1.
func (k *Kernel) sourceBytes() int {
	bytes := 0
	for i, o := range k.Operands {
		if o.Buffer != plan.NoBuffer && !k.finishes(i) {
			bytes += o.Strides[k.vector]
		}
	}
	return max(bytes, k.widest(false))
}

// widest returns the size of the widest element that the body moves, or the whole pass.
func (k *Kernel) widest(withResults bool) int {
	widest := 1
	for i, o := range k.Operands {
		moved := k.Footprint(i) > o.Type.Size() || o.Table > 0
		if moved && (withResults || !k.finishes(i)) {
			widest = max(widest, o.Type.Size())
		}
	}
	return widest
}

// finishes reports whether only the finishing code uses an operand.
func (k *Kernel) finishes(operand int) bool {
	for _, in := range k.Body.Instrs {
		if (in.Verb == plan.Load || in.Verb == plan.Gather) && in.Index == operand {
			return false
		}
	}
	for _, s := range k.Body.Stores {
		if s.Operand == operand {
			return false
		}
	}
	return true
}

// isShort reports whether tiles along the last axis would be mostly edges.
func (k *Kernel) isShort(last int) bool {
	extent := k.Shape[last]
	if last == 0 || extent > k.tuning.ShortAxis || k.Step[last] < extent || k.Count(k.Shape, false) < k.tuning.ShortAxisFrom {
		return false
	}
	awkward := extent%k.length != 0 || k.Reduced.Has(last) && extent <= 2*lanes
	return awkward && k.Step[last-1] >= 2*lanes && extent*k.widest(false) <= 64 && k.weight()*extent <= 2*k.tuning.CodeBudget
}

func (k *Kernel) orderDigits() {
	add := func(axis int, part digitPart) {
		if k.Reduced.Has(axis) {
			k.reduced = append(k.reduced, digit{axis, part})
		} else {
			k.kept = append(k.kept, digit{axis, part})
		}
	}
	across := k.transposedAxis()
	if across == none {
		add(k.vector, whole)
	} else {
		add(k.vector, low)
		add(across, whole)
		add(k.vector, high)
	}
	for axis := k.vector - 1; axis >= 0; axis-- {
		if axis != across {
			add(axis, whole)
		}
	}
}

// transposedAxis returns an axis along which a source lies closer together than
// along the vector axis. Walking it early lets the caches serve that source.
func (k *Kernel) transposedAxis() int {
	block := min(k.tuning.TransposeBytes/(k.length*k.depth*k.widest(false)), 32/k.length)
	block = max(floorPow2(block), 4)
	if k.tuning.TransposeBytes == 0 || k.Step[k.vector] < block*k.length {
		return none
	}
	for i, o := range k.Operands {
		if o.Buffer == plan.NoBuffer || k.finishes(i) || o.Strides[k.vector] < 64 {
			continue
		}
		for axis := range k.vector {
			if stride := o.Strides[axis]; stride > 0 && stride < 32 && k.Reduced.Has(axis) == k.Reduced.Has(k.vector) {
				k.block = block
				return axis
			}
		}
	}
	return none
}

// radix returns how many values a digit takes in a piece with the given extents.
func (k *Kernel) radix(d digit, extents []int) int {
	if d.axis != k.vector {
		return extents[d.axis]
	}
	tiles := ceilDiv(extents[d.axis]+k.skew.mask, k.length)
	switch d.part {
	case low:
		return k.block
	case high:
		return ceilDiv(tiles, k.block)
	default:
		return tiles
	}
}

func (k *Kernel) tiles(digits []digit, extents []int) int {
	tiles := 1
	for _, d := range digits {
		tiles *= k.radix(d, extents)
	}
	return tiles
}

// resultTile returns the length and depth of a tile once its reduced axes are gone.
func (k *Kernel) resultTile() (length, depth int) {
	length, depth = k.length, k.depth
	if k.Reduced.Has(k.vector) {
		length = 1
	}
	if k.short != none && k.Reduced.Has(k.short) {
		depth = 1
	}
	return length, depth
}
