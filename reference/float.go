package reference

import (
	"math"
	"sync"
	"unsafe"

	"github.com/vkops/vkops/half"
)

// nan64 is the positive quiet NaN; math.NaN has a payload.
var nan64 = math.Float64frombits(0x7FF8_0000_0000_0000)

// canonical returns x, or the positive quiet NaN if x is any NaN.
func canonical[T nativeFloat](x T) T {
	if x >= x { // one branch, where x == x takes two
		return x
	}
	return T(nan64)
}

// floats implements arithmetic for float32 and float64.
type floats[T nativeFloat] struct{ natives[T] }

func (floats[T]) Add(dst, a, b []T) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = canonical(a[i] + b[i])
	}
}

func (floats[T]) Sub(dst, a, b []T) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = canonical(a[i] - b[i])
	}
}

func (floats[T]) Mul(dst, a, b []T) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = canonical(a[i] * b[i])
	}
}

func (floats[T]) Div(dst, a, b []T) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = canonical(a[i] / b[i])
	}
}

func (floats[T]) AbsDiff(dst, a, b []T) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = canonical(magnitude(a[i] - b[i]))
	}
}

func (floats[T]) Abs(dst, x []T) {
	x = x[:len(dst)]
	for i := range dst {
		dst[i] = canonical(magnitude(x[i]))
	}
}

func (floats[T]) Sqrt(dst, x []T) {
	x = x[:len(dst)]
	for i := range dst {
		dst[i] = canonical(T(math.Sqrt(float64(x[i]))))
	}
}

func (floats[T]) Minimum(dst, a, b []T) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = canonical(min(a[i], b[i]))
	}
}

func (floats[T]) Maximum(dst, a, b []T) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = canonical(max(a[i], b[i]))
	}
}

// magnitude returns |x| without converting a float32 to float64 and back.
func magnitude[T nativeFloat](x T) T {
	if unsafe.Sizeof(x) == 4 {
		return T(math.Float32frombits(math.Float32bits(float32(x)) &^ (1 << 31)))
	}
	return T(math.Abs(float64(x)))
}

type halfFloat interface {
	half.Float16 | half.BFloat16
	Float32() float32
}

// halves implements arithmetic for the 16-bit floats by way of float32. That has
// more than twice their precision plus two bits, so rounding twice changes no result.
type halves[T halfFloat] struct{}

// block is how many elements are converted to float32 at a time.
const block = 256

// float16Values lists every Float16 by its bits, which is quicker than decoding one.
var float16Values = sync.OnceValue(func() *[1 << 16]float32 {
	var values [1 << 16]float32
	for bits := range values {
		values[bits] = half.Float16{Bits: uint16(bits)}.Float32()
	}
	return &values
})

func widen[T halfFloat](dst []float32, x []T) {
	switch x := any(x[:len(dst)]).(type) {
	case []half.Float16:
		values := float16Values()
		for i, v := range x {
			dst[i] = values[v.Bits]
		}
	case []half.BFloat16:
		for i, v := range x {
			dst[i] = math.Float32frombits(uint32(v.Bits) << 16) // v.Float32 would not be inlined here
		}
	}
}

// scratch holds a block of each operand as float32.
type scratch struct{ a, b [block]float32 }

// scratches exists because memory passed to a func value cannot stay on the stack.
var scratches = sync.Pool{New: func() any { return new(scratch) }}

// inBlocks passes f the first n elements of a and b as float32, a block at a time.
func (halves[T]) inBlocks(n int, a, b []T, f func(start int, a, b []float32)) {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	for start := 0; start < n; start += block {
		size := min(block, n-start)
		widen(s.a[:size], a[start:])
		if &a[0] == &b[0] {
			f(start, s.a[:size], s.a[:size])
			continue
		}
		widen(s.b[:size], b[start:])
		f(start, s.a[:size], s.b[:size])
	}
}

func (h halves[T]) compute(dst, a, b []T, f func(dst, a, b []float32)) {
	h.inBlocks(len(dst), a, b, func(start int, a, b []float32) {
		f(a, a, b)
		castNative(dst[start:start+len(a)], a)
	})
}

func (h halves[T]) compare(dst []bool, a, b []T, f func(dst []bool, a, b []float32)) {
	h.inBlocks(len(dst), a, b, func(start int, a, b []float32) {
		f(dst[start:start+len(a)], a, b)
	})
}

var singles floats[float32]

func (h halves[T]) Add(dst, a, b []T)     { h.compute(dst, a, b, singles.Add) }
func (h halves[T]) Sub(dst, a, b []T)     { h.compute(dst, a, b, singles.Sub) }
func (h halves[T]) Mul(dst, a, b []T)     { h.compute(dst, a, b, singles.Mul) }
func (h halves[T]) Div(dst, a, b []T)     { h.compute(dst, a, b, singles.Div) }
func (h halves[T]) AbsDiff(dst, a, b []T) { h.compute(dst, a, b, singles.AbsDiff) }
func (h halves[T]) Minimum(dst, a, b []T) { h.compute(dst, a, b, singles.Minimum) }
func (h halves[T]) Maximum(dst, a, b []T) { h.compute(dst, a, b, singles.Maximum) }

func (h halves[T]) Equal(dst []bool, a, b []T)     { h.compare(dst, a, b, singles.Equal) }
func (h halves[T]) NotEqual(dst []bool, a, b []T)  { h.compare(dst, a, b, singles.NotEqual) }
func (h halves[T]) Less(dst []bool, a, b []T)      { h.compare(dst, a, b, singles.Less) }
func (h halves[T]) LessEqual(dst []bool, a, b []T) { h.compare(dst, a, b, singles.LessEqual) }

func (h halves[T]) Abs(dst, x []T) {
	h.compute(dst, x, x, func(dst, x, _ []float32) { singles.Abs(dst, x) })
}

func (h halves[T]) Sqrt(dst, x []T) {
	h.compute(dst, x, x, func(dst, x, _ []float32) { singles.Sqrt(dst, x) })
}

func (h halves[T]) IsFinite(dst []bool, x []T) {
	h.compare(dst, x, x, func(dst []bool, x, _ []float32) { singles.IsFinite(dst, x) })
}
