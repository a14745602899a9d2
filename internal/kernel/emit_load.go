package kernel

import (
	"fmt"

	"github.com/vkops/vkops/internal/op"
	"github.com/vkops/vkops/internal/plan"
	"github.com/vkops/vkops/spirv"
)

// A span is memory at a computed address, whose words are loaded as they are needed.
type span struct {
	address      spirv.Value
	window       int
	bytes, align int
}

// slotFunc returns the name of a function of memory.glsl for a window.
func slotFunc(name string, words, window int) string {
	return fmt.Sprintf("%s%d_%d", name, words, window)
}

func (t *tile) loadWords(s span, words, offset int) spirv.Value {
	return t.Call(slotFunc("load", words, s.window), s.address, t.Uint(offset))
}

// spanWord returns word i of s, which for a shifted operand may lie just outside it.
func (t *tile) spanWord(s span, i int) spirv.Value {
	inside := i >= 0 && 4*i < s.bytes
	if s.align < 16 && s.bytes >= 16 && t.k.tuning.WideLoads {
		block := 16 * (i >> 2)
		low, high := t.loadWords(s, 4, block), t.loadWords(s, 4, block+16)
		return t.Part(t.Call("lane_align_block", low, high, s.address, t.Uint(count01(s.align < 4))), i&3)
	}
	if s.align < 4 {
		high := t.Uint(0)
		if !inside || 4*i+s.align < s.bytes {
			high = t.loadWords(s, 1, 4*i+4)
		}
		return t.Call("lane_align_word", t.loadWords(s, 1, 4*i), high, s.address)
	}
	words := s.align / 4
	for words > 1 && (!inside || 2*words >= s.bytes) {
		words /= 2
	}
	if words == 1 {
		return t.loadWords(s, 1, 4*i)
	}
	return t.Part(t.loadWords(s, words, 4*(i-i%words)), i%words)
}

// assemble returns four lanes from where each lies.
func (t *tile) assemble(typ op.Type, where func(lane int) (s span, offset int)) spirv.Value {
	var shifts [lanes]int
	v := t.value(typ, func(word int) spirv.Value {
		return t.lanes(func(lane int) spirv.Value {
			s, offset := where(lane)
			shifts[lane] = 8 * (offset & 3)
			return t.spanWord(s, offset>>2+word)
		})
	})
	if typ.Size() < 4 {
		return t.unpack(v, typ, shifts[:]...)
	}
	return v
}

// load returns the group of an operand's elements that starts at first, in one row of the tile.
func (t *tile) load(operand, row, first int) spirv.Value {
	o, a := &t.k.Operands[operand], &t.k.accesses[operand]
	address := t.address(operand)
	switch {
	case o.Buffer == plan.NoBuffer:
		return t.ramp(operand, address, row, first)
	case known(t.positions):
		return t.pick(operand, t.add(address, t.Uint(a.delta)), t.positions, t.stride(operand, t.k.vector))
	}
	bytes := (t.length-1)*max(a.along, 0) + (t.depth-1)*max(a.across, 0) + o.Type.Size()
	return t.assemble(o.Type, func(lane int) (span, int) {
		start, offset := t.element(address, operand, row, min(first+lane, t.length-1))
		return span{start, a.window, bytes, a.align}, offset
	})
}

// pick loads the elements at address + indexes × stride.
func (t *tile) pick(operand int, address, indexes, stride spirv.Value) spirv.Value {
	o := &t.k.Operands[operand]
	return t.assemble(o.Type, func(lane int) (span, int) {
		at := t.mad(t.Part(indexes, lane), stride, address)
		return span{at, t.k.accesses[operand].window, o.Type.Size(), elementAlign(o)}, 0
	})
}

func (t *tile) gather(operand int, positions, otherwise spirv.Value) spirv.Value {
	typ := t.k.Operands[operand].Type
	start := t.uniform(op.U64, func(word int) spirv.Value { return t.arg(argTable, operand, word) })
	indexes := t.Call("add_u64", positions, start)
	found := t.pick(operand, t.address(operand), t.word(indexes, op.U64, 0), t.Uint(typ.Size()))
	where := op.Func{Op: op.Where, In: typ, Out: typ}
	return t.Call(where.Name(), t.Call("lane_in_table", indexes, t.arg(argTable, operand, 2)), found, otherwise)
}

func (t *tile) ramp(operand int, address spirv.Value, row, first int) spirv.Value {
	positions := t.positions
	if !known(positions) {
		positions = t.Uints(first, first+1, first+2, first+3)
	}
	start, _ := t.element(address, operand, row, 0)
	v := t.Call("lane_ramp", positions, t.stride(operand, t.k.vector), start)
	switch typ := t.k.Operands[operand].Type; {
	case typ == op.Bool:
		return t.Call("lane_not_negative", v)
	case typ.Words() == 2:
		return t.Call("lane_offset", v, t.arg(argAddress, operand, 1), t.arg(argAddress, operand, 2))
	}
	return v
}
