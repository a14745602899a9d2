package expr

import (
	"math"

	"github.com/vkops/vkops/internal/op"
)

// maxZeroPoint keeps q − zero exact in a float32.
const maxZeroPoint = 1 << 23

// A quantization in a node's Ref says which bytes the node is a view of.
type quantization struct {
	stored *Node
	scale  float32
	zero   int
}

func (q *quantization) scaleLiteral() *Node {
	return Literal(op.F32, uint64(math.Float32bits(q.scale)))
}

func (q *quantization) zeroLiteral() *Node { return Literal(op.I32, uint64(uint32(q.zero))) }

// Quantized views the bytes stored as the float32 values scale × (stored − zero).
func Quantized(stored *Node, scale float32, zero int) *Node {
	if stored.Err != nil {
		return stored
	}
	if s := float64(scale); s == 0 || math.IsNaN(s) || math.IsInf(s, 0) {
		return failf(ErrRange, "the scale %v is not finite and non-zero", scale)
	}
	if zero < -maxZeroPoint || zero > maxZeroPoint {
		return failf(ErrRange, "the zero point %d is beyond ±2^23", zero)
	}
	q := &quantization{stored, scale, zero}
	steps := Apply(op.Sub, wrap(stored, op.I32), q.zeroLiteral())
	var n *Node
	if scale >= minNormal32 && scale <= math.MaxFloat32/(2*maxZeroPoint) {
		n = call(op.QuickScale, op.F32, steps, q.scaleLiteral())
	} else {
		n = Apply(op.Mul, Cast(steps, op.F32), q.scaleLiteral())
	}
	if n.Err == nil {
		n.Ref = q
	}
	return n
}

// encode returns the bytes that come nearest to x.
func (q *quantization) encode(x *Node) *Node {
	steps := Cast(Apply(op.Div, x, q.scaleLiteral()), op.I32)
	return Cast(Apply(op.AddSat, steps, q.zeroLiteral()), q.stored.Type)
}
