package sweep

import (
	"math"
	"slices"

	"github.com/vkops/vkops/ops"
)

// A storage is a way in which an operand lies in memory.
type storage int

const (
	dense      storage = iota
	offset             // dense, from an odd element on
	cropped            // a rectangle at an odd place in a wider image
	channel            // one channel of three
	transposed         // with its axes reversed
	lastAxis           // one row, repeated
	allButLast         // one value per row, repeated along it
)

// A layout is a shape with the storage of each operand. The zero storage is dense.
type layout struct {
	name             string
	target           float64 // the share of copy bandwidth to reach
	shape            func(n int) []int
	first, rest, dst storage
	axes             []int // to reduce; none means all
}

// Shares of copy bandwidth that the targets ask for.
const (
	flatTarget       = 0.8
	viewTarget       = 0.6
	transposedTarget = 0.4
)

func flat(n int) []int { return []int{n} }

// rows shapes about n elements as rows of the given shape, whose axes shrink if n is small.
func rows(row ...int) func(int) []int {
	return func(n int) []int {
		shape := append([]int{0}, row...)
		for i := len(shape) - 1; i > 0; i-- {
			shape[i] = min(shape[i], max(n/2, 1))
			n /= shape[i]
		}
		shape[0] = n
		return shape
	}
}

// planes shapes about n elements as k long rows.
func planes(k int) func(int) []int { return func(n int) []int { return []int{k, n / k} } }

func square(n int) []int { return rows(int(math.Sqrt(float64(n))))(n) }

var (
	flatLayout = layout{name: "flat", target: flatTarget, shape: flat}

	// sourceLayouts suit every operation.
	sourceLayouts = []layout{
		flatLayout,
		{name: "odd-offset", target: viewTarget, shape: flat, first: offset, rest: offset},
		{name: "rect", target: viewTarget, shape: rows(1001), first: cropped, rest: cropped},
		{name: "rgb-rect", target: viewTarget, shape: rows(641, 3), first: cropped, rest: cropped},
		{name: "rgb-channel", target: viewTarget, shape: rows(1920), first: channel, rest: channel},
		{name: "transposed", target: transposedTarget, shape: square, first: transposed},
	}
	destinationLayouts = []layout{
		{name: "odd-dest", target: viewTarget, shape: flat, dst: offset},
		{name: "rect-dest", target: viewTarget, shape: rows(1001), dst: cropped},
	}
	broadcastLayouts = []layout{
		{name: "bcast-row", target: viewTarget, shape: rows(1920), first: lastAxis},
		{name: "bcast-column", target: viewTarget, shape: rows(1001), first: allButLast},
		{name: "rgb-gain", target: viewTarget, shape: rows(1920, 3), first: lastAxis},
		{name: "rgb-mask", target: viewTarget, shape: rows(1920, 3), first: allButLast},
	}
	axisLayouts = []layout{
		{name: "first-short", target: viewTarget, shape: planes(4), axes: []int{0}},
		{name: "first-long", target: viewTarget, shape: rows(1001), axes: []int{0}},
		{name: "per-channel", target: viewTarget, shape: rows(3), axes: []int{0}},
		{name: "middle-short", target: viewTarget, shape: rows(4, 1920), axes: []int{1}},
		{name: "middle-long", target: viewTarget, shape: rows(1080, 640), axes: []int{1}},
		{name: "last-3", target: viewTarget, shape: rows(3), axes: []int{1}},
		{name: "last-4", target: viewTarget, shape: rows(4), axes: []int{1}},
		{name: "last-100", target: viewTarget, shape: rows(100), axes: []int{1}},
		{name: "last-1920", target: viewTarget, shape: rows(1920), axes: []int{1}},
		{name: "last-long", target: viewTarget, shape: planes(7), axes: []int{1}},
	}
	// rowLayouts are for operations that work along the last axis.
	rowLayouts = []layout{
		{name: "rows-5", target: viewTarget, shape: rows(5)},
		{name: "rows-64", target: viewTarget, shape: rows(64)},
		{name: "rows-1001", target: viewTarget, shape: rows(1001)},
		{name: "rows-long", target: viewTarget, shape: planes(7)},
	}
)

func elements(shape []int) int {
	n := 1
	for _, extent := range shape {
		n *= extent
	}
	return n
}

// view lays an operand of the given shape over memory, which returns a vector of any length.
// It also returns how many elements a pass over the operand has to move.
func view[T ops.Elem](memory func(n int) ops.Tensor[T], how storage, shape []int) (ops.Tensor[T], int) {
	const left, margin = 5, 37 // columns before a crop, and before plus after it
	stored := func(shape ...int) ops.Tensor[T] { return memory(elements(shape)).Reshape(shape...) }
	n, last, other := elements(shape), len(shape)-1, slices.Clone(shape)
	switch how {
	case offset:
		return memory(n+1).Slice(0, 1, n+1).Reshape(shape...), n
	case cropped:
		other[1] += margin
		return stored(other...).Slice(1, left, left+shape[1]), n
	case channel:
		return stored(append(other, 3)...).Index(last+1, 1), 3 * n // memory is fetched in whole lines
	case transposed:
		slices.Reverse(other)
		return stored(other...).Transpose(), n
	case lastAxis:
		return stored(shape[last]).Broadcast(shape...), shape[last]
	case allButLast:
		other[last] = 1
		return stored(other...).Broadcast(shape...), n / shape[last]
	default:
		return stored(shape...), n
	}
}
