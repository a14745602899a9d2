package kernel

import (
	"strconv"

	"github.com/vkops/vkops/internal/op"
	"github.com/vkops/vkops/internal/plan"
	"github.com/vkops/vkops/spirv"
)

// A tile emits the calls that one invocation makes for one tile. Its elements
// come in groups of four lanes: along the vector axis first, then the short one.
type tile struct {
	*spirv.Hook
	k             *Kernel
	length, depth int

	index     [plan.MaxAxes]spirv.Value // of its first element, on the axes that are known
	part      spirv.Value
	valid     spirv.Value // the range of its elements that lie in the row
	exchanges int         // made so far
	positions spirv.Value // if set, each lane's own index on the vector axis
}

func known(v spirv.Value) bool { return v != spirv.Value{} }

func (t *tile) arg(kind argKind, index, word int) spirv.Value {
	i := t.k.argIndex(arg{kind, index, word})
	if i < PushWords {
		return t.Call("arg", t.Uint(i))
	}
	return t.Call("arg_overflow", t.Uint(i-PushWords))
}

func (t *tile) mad(a, b, c spirv.Value) spirv.Value { return t.Call("index_mad", a, b, c) }

func (t *tile) add(a, b spirv.Value) spirv.Value { return t.mad(a, t.Uint(1), b) }

func (t *tile) sub(a, b spirv.Value) spirv.Value { return t.mad(b, t.Uint(-1), a) }

func (t *tile) divide(n spirv.Value, kind argKind, index int) (quotient, remainder spirv.Value) {
	quotient = t.Call("index_divide", n, t.arg(kind, index, divisorMultiplier), t.arg(kind, index, divisorShift))
	return quotient, t.Call("index_remainder", n, quotient, t.arg(kind, index, divisorValue))
}

// locateTile finds the tile with the given numbers. Without a reduced one, it
// finds a tile of results.
func (t *tile) locateTile(kept, reduced spirv.Value) {
	k := t.k
	var lowDigit spirv.Value
	place := func(number spirv.Value, digits []digit, first int) {
		for i, d := range digits {
			v := number
			if i < len(digits)-1 {
				number, v = t.divide(number, argRadix, first+i)
			}
			switch d.part {
			case low:
				lowDigit = v
			case high:
				v = t.mad(v, t.Uint(k.block), lowDigit)
			default:
			}
			t.index[d.axis] = v
		}
	}
	place(kept, k.kept, 0)
	if known(reduced) {
		place(reduced, k.reduced, len(k.kept))
	}
	number := t.index[k.vector]
	if !known(number) {
		t.valid = t.Uints(0, 1)
		return
	}
	first := t.mad(number, t.Uint(k.length), t.Uint(0))
	if s := k.skew; s.mask != 0 {
		t.index[k.vector] = spirv.Value{}
		first = t.sub(first, t.Call("index_skew", t.address(s.operand), t.Uint(s.shift), t.Uint(s.inverse), t.Uint(s.mask)))
	}
	t.startAt(first)
}

func (t *tile) startAt(first spirv.Value) {
	t.index[t.k.vector] = first
	t.valid = t.Call("index_range", first, t.arg(argLength, 0, 0), t.Uint(t.length))
}

func (t *tile) stride(operand, axis int) spirv.Value {
	if a := &t.k.accesses[operand]; axis == t.k.vector && a.along != dynamic {
		return t.Uint(a.along)
	}
	return t.arg(argStride, t.k.accesses[operand].source, axis)
}

// address returns where an operand's tile starts, but for its delta.
func (t *tile) address(operand int) spirv.Value {
	a := &t.k.accesses[operand]
	address := t.arg(argAddress, a.source, 0)
	if a.perPart && known(t.part) {
		address = t.mad(t.part, t.arg(argPartStride, 0, 0), address)
	}
	for axis, i := range t.index {
		if known(i) && a.axes.Has(axis) {
			address = t.mad(i, t.stride(operand, axis), address)
		}
	}
	return address
}

