package tensorfile

import (
	"context"
	"errors"
	"io"
	"iter"
	"slices"
)

// A tile is a box of indexes that is read and compared at once.
type tile struct{ origin, extent []int }

// fastestFirst returns the axes in the order in which they vary in a file.
func fastestFirst(rank int, fortran bool) []int {
	axes := make([]int, rank)
	for i := range axes {
		axes[i] = i
	}
	if !fortran {
		slices.Reverse(axes)
	}
	return axes
}

// tileExtent returns the extent of tiles of about limit elements that are long
// in each of the given storage orders. With one order, tiles are contiguous.
func tileExtent(shape []int, limit int, orders ...[]int) []int {
	extent := slices.Repeat([]int{1}, len(shape))
	for grown := true; grown; {
		grown = false
		for _, order := range orders {
			i := slices.IndexFunc(order, func(axis int) bool { return extent[axis] < shape[axis] })
			if i >= 0 && 2*product(extent) <= limit {
				axis := order[i]
				extent[axis] = min(2*extent[axis], shape[axis])
				grown = true
			}
		}
	}
	return extent
}

// tiles covers a shape that is not empty, stepping along the axes in order.
func tiles(shape, extent, order []int) iter.Seq[tile] {
	return func(yield func(tile) bool) {
		origin := make([]int, len(shape))
		for more := true; more; more = advance(origin, extent, shape, order) {
			t := tile{slices.Clone(origin), slices.Clone(extent)}
			for axis := range shape {
				t.extent[axis] = min(extent[axis], shape[axis]-origin[axis])
			}
			if !yield(t) {
				return
			}
		}
	}
}

// advance moves index on like an odometer, and reports false when it wraps round.
func advance(index, step, end, order []int) bool {
	for _, axis := range order {
		if index[axis] += step[axis]; index[axis] < end[axis] {
			return true
		}
		index[axis] = 0
	}
	return false
}

// A tileReader reads tiles of one array.
type tileReader struct {
	array   *Array
	shape   []int // the array's, with axes merged or dropped
	fortran bool
	at      io.ReaderAt // nil if tiles follow one another in stream
	stream  io.ReadCloser
}

// newTileReader opens a. If tiles will be read out of order, an array that can
// only be streamed is unpacked into a temporary file.
func newTileReader(ctx context.Context, a *Array, shape []int, inOrder bool) (*tileReader, error) {
	stream, err := a.open()
	if err != nil {
		return nil, err
	}
	r := &tileReader{array: a, shape: shape, fortran: a.fortran, stream: stream}
	switch {
	case inOrder:
	case a.section != nil:
		r.at = a.section
	default:
		unpacked, err := spool(contextReader{ctx, stream})
		if err = errors.Join(err, stream.Close()); err != nil {
			return nil, err
		}
		r.at, r.stream = unpacked, unpacked
	}
	return r, nil
}

// read fills the start of buffer with t.
func (r *tileReader) read(buffer []byte, t tile) (block, error) {
	b := block{buffer[:product(t.extent)*r.array.Type.size()], t.extent, r.fortran}
	var err error
	if r.at == nil {
		err = readExactly(r.stream, b.data)
	} else {
		err = r.gather(b.data, t)
	}
	r.array.normalize(b.data)
	return b, err
}

// gather reads each contiguous run of t.
func (r *tileReader) gather(data []byte, t tile) error {
	order := fastestFirst(len(r.shape), r.fortran)
	runBytes, runAxes := r.array.Type.size(), 0
	for _, axis := range order {
		runBytes *= t.extent[axis]
		runAxes++
		if t.extent[axis] < r.shape[axis] {
			break
		}
	}
	index, ones := make([]int, len(order)), slices.Repeat([]int{1}, len(order))
	for run := range slices.Chunk(data, runBytes) {
		offset, stride := 0, r.array.Type.size()
		for _, axis := range order {
			offset += (t.origin[axis] + index[axis]) * stride
			stride *= r.shape[axis]
		}
		if err := readExactly(io.NewSectionReader(r.at, int64(offset), int64(runBytes)), run); err != nil {
			return err
		}
		advance(index, ones, t.extent, order[runAxes:])
	}
	return nil
}

// finish checks the end of an array whose tiles have all been read.
func (r *tileReader) finish() error {
	if r.at != nil {
		return nil
	}
	return readEnd(r.stream)
}

type contextReader struct {
	ctx context.Context
	r   io.Reader
}

func (c contextReader) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.r.Read(p)
}
