package plan

import (
	"slices"

	"github.com/vkops/vkops/internal/op"
)

// UploadOnce returns p with each Go input that its passes would read more than
// once in all copied to a temporary first, if it has at most the given bytes.
func (p *Program) UploadOnce(most int) *Program {
	read := make([]int, len(p.Buffers))
	for _, pass := range p.Passes {
		// One pass shares the transfer between its views of a buffer, or nearly.
		largest := map[int]int{}
		for i, o := range pass.Operands {
			if o.Buffer != NoBuffer {
				largest[o.Buffer] = max(largest[o.Buffer], pass.Footprint(i))
			}
		}
		for buffer, bytes := range largest {
			read[buffer] += bytes
		}
	}
	once, copies := &Program{Buffers: slices.Clone(p.Buffers)}, map[int]int{}
	for buffer, b := range p.Buffers {
		if b.Home != Host || b.Written || b.First == b.Last || b.Bytes > most || read[buffer] <= b.Bytes {
			continue
		}
		most -= b.Bytes
		copies[buffer] = len(once.Buffers)
		once.Buffers = append(once.Buffers, Buffer{Home: Temporary, Bytes: b.Bytes})
		once.Passes = append(once.Passes, &Pass{
			Shape:    []int{b.Bytes},
			Operands: []Operand{{Buffer: buffer, Type: op.U8, Strides: Vec{1}}, {Buffer: copies[buffer], Type: op.U8, Strides: Vec{1}}},
			Body:     Code{Instrs: []Instr{{Verb: Load, Type: op.U8}}, Stores: []Store{{Operand: 1}}},
		})
	}
	for _, old := range p.Passes {
		pass := *old
		pass.Operands = slices.Clone(old.Operands)
		for i, o := range pass.Operands {
			if copied, ok := copies[o.Buffer]; ok {
				pass.Operands[i].Buffer = copied
			}
		}
		once.Passes = append(once.Passes, &pass)
	}
	once.findLifetimes()
	return once
}
