package tensorfile

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/vkops/vkops/ops"
)

// defaultTileBytes is enough to hide the cost of a call to a GPU.
const defaultTileBytes = 16 << 20

// A Comparer compares arrays tile by tile, reading the next while the device
// works on the last. It holds four tiles in memory, which it reuses from call
// to call, so it is not safe for concurrent use. The zero Comparer is ready.
type Comparer struct {
	Device    *ops.Device // nil means ops.Default()
	Tolerance ops.Tolerance
	TileBytes int                // 0 means 16 MiB
	Progress  func(elements int) // if not nil, called as elements are done

	buffers [2][2][]byte // by turn, then by side
}

// A ReadError is a failure to read one of the two arrays being compared.
type ReadError struct {
	Array *Array
	Err   error
}

func (e *ReadError) Error() string { return e.Err.Error() }
func (e *ReadError) Unwrap() error { return e.Err }

func readError(a *Array, err error) error {
	if err == nil {
		return nil
	}
	return &ReadError{a, err}
}

// Compare is [ops.Compare] for arrays in files. Their types, byte orders and
// storage orders may differ; their shapes may not ([ops.ErrShape]).
// Times are compared in the finer of their units, and [NaT] counts as NaN.
func (c *Comparer) Compare(ctx context.Context, got, want *Array) (ops.Report, error) {
	if err := cmp.Or(readError(got, got.Err), readError(want, want.Err)); err != nil {
		return ops.Report{}, err
	}
	if !slices.Equal(got.Shape, want.Shape) {
		return ops.Report{}, fmt.Errorf("%w: %v and %v", ops.ErrShape, got.Shape, want.Shape)
	}
	times, err := newTimeScale(got, want)
	if err != nil || got.Len() == 0 {
		return ops.Report{}, err
	}

	// Axes of extent 1 affect neither storage order, and row-major arrays are flat.
	shape := slices.DeleteFunc(slices.Clone(got.Shape), func(extent int) bool { return extent == 1 })
	if len(shape) < 2 || !got.fortran && !want.fortran {
		shape = []int{got.Len()}
	}

	compareBlocks := func(ctx context.Context, blocks [2]block) (ops.Report, error) {
		if times != nil {
			return times.compare(ctx, c, blocks)
		}
		return c.compareNumbers(ctx, got.Type, want.Type, blocks)
	}

	var total ops.Report
	group, ctx := errgroup.WithContext(ctx)
	pairs := make(chan tilePair) // unbuffered, so that two sets of buffers are enough
	group.Go(func() error {
		defer close(pairs)
		return c.readTiles(ctx, [2]*Array{got, want}, shape, pairs)
	})
	group.Go(func() error {
		for p := range pairs {
			r, err := compareBlocks(ctx, p.blocks)
			if err != nil {
				return err
			}
			for axis := range r.Worst {
				r.Worst[axis] += p.origin[axis]
			}
			total = merge(total, r)
			if c.Progress != nil {
				c.Progress(r.Elements)
			}
		}
		return nil
	})
	if err := group.Wait(); err != nil {
		return ops.Report{}, err
	}
	if total.Worst != nil {
		total.Worst = reindex(total.Worst, shape, got.Shape)
	}
	return total, nil
}

func (c *Comparer) compareNumbers(ctx context.Context, gotType, wantType Type, blocks [2]block) (ops.Report, error) {
	got, want := blocks[0], blocks[1]
	// Files that are expected to match mostly hold the same bytes, where only NaNs can fail.
	if gotType == wantType && got.fortran == want.fortran && bytes.Equal(got.data, want.data) {
		n := product(got.shape)
		nans, err := types[gotType].view(block{data: got.data, shape: []int{n}}).countNaNs(ctx, c.device())
		if err != nil || nans == 0 || c.Tolerance.EqualNaN {
			return ops.Report{Elements: n, NaNs: nans}, err
		}
	}
	return types[gotType].view(got).compare(ctx, c, types[wantType].view(want))
}

func (c *Comparer) device() *ops.Device {
	if c.Device == nil {
		return ops.Default()
	}
	return c.Device
}

type tilePair struct {
	origin []int
	blocks [2]block
}

func (c *Comparer) readTiles(ctx context.Context, arrays [2]*Array, shape []int, pairs chan<- tilePair) error {
	orders := [][]int{fastestFirst(len(shape), arrays[0].fortran)}
	if len(shape) > 1 && arrays[0].fortran != arrays[1].fortran {
		orders = append(orders, fastestFirst(len(shape), arrays[1].fortran))
	}
	limit := cmp.Or(c.TileBytes, defaultTileBytes) / max(arrays[0].Type.size(), arrays[1].Type.size())
	extent := tileExtent(shape, limit, orders...)
	inOrder := len(orders) == 1 || slices.Equal(extent, shape)

	var readers [2]*tileReader
	for side, a := range arrays {
		r, err := newTileReader(ctx, a, shape, inOrder)
		if err != nil {
			return readError(a, err)
		}
		defer func() { _ = r.stream.Close() }()
		readers[side] = r
	}
	turn := 0
	for t := range tiles(shape, extent, orders[0]) {
		p := tilePair{origin: t.origin}
		var sides errgroup.Group
		for side, r := range readers {
			buffer := &c.buffers[turn][side]
			if need := product(extent) * r.array.Type.size(); len(*buffer) < need {
				*buffer = alignedBytes(need)
			}
			sides.Go(func() (err error) {
				p.blocks[side], err = r.read(*buffer, t)
				return readError(r.array, err)
			})
		}
		if err := sides.Wait(); err != nil {
			return err
		}
		select {
		case pairs <- p:
			turn = 1 - turn
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return cmp.Or(readError(arrays[0], readers[0].finish()), readError(arrays[1], readers[1].finish()))
}

// merge returns the report on the elements of both a and b.
func merge(a, b ops.Report) ops.Report {
	if worse(b, a) {
		a.Worst = b.Worst
	}
	a.Elements += b.Elements
	a.Mismatches += b.Mismatches
	a.NaNs += b.NaNs
	a.MaxAbs = max(a.MaxAbs, b.MaxAbs)
	a.MaxRel = max(a.MaxRel, b.MaxRel)
	a.L1 += b.L1
	a.L2 = math.Hypot(a.L2, b.L2)
	if math.IsNaN(a.L1) { // Hypot lets an infinity hide a NaN
		a.L2 = a.L1
	}
	return a
}

// worse reports whether a has the larger error, or an equal one earlier.
func worse(a, b ops.Report) bool {
	if a.Worst == nil || b.Worst == nil {
		return a.Worst != nil
	}
	// Negated, the errors sort with NaN first and then the largest.
	return cmp.Or(cmp.Compare(-a.MaxAbs, -b.MaxAbs), slices.Compare(a.Worst, b.Worst)) < 0
}

// reindex returns the index in the shape to of the same row-major position.
func reindex(index, from, to []int) []int {
	position := 0
	for axis, i := range index {
		position = position*from[axis] + i
	}
	result := make([]int, len(to))
	for axis, extent := range slices.Backward(to) {
		result[axis], position = position%extent, position/extent
	}
	return result
}
