package half

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

// checkRounding visits each value of a format, the midpoint above it, and the
// float64 on either side of that midpoint.
func checkRounding(t *testing.T, inf uint16, value func(uint16) float64, round func(float64) uint16) {
	for bits := range inf {
		low, high := value(bits), value(bits+1)
		if bits+1 == inf {
			high = 2*low - value(bits-1)
		}
		middle := (low + high) / 2
		for x, want := range map[float64]uint16{
			low:                          bits,
			math.Nextafter(middle, low):  bits,
			middle:                       bits + bits&1,
			math.Nextafter(middle, high): bits + 1,
		} {
			if round(x) != want || round(-x) != want|0x8000 {
				t.Fatalf("±%x rounds to %#x and %#x, want %#x", x, round(x), round(-x), want)
			}
		}
	}
	assert.Equal(t, inf, round(math.MaxFloat64))
	assert.Equal(t, inf, round(math.Inf(1)))
	assert.Zero(t, round(math.SmallestNonzeroFloat64))
}

func TestFloat16RoundsOnceToNearestEven(t *testing.T) {
	checkRounding(t, 0x7C00,
		func(bits uint16) float64 { return float64(Float16{bits}.Float32()) },
		func(x float64) uint16 { return F16From64(x).Bits })
}

func TestBFloat16RoundsOnceToNearestEven(t *testing.T) {
	checkRounding(t, 0x7F80,
		func(bits uint16) float64 { return float64(BFloat16{bits}.Float32()) },
		func(x float64) uint16 { return BF16From64(x).Bits })
}

func TestAnyNaNBecomesThePositiveQuietNaN(t *testing.T) {
	for _, bits := range []uint32{0x7F80_0001, 0xFFFF_FFFF} {
		nan := math.Float32frombits(bits)
		assert.Equal(t, []Float16{{0x7E00}, {0x7E00}}, []Float16{F16(nan), F16From64(float64(nan))})
		assert.Equal(t, []BFloat16{{0x7FC0}, {0x7FC0}}, []BFloat16{BF16(nan), BF16From64(float64(nan))})
	}
}

func Example() {
	fmt.Println(F16(0.1), BF16(0.1), F16(65520), Float16{Bits: 1})
	// Output: 0.099975586 0.100097656 +Inf 5.9604645e-08
}
