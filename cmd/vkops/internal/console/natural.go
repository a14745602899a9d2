package console

import (
	"cmp"
	"strings"
)

// CompareNames orders names as people count, with frame2 before frame10.
func CompareNames(a, b string) int {
	const digits = "0123456789"
	for x, y := a, b; ; {
		xRest, yRest := strings.TrimLeft(x, digits), strings.TrimLeft(y, digits)
		if xRest == x || yRest == y { // not two numbers
			if x == "" || y == "" || x[0] != y[0] {
				return cmp.Or(strings.Compare(x, y), strings.Compare(a, b))
			}
			x, y = x[1:], y[1:]
			continue
		}
		m := strings.TrimLeft(x[:len(x)-len(xRest)], "0")
		n := strings.TrimLeft(y[:len(y)-len(yRest)], "0")
		if m != n {
			return cmp.Or(cmp.Compare(len(m), len(n)), strings.Compare(m, n))
		}
		x, y = xRest, yRest
	}
}
