package plan

import "math/bits"

// Bounds limit the size of one piece of a pass.
type Bounds struct {
	Span     func(operand int) int // the widest range of addresses an operand may cover
	Elements int
	Terms    int // elements along the reduced axes together
}

// Split returns the extents of the boxes that cut p into pieces within bounds.
// An axis that is cut gets a power of two, which keeps aligned operands aligned.
func (p *Pass) Split(bounds Bounds) []int {
	step := append([]int(nil), p.Shape...)
	halve := func(axis int) { step[axis] = 1 << (bits.Len(uint(step[axis]-1)) - 1) }

	for k := range p.Operands {
		o := &p.Operands[k]
		for o.Table == 0 {
			lo, hi := o.Span(step)
			widest, most := -1, 0
			for axis, extent := range step {
				if reach := (extent - 1) * max(o.Strides[axis], -o.Strides[axis]); reach > most {
					widest, most = axis, reach
				}
			}
			if hi-lo <= bounds.Span(k) || widest < 0 {
				break
			}
			halve(widest)
		}
	}
	// Cutting outer axes first keeps each piece's rows long.
	for axis := range step {
		for p.Reduced.Has(axis) && step[axis] > 1 && p.Count(step, true) > bounds.Terms {
			halve(axis)
		}
	}
	for axis := range step {
		for step[axis] > 1 && p.Count(step, false) > bounds.Elements {
			halve(axis)
		}
	}
	return step
}

// Count returns the elements of a box, or only those along its reduced axes.
func (p *Pass) Count(extents []int, reducedOnly bool) int {
	count := 1
	for axis, extent := range extents {
		if !reducedOnly || p.Reduced.Has(axis) {
			count *= extent
		}
	}
	return count
}

// A Piece is a box of a pass's indexes.
type Piece struct {
	origin, extents Vec
	shape, step     []int
}

// Start makes c the first of the pieces that step cuts shape into.
func (c *Piece) Start(shape, step []int) {
	*c = Piece{shape: shape, step: step}
	copy(c.extents[:], step)
}

// Next moves to the next piece in row-major order, and reports whether there is one.
func (c *Piece) Next() bool {
	for axis := len(c.shape) - 1; axis >= 0; axis-- {
		c.origin[axis] += c.step[axis]
		if left := c.shape[axis] - c.origin[axis]; left > 0 {
			c.extents[axis] = min(c.step[axis], left)
			return true
		}
		c.origin[axis], c.extents[axis] = 0, c.step[axis]
	}
	return false
}

// Origin returns the first index of c.
func (c *Piece) Origin() []int { return c.origin[:len(c.shape)] }

// Extents returns the shape of c.
func (c *Piece) Extents() []int { return c.extents[:len(c.shape)] }

// Span returns the addresses lo ≤ a < hi that o touches within c.
func (c *Piece) Span(o *Operand) (lo, hi int) {
	lo, hi = o.Span(c.Extents())
	shift := o.At(c.Origin()) - o.Offset
	return lo + shift, hi + shift
}
