package reference

// Select returns, in order, the elements of x where keep holds.
func Select[T Elem](x []T, keep []bool) []T {
	kept := []T{}
	for i, v := range x {
		if keep[i] {
			kept = append(kept, v)
		}
	}
	return kept
}

// Indexes returns the positions where x holds.
func Indexes(x []bool) []int {
	positions := []int{}
	for i, v := range x {
		if v {
			positions = append(positions, i)
		}
	}
	return positions
}

// Gather sets dst[i] to x[at[i]], and reports whether every position is inside x.
// If one is not, dst is left as it was. dst must not overlap x.
func Gather[T Elem, I Integer](dst, x []T, at []I) bool {
	at = at[:len(dst)]
	for _, p := range at {
		if p < 0 || uint64(p) >= uint64(len(x)) {
			return false
		}
	}
	for i, p := range at {
		dst[i] = x[p]
	}
	return true
}

// Runs returns the first element and the length of each run of equal elements.
// Each NaN is a run of its own.
func Runs[T Elem](x []T) (values []T, lengths []int) {
	heads := make([]bool, len(x))
	FlagHeads(heads, x, nil, NotEqual)
	lengths = []int{}
	for _, head := range heads {
		if head {
			lengths = append(lengths, 0)
		}
		lengths[len(lengths)-1]++
	}
	return Select(x, heads), lengths
}
