package reference

// Add sets dst to a + b. Integers wrap.
func Add[T Number](dst, a, b []T) { arithmeticOf[T]().Add(dst, a, b) }

// Sub sets dst to a − b. Integers wrap.
func Sub[T Number](dst, a, b []T) { arithmeticOf[T]().Sub(dst, a, b) }

// Mul sets dst to a × b. Integers wrap.
func Mul[T Number](dst, a, b []T) { arithmeticOf[T]().Mul(dst, a, b) }

// AbsDiff sets dst to |a − b|, saturated to the range of T.
func AbsDiff[T Number](dst, a, b []T) { arithmeticOf[T]().AbsDiff(dst, a, b) }

// Abs sets dst to |x|, saturated to the range of T.
func Abs[T Number](dst, x []T) { arithmeticOf[T]().Abs(dst, x) }

// Minimum sets dst to min(a, b): NaN if either is, and −0 is below +0.
func Minimum[T Number](dst, a, b []T) { arithmeticOf[T]().Minimum(dst, a, b) }

// Maximum sets dst to max(a, b): NaN if either is, and +0 is above −0.
func Maximum[T Number](dst, a, b []T) { arithmeticOf[T]().Maximum(dst, a, b) }

// Clamp sets dst to min(max(x, lo), hi).
func Clamp[T Number](dst, x, lo, hi []T) {
	raised := make([]T, len(dst)) // dst may be hi
	Maximum(raised, x, lo)
	Minimum(dst, raised, hi)
}

// Div sets dst to a / b.
func Div[T Float](dst, a, b []T) { family[T]().(floatArithmetic[T]).Div(dst, a, b) }

// Sqrt sets dst to √x.
func Sqrt[T Float](dst, x []T) { family[T]().(floatArithmetic[T]).Sqrt(dst, x) }

// IsNaN sets dst to whether x is a NaN.
func IsNaN[T Number](dst []bool, x []T) { NotEqual(dst, x, x) }

// IsFinite sets dst to whether x is neither a NaN nor an infinity.
func IsFinite[T Number](dst []bool, x []T) { arithmeticOf[T]().IsFinite(dst, x) }

// Equal sets dst to a == b.
func Equal[T Elem](dst []bool, a, b []T) { family[T]().(equality[T]).Equal(dst, a, b) }

// NotEqual sets dst to a != b.
func NotEqual[T Elem](dst []bool, a, b []T) { family[T]().(equality[T]).NotEqual(dst, a, b) }

// Less sets dst to a < b.
func Less[T Number](dst []bool, a, b []T) { arithmeticOf[T]().Less(dst, a, b) }

// LessEqual sets dst to a <= b.
func LessEqual[T Number](dst []bool, a, b []T) { arithmeticOf[T]().LessEqual(dst, a, b) }

// Greater sets dst to a > b.
func Greater[T Number](dst []bool, a, b []T) { Less(dst, b, a) }

// GreaterEqual sets dst to a >= b.
func GreaterEqual[T Number](dst []bool, a, b []T) { LessEqual(dst, b, a) }

// And sets dst to a && b.
func And(dst, a, b []bool) { BitAnd(bytesOf(dst), bytesOf(a), bytesOf(b)) }

// Or sets dst to a || b.
func Or(dst, a, b []bool) { BitOr(bytesOf(dst), bytesOf(a), bytesOf(b)) }

// Not sets dst to !x.
func Not(dst, x []bool) {
	x = x[:len(dst)]
	for i := range dst {
		dst[i] = !x[i]
	}
}

// Mask sets dst to 255 where x holds and 0 elsewhere.
func Mask(dst []uint8, x []bool) {
	x = x[:len(dst)]
	for i := range dst {
		dst[i] = uint8(255 * bit(x[i]))
	}
}

// Where sets dst to a where cond holds and b elsewhere, keeping NaN payloads.
func Where[T Elem](dst []T, cond []bool, a, b []T) {
	cond, a, b = cond[:len(dst)], a[:len(dst)], b[:len(dst)]
	for i := range dst {
		choices := [2]T{b[i], a[i]}
		dst[i] = choices[bit(cond[i])&1]
	}
}

// bytesOf views bools as the zeros and ones that Go stores.
func bytesOf(x []bool) []uint8 { return reinterpret[uint8](x) }

// comparables implements equality with Go's operators.
type comparables[T native | bool] struct{}

func (comparables[T]) Equal(dst []bool, a, b []T) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = a[i] == b[i]
	}
}

func (comparables[T]) NotEqual(dst []bool, a, b []T) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = a[i] != b[i]
	}
}

// natives implements what integers and Go's own floats have in common.
type natives[T native] struct{ comparables[T] }

func (natives[T]) Less(dst []bool, a, b []T) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = a[i] < b[i]
	}
}

func (natives[T]) LessEqual(dst []bool, a, b []T) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = a[i] <= b[i]
	}
}

func (natives[T]) IsFinite(dst []bool, x []T) {
	x = x[:len(dst)]
	for i := range dst {
		dst[i] = x[i]*0 >= 0 // NaN for an infinity or a NaN
	}
}
