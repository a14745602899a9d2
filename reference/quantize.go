package reference

import "math"

// Dequantize sets dst to float32(q − zero) × scale.
func Dequantize[Q uint8 | int8](dst []float32, q []Q, scale float32, zero int) {
	q = q[:len(dst)]
	for i := range dst {
		dst[i] = float32(int(q[i])-zero) * scale
	}
}

// Quantize sets dst to x / scale, divided in float32 and rounded to nearest even,
// plus zero, saturated. A NaN counts as 0.
func Quantize[Q uint8 | int8](dst []Q, x []float32, scale float32, zero int) {
	x = x[:len(dst)]
	lo, hi := limits[Q]()
	for i := range dst {
		steps := math.RoundToEven(float64(float32(x[i] / scale)))
		if math.IsNaN(steps) {
			steps = 0
		}
		dst[i] = Q(min(max(steps+float64(zero), float64(lo)), float64(hi)))
	}
}
