package op

import "unsafe"

// A ReductionKind is a way to take many elements to one.
type ReductionKind uint8

// The kinds.
const (
	Sum ReductionKind = iota
	SumOfSquares
	Greatest
)

// A Reduction is a fold that has a Go loop of its own. Kernels have no use for them.
type Reduction struct {
	Kind ReductionKind
	In   Type
}

// Reference returns a loop that takes n elements of a to one at dst, and the
// type of that one: U64 or F64. The loop is nil if r does not exist.
func (r Reduction) Reference() (Loop, Type) { return all.reducers[r].loop, all.reducers[r].out }

func (t *table) reduces(kind ReductionKind, forms ...form) {
	for _, f := range forms {
		t.reducers[Reduction{kind, f.operands[0]}] = f
	}
}

func reducing[R, A any](f func([]A) R) form {
	return form{[]Type{typeOf[A]()}, typeOf[R](), func(dst, a, _, _ unsafe.Pointer, n int) {
		*(*R)(dst) = f(unsafe.Slice((*A)(a), n))
	}}
}
