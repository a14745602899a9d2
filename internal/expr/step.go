package expr

import (
	"slices"
	"unsafe"
)

// A Step assigns Src to one of four kinds of place.
type Step struct {
	Src    *Node
	Tensor *Node          // a stored tensor or a view of one
	Data   unsafe.Pointer // Go memory of exactly Src's size
	Slice  SliceVar       // a Go slice to resize
	Keep   TensorVar      // a variable that gets a new stored tensor
}

// A SliceVar is a *[]T.
type SliceVar interface {
	// Room returns the slice's memory and capacity.
	Room() (data unsafe.Pointer, capacity int)
	// Reserve returns room for n elements: the slice's own, if it has the capacity.
	Reserve(n int) unsafe.Pointer
	// Set points the variable at n elements of reserved room.
	Set(data unsafe.Pointer, n int)
}

// A TensorVar is a *Tensor[T].
type TensorVar interface{ Set(*Node) }

// IntoTensor returns the step dst = src. Its Src carries any error.
func IntoTensor(dst, src *Node) Step {
	if failed := Failed(dst, src); failed != nil {
		return Step{Src: failed}
	}
	if q, ok := dst.Ref.(*quantization); ok {
		if !src.Shape.Known() {
			return Step{Src: unknownLength()}
		}
		return IntoTensor(q.stored, q.encode(src))
	}
	root := dst
	for (root.Kind == KindView || root.Kind == KindReshape) && root.Ref == nil {
		root = root.Args[0]
	}
	if root.Kind != KindStored {
		return Step{Src: failf(ErrReadOnly, "only a tensor from New or Clone, or a view of one that repeats no element, can be written")}
	}
	switch {
	case src.Const:
		src = Broadcast(src, dst.Shape)
	case !src.Shape.Known():
		src = unknownLength()
	case !slices.Equal(src.Shape, dst.Shape):
		src = failf(ErrShape, "the destination has shape %v, and the source %v", dst.Shape, src.Shape)
	}
	return Step{Src: src, Tensor: dst}
}

// IntoMemory returns the step that writes src to the length elements at data.
func IntoMemory(data unsafe.Pointer, length int, src *Node) Step {
	switch {
	case src.Err != nil:
	case src.Const && length != 1:
		src = Broadcast(src, Shape{length})
	case !src.Shape.Known():
		src = unknownLength()
	case src.Shape.Count() != length:
		src = failf(ErrShape, "the destination has %d elements, and the source has shape %v", length, src.Shape)
	}
	return Step{Src: src, Data: data}
}

func unknownLength() *Node {
	return failf(ErrShape, "a result whose length depends on the data goes into a *[]T, or through Clone or Keep")
}
