package console

import (
	"fmt"
	"image"
	"strconv"
	"strings"
)

// A Rect is a rectangle of pixels, written x,y,w,h in flags and in reports.
type Rect struct {
	X int `json:"x"`
	Y int `json:"y"`
	W int `json:"w"`
	H int `json:"h"`
}

// RectOfBounds converts the result of ops.Bounds on a (height, width) tensor.
func RectOfBounds(lo, hi []int) *Rect {
	return &Rect{X: lo[1], Y: lo[0], W: hi[1] - lo[1], H: hi[0] - lo[0]}
}

func (r Rect) String() string { return fmt.Sprintf("%d,%d,%d,%d", r.X, r.Y, r.W, r.H) }

// Within returns the part of r that lies in an image of that size.
func (r Rect) Within(size image.Point) image.Rectangle {
	return image.Rect(r.X, r.Y, r.X+r.W, r.Y+r.H).Intersect(image.Rectangle{Max: size})
}

// RectFlag is a [Rect] as the value of a flag.
type RectFlag struct{ Rect }

// UnmarshalText parses x,y,w,h.
func (r *RectFlag) UnmarshalText(text []byte) error {
	v, ok := Naturals(string(text), ",", 4)
	if !ok || v[2] == 0 || v[3] == 0 {
		return fmt.Errorf("%q is not x,y,w,h in pixels, with w and h above 0", text)
	}
	r.Rect = Rect{v[0], v[1], v[2], v[3]}
	return nil
}

// Naturals parses exactly n separated numbers, small enough that adding two cannot overflow.
func Naturals(text, separator string, n int) ([]int, bool) {
	var values []int
	for field := range strings.SplitSeq(text, separator) {
		v, err := strconv.ParseUint(strings.TrimSpace(field), 10, 30)
		if err != nil {
			return nil, false
		}
		values = append(values, int(v))
	}
	return values, len(values) == n
}