// element returns the address of the span that holds an element of the tile
// at address, and the element's offset in the span.
func (t *tile) element(address spirv.Value, operand, row, i int) (span spirv.Value, offset int) {
	a := &t.k.accesses[operand]
	span, offset = address, a.delta
	if a.across != dynamic {
		offset += row * a.across
	} else if row > 0 {
		span = t.mad(t.Uint(row), t.stride(operand, t.k.short), span)
	}
	if a.along != dynamic {
		offset += i * a.along
	} else if i > 0 {
		span = t.mad(t.Uint(i), t.stride(operand, t.k.vector), span)
	}
	return span, offset
}

func (t *tile) lanes(lane func(int) spirv.Value) spirv.Value {
	return t.Vector(lane(0), lane(1), lane(2), lane(3))
}

func (t *tile) splat(v spirv.Value) spirv.Value { return t.Vector(v, v, v, v) }

// value builds four lanes of a type from their words.
func (t *tile) value(typ op.Type, word func(int) spirv.Value) spirv.Value {
	words := make([]spirv.Value, typ.Words())
	for i := range words {
		words[i] = word(i)
	}
	if len(words) == 1 {
		return words[0]
	}
	return t.Struct("Words"+strconv.Itoa(len(words)), words...)
}

func (t *tile) word(v spirv.Value, typ op.Type, i int) spirv.Value {
	if typ.Words() == 1 {
		return v
	}
	return t.Part(v, i)
}

// unpack extends the short elements that lie at the given bits of words to whole lanes.
func (t *tile) unpack(words spirv.Value, typ op.Type, shifts ...int) spirv.Value {
	name := "unpack_unsigned"
	if typ.Signed() {
		name = "unpack_signed"
	}
	if t.k.tuning.SlowShifts {
		name += "_by_scaling"
	}
	return t.Call(name, words, t.Uints(shifts...), t.Uint(typ.Bits()))
}

// uniform builds four equal lanes from the bits of one element.
func (t *tile) uniform(typ op.Type, word func(int) spirv.Value) spirv.Value {
	v := t.value(typ, func(i int) spirv.Value { return t.splat(word(i)) })
	if typ.Signed() && typ.Size() < 4 {
		return t.unpack(v, typ, 0, 0, 0, 0)
	}
	return v
}

func (t *tile) constant(typ op.Type, bits uint64) spirv.Value {
	return t.uniform(typ, func(word int) spirv.Value { return t.Uint(int(bits >> (32 * word))) })
}

// masked zeroes the lanes of a group that lie outside the row.
func (t *tile) masked(v spirv.Value, typ op.Type, group int) spirv.Value {
	mask := t.Call("lane_mask", t.Uint(lanes*group), t.valid)
	return t.value(typ, func(word int) spirv.Value { return t.Call("bit_and_u32", t.word(v, typ, word), mask) })
}

// evaluate returns each instruction's value for each group. given supplies
// those that the skeleton computes.
func (t *tile) evaluate(code *plan.Code, given func(in plan.Instr, group int) spirv.Value) [][]spirv.Value {
	perRow := ceilDiv(t.length, lanes)
	values := make([][]spirv.Value, len(code.Instrs))
	byLane := t.k.goesByLane(code)
	// Loads come first, so that they are all in flight before any branch.
	for _, loading := range []bool{true, false} {
		for group := range t.depth * perRow {
			for i, in := range code.Instrs {
				if (in.Verb == plan.Load) != loading || byLane && derived(in) {
					continue
				}
				var args []spirv.Value
				for _, input := range in.Inputs() {
					args = append(args, values[input][group])
				}
				var v spirv.Value
				switch in.Verb {
				case plan.Load:
					v = t.load(in.Index, group/perRow, lanes*(group%perRow))
				case plan.Literal:
					v = t.uniform(in.Type, func(word int) spirv.Value { return t.arg(argLiteral, in.Index, word) })
				case plan.Fixed:
					v = t.constant(in.Type, in.Bits)
				case plan.Call:
					v = t.Call(in.Func.Name(), args...)
				case plan.Gather:
					v = t.gather(in.Index, args[0], args[1])
				case plan.Result, plan.Spacing:
					v = given(in, group)
				}
				values[i] = append(values[i], v)
			}
		}
	}
	if byLane {
		for group := range t.depth * perRow {
			t.callByLane(code, values, group)
		}
	}
	return values
}
