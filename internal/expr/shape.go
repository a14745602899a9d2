package expr

import (
	"fmt"
	"slices"
)

const (
	// MaxRank is the most axes that a tensor may have.
	MaxRank = 8
	// MaxElements is the most elements that a tensor may have. The widths of
	// the exact accumulators rely on it.
	MaxElements = 1 << 48
	// Unknown is the extent of an axis whose length depends on the data.
	Unknown = -1
)

// A Shape is the extent of each axis. Nodes share shapes and never change them.
type Shape []int

// Check reports whether a tensor may have shape s.
func (s Shape) Check() error {
	if len(s) > MaxRank {
		return Errorf(ErrShape, "shape %v has more than %d axes", s, MaxRank)
	}
	count := 1
	for _, extent := range s {
		if extent < 0 {
			return Errorf(ErrShape, "shape %v has a negative extent", s)
		}
		// An empty axis does not excuse the others: a reduction can drop it.
		if extent > MaxElements/count {
			return Errorf(ErrShape, "shape %v has more than 2^48 elements", s)
		}
		count *= max(extent, 1)
	}
	return nil
}

// String copies s, so that formatting an error does not move s to the heap.
func (s Shape) String() string { return fmt.Sprint(slices.Clone([]int(s))) }

// Count returns the number of elements.
func (s Shape) Count() int {
	count := 1
	for _, extent := range s {
		count *= extent
	}
	return count
}

// Known reports whether no extent depends on the data.
func (s Shape) Known() bool { return !slices.Contains(s, Unknown) }

// Strides returns the row-major strides of s, in elements.
func (s Shape) Strides() []int {
	strides := make([]int, len(s))
	stride := 1
	for axis := len(s) - 1; axis >= 0; axis-- {
		strides[axis] = stride
		stride *= s[axis]
	}
	return strides
}

// axis resolves an axis that may count from the end, among rank axes.
func (s Shape) axis(axis, rank int) (int, error) {
	if axis < -rank || axis >= rank {
		return 0, Errorf(ErrShape, "shape %v has no axis %d", s, axis)
	}
	return (axis + rank) % rank, nil
}

// An AxisSet has bit i set for axis i.
type AxisSet uint16

// Has reports whether axis is in a.
func (a AxisSet) Has(axis int) bool { return a>>axis&1 != 0 }

// axisSet returns the set of distinct axes, or every axis if there are none.
func (s Shape) axisSet(axes []int) (AxisSet, error) {
	if len(axes) == 0 {
		return 1<<len(s) - 1, nil
	}
	var set AxisSet
	for _, given := range axes {
		axis, err := s.axis(given, len(s))
		if err != nil {
			return 0, err
		}
		if set.Has(axis) {
			return 0, Errorf(ErrShape, "axis %d is given twice", axis)
		}
		set |= 1 << axis
	}
	return set, nil
}

// without returns s less the axes in set, and how many elements those span.
func (s Shape) without(set AxisSet) (kept Shape, dropped int) {
	dropped = 1
	for axis, extent := range s {
		if set.Has(axis) {
			dropped *= extent
		} else {
			kept = append(kept, extent)
		}
	}
	return kept, dropped
}

// broadcast returns the shape that a and b stretch to, by NumPy's rule.
func broadcast(a, b Shape) (Shape, error) {
	long, short := a, b
	if len(long) < len(short) {
		long, short = short, long
	}
	if len(short) == 0 || slices.Equal(a, b) {
		return long, nil
	}
	both := slices.Clone(long)
	for i, extent := range short {
		switch at := &both[len(long)-len(short)+i]; {
		case *at == 1:
			*at = extent
		case extent != 1 && extent != *at:
			return nil, Errorf(ErrShape, "shapes %v and %v do not broadcast", a, b)
		}
	}
	return both, both.Check()
}

// sameShape returns a and b with one shape. Only a constant is stretched.
func sameShape(a, b *Node) (*Node, *Node) {
	switch {
	case Failed(a, b) != nil || slices.Equal(a.Shape, b.Shape):
		return a, b
	case a.Const:
		return Broadcast(a, b.Shape), b
	case b.Const:
		return a, Broadcast(b, a.Shape)
	}
	failed := failf(ErrShape, "shapes %v and %v must be equal", a.Shape, b.Shape)
	return failed, failed
}
