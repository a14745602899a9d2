package reference

import "slices"

// Shift sets dst[i] to x[i−n], or to fill where that is outside x.
func Shift[T Elem](dst, x []T, n int, fill T) {
	x = slices.Clone(x[:len(dst)])
	for i := range dst {
		dst[i] = fill
		if n <= i && n > i-len(x) {
			dst[i] = x[i-n]
		}
	}
}

// AdjacentDifference sets dst[i] to x[i] − x[i−1], and copies the first element.
func AdjacentDifference[T Number](dst, x []T) {
	if len(dst) == 0 {
		return
	}
	Sub(dst[1:], x[1:], slices.Clone(x))
	dst[0] = x[0]
}

// A Predicate compares each element with the one before it. [Less] and its siblings will do.
type Predicate[T Elem] = func(dst []bool, later, earlier []T)

// FlagHeads sets dst[i] to p(x[i], x[i−1]). The predecessor stands in for x[−1];
// if it is nil, the first flag is true. dst must not be x.
func FlagHeads[T Elem](dst []bool, x []T, predecessor *T, p Predicate[T]) {
	n := len(dst)
	if n == 0 {
		return
	}
	p(dst[1:], x[1:n], x[:n-1])
	dst[0] = true
	if predecessor != nil {
		p(dst[:1], x[:1], []T{*predecessor})
	}
}

// FlagTails sets dst[i] to p(x[i+1], x[i]). The successor stands in for x[n];
// if it is nil, the last flag is true. dst must not be x.
func FlagTails[T Elem](dst []bool, x []T, successor *T, p Predicate[T]) {
	n := len(dst)
	if n == 0 {
		return
	}
	p(dst[:n-1], x[1:n], x[:n-1])
	dst[n-1] = true
	if successor != nil {
		p(dst[n-1:], []T{*successor}, x[n-1:n])
	}
}
