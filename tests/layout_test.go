package tests

import (
	"slices"

	"github.com/vkops/vkops/ops"
)

// A layout is the oracle for views: it lists, element by element, where each one comes from.
type layout struct {
	shape []int
	at    []int
}

// A view is a call of one of Tensor's view methods, such as {"Slice", {0, 1, 3}}.
// Its axes are never negative.
type view struct {
	method string
	args   []int
}

func slice(axis, lo, hi int) view { return view{"Slice", []int{axis, lo, hi}} }
func index(axis, i int) view      { return view{"Index", []int{axis, i}} }
func expand(axis int) view        { return view{"Expand", []int{axis}} }
func stride(axis, step int) view  { return view{"Stride", []int{axis, step}} }
func transpose(axes ...int) view  { return view{"Transpose", axes} }
func reshape(shape ...int) view   { return view{"Reshape", shape} }
func broadcast(shape ...int) view { return view{"Broadcast", shape} }

func viewed[T ops.Elem](x ops.Tensor[T], views ...view) ops.Tensor[T] {
	for _, v := range views {
		switch v.method {
		case "Slice":
			x = x.Slice(v.args[0], v.args[1], v.args[2])
		case "Index":
			x = x.Index(v.args[0], v.args[1])
		case "Expand":
			x = x.Expand(v.args[0])
		case "Stride":
			x = x.Stride(v.args[0], v.args[1])
		case "Transpose":
			x = x.Transpose(v.args...)
		case "Reshape":
			x = x.Reshape(v.args...)
		case "Broadcast":
			x = x.Broadcast(v.args...)
		}
	}
	return x
}

// layoutOf returns the layout of a dense tensor seen through views.
func layoutOf(shape []int, views ...view) layout {
	l := layout{shape, counting[int](product(shape))}
	for _, v := range views {
		l = l.through(v)
	}
	return l
}

func (l layout) through(v view) layout {
	shape, args := slices.Clone(l.shape), v.args
	switch v.method {
	case "Slice":
		shape[args[0]] = args[2] - args[1]
		return l.remap(shape, func(from, _ []int) { from[args[0]] += args[1] })
	case "Index":
		one := l.through(slice(args[0], args[1], args[1]+1))
		return layout{slices.Delete(shape, args[0], args[0]+1), one.at}
	case "Expand":
		return layout{slices.Insert(shape, args[0], 1), l.at}
	case "Stride":
		shape[args[0]] = (shape[args[0]] + args[1] - 1) / args[1]
		return l.remap(shape, func(from, _ []int) { from[args[0]] *= args[1] })
	case "Transpose":
		for axis, old := range args {
			shape[axis] = l.shape[old]
		}
		return l.remap(shape, func(from, to []int) {
			for axis, old := range args {
				from[old] = to[axis]
			}
		})
	case "Broadcast":
		return l.remap(args, func(from, to []int) {
			for axis, extent := range l.shape {
				from[axis] = to[len(to)-len(from)+axis] % extent
			}
		})
	}
	return layout{args, l.at}
}

// remap builds a layout of a new shape. For each new index, source adjusts
// from, which starts as a copy of it, to be an index of l.
func (l layout) remap(shape []int, source func(from, to []int)) layout {
	at := make([]int, product(shape))
	from, to := make([]int, len(l.shape)), make([]int, len(shape))
	for i := range at {
		for axis, rest := len(shape)-1, i; axis >= 0; axis-- {
			to[axis], rest = rest%shape[axis], rest/shape[axis]
		}
		copy(from, to)
		source(from, to)
		flat := 0
		for axis, extent := range l.shape {
			flat = flat*extent + from[axis]
		}
		at[i] = l.at[flat]
	}
	return layout{shape, at}
}

// read returns the elements of data that l shows.
func read[T any](data []T, l layout) []T {
	elements := make([]T, len(l.at))
	for i, p := range l.at {
		elements[i] = data[p]
	}
	return elements
}

// written returns a copy of data with elements written through l.
func written[T any](data []T, l layout, elements []T) []T {
	data = slices.Clone(data)
	for i, p := range l.at {
		data[p] = elements[i]
	}
	return data
}

// reduced applies f to each group of elements that a reduction over axes combines.
func reduced[R, T any](data []T, shape, axes []int, f func([]T) R) []R {
	var kept, dropped []int
	groups := 1
	for axis, extent := range shape {
		if len(axes) == 0 || slices.Contains(axes, axis) || slices.Contains(axes, axis-len(shape)) {
			dropped = append(dropped, axis)
		} else {
			kept, groups = append(kept, axis), groups*extent
		}
	}
	data = read(data, layoutOf(shape, transpose(append(kept, dropped...)...)))
	results := make([]R, groups)
	for i := range results {
		size := len(data) / groups
		results[i] = f(data[i*size : (i+1)*size])
	}
	return results
}

// byRow applies a reference function to each row of n elements.
func byRow[R, T any](data []T, n int, f func(dst []R, row []T)) []R {
	results := make([]R, len(data))
	for start := 0; start < len(data); start += n {
		f(results[start:start+n], data[start:start+n])
	}
	return results
}
