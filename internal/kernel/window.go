package kernel

import (
	"slices"

	"github.com/vkops/vkops/internal/plan"
)

// A Window is one binding: operands that lie close together in one buffer.
type Window struct {
	Buffer        int
	Operands      []int
	Reads, Writes bool
}

// spread is how far apart operands may start and still share a window.
func spread(t Target) int { return min(t.WindowBytes/8, 4096) }

// spanLimit is the most that one operand may cover of a window.
func spanLimit(t Target) int { return t.WindowBytes - WindowAlign - WindowPad - 2*spread(t) }

func (k *Kernel) findWindows(t Target) {
	k.accesses = make([]access, len(k.Operands))
	for i, o := range k.Operands {
		k.accesses[i].window = none
		if o.Buffer == plan.NoBuffer {
			continue
		}
		w := slices.IndexFunc(k.Windows, func(w Window) bool {
			first := k.Operands[w.Operands[0]]
			near := max(o.Offset-first.Offset, first.Offset-o.Offset) <= spread(t)
			return first.Buffer == o.Buffer && first.Strides == o.Strides && near && first.Table+o.Table == 0
		})
		if w < 0 {
			w, k.Windows = len(k.Windows), append(k.Windows, Window{Buffer: o.Buffer})
		}
		window := &k.Windows[w]
		window.Operands = append(window.Operands, i)
		window.Writes, window.Reads = window.Writes || k.Writes(i), window.Reads || !k.Writes(i)
		k.accesses[i].window = w
	}
}

// Span returns the addresses lo ≤ a < hi that an operand touches in a piece.
func (k *Kernel) Span(operand int, piece *plan.Piece) (lo, hi int) {
	o := &k.Operands[operand]
	lo, hi = piece.Span(o)
	return lo, hi + k.partBytes(o.Buffer)
}

// Streams reports whether the kernel goes through a window once, in order and in
// whole words, so that it may as well lie across a bus.
func (k *Kernel) Streams(window int) bool {
	w := &k.Windows[window]
	operand := w.Operands[0]
	a, size := &k.accesses[operand], k.Operands[operand].Type.Size()
	const few = 1 << 10
	if w.Writes {
		return k.Footprint(operand) <= few || a.packed || size >= 4 && a.along == 0
	}
	elements := k.Count(k.Shape, false)
	once := k.Footprint(operand) == elements*size && len(w.Operands) == 1 && k.Form != plan.Scan && k.Form != plan.Compact
	return elements <= few || once && a.along > 0
}

// aliased reports whether the kernel both reads and writes buffer.
func (k *Kernel) aliased(buffer int) bool {
	reads := slices.ContainsFunc(k.Windows, func(w Window) bool { return w.Buffer == buffer && w.Reads })
	return reads && slices.ContainsFunc(k.Windows, func(w Window) bool { return w.Buffer == buffer && w.Writes })
}
