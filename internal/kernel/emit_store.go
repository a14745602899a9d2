package kernel

import (
	"strconv"

	"github.com/vkops/vkops/internal/op"
	"github.com/vkops/vkops/internal/plan"
	"github.com/vkops/vkops/spirv"
)

func (t *tile) store(code *plan.Code, values [][]spirv.Value) {
	if t.k.exchangeBlocks > 0 {
		t.valid = t.Call("exchange_range", t.valid)
	}
	for _, s := range code.Stores {
		t.storeAt(t.address(s.Operand), s.Operand, values[s.Value])
	}
}

// storeAt writes the valid elements of groups to the operand's tile at address.
func (t *tile) storeAt(address spirv.Value, operand int, groups []spirv.Value) {
	a, typ := &t.k.accesses[operand], t.k.Operands[operand].Type
	var (
		starts []spirv.Value
		spans  = map[spirv.Value][]packing{}
	)
	for row := range t.depth {
		for i := range t.length {
			group := groups[row*ceilDiv(t.length, lanes)+i/lanes]
			word := func(w int) spirv.Value { return t.Part(t.word(group, typ, w), i%lanes) }
			start, offset := t.element(address, operand, row, i)
			if !a.packed {
				t.put(a, typ, start, offset, i, word)
				continue
			}
			if spans[start] == nil {
				starts, spans[start] = append(starts, start), make([]packing, t.length*a.along/4)
			}
			for w := range typ.Words() {
				spans[start][offset/4+w].add(word(w), typ, offset%4)
			}
		}
	}
	for _, start := range starts {
		t.storeSpan(start, operand, spans[start])
	}
}

func elementMask(typ op.Type) int { return 1<<min(typ.Bits(), 32) - 1 }

// put writes element i of the tile by itself.
func (t *tile) put(a *access, typ op.Type, start spirv.Value, offset, i int, word func(int) spirv.Value) {
	switch {
	case typ.Size() < 4:
		t.Do("put_bits_"+strconv.Itoa(a.window), t.add(start, t.Uint(offset)), word(0), t.Uint(elementMask(typ)), t.Uint(i), t.valid)
	case typ.Size() == 4:
		t.Do(slotFunc("put", 1, a.window), start, t.Uint(offset), word(0), t.Uint(i), t.valid)
	default:
		for w := 0; w < typ.Words(); w += 2 {
			t.Do(slotFunc("put", 2, a.window), start, t.Uint(offset+4*w), t.Vector(word(w), word(w+1)), t.Uint(i), t.valid)
		}
	}
}

// A packing is the elements that share one word of a destination.
type packing struct {
	values []spirv.Value
	places [lanes]int // each value's place value
	mask   int
}

func (p *packing) add(v spirv.Value, typ op.Type, offset int) {
	p.places[len(p.values)] = 1 << (8 * offset)
	p.values, p.mask = append(p.values, v), p.mask|elementMask(typ)<<(8*offset)
}

func (t *tile) pack(p packing, typ op.Type) spirv.Value {
	if len(p.values) == 0 {
		return t.Uint(0)
	}
	if typ.Size() >= 4 {
		return p.values[0]
	}
	mask := -1 // other lanes are clean already
	if typ.Signed() {
		mask = elementMask(typ)
	}
	values := t.lanes(func(lane int) spirv.Value { return p.values[min(lane, len(p.values)-1)] })
	return t.Call("pack", values, t.Uint(mask), t.Uints(p.places[:]...))
}

func (t *tile) storeSpan(start spirv.Value, operand int, span []packing) {
	a, typ := &t.k.accesses[operand], t.k.Operands[operand].Type
	valid := t.Call("index_bytes", t.valid, t.Uint(a.along), t.Uint(a.delta), t.Uint(a.delta+t.k.itemBytes(operand)))
	width := a.align / 4
	if a.exchanged {
		t.exchange(start, valid, operand, span)
		return
	}
	for first := 0; first < len(span); first += width {
		var words, masks []spirv.Value
		for _, p := range span[first : first+width] {
			words, masks = append(words, t.pack(p, typ)), append(masks, t.Uint(p.mask))
		}
		data, mask := words[0], masks[0]
		if width > 1 {
			data, mask = t.Vector(words...), t.Vector(masks...)
		}
		t.Do(slotFunc("store", width, a.window), start, t.Uint(4*first), data, mask, valid)
	}
}

// exchange is storeSpan through shared memory.
func (t *tile) exchange(start, valid spirv.Value, operand int, span []packing) {
	typ, blocks := t.k.Operands[operand].Type, len(span)/4
	if t.exchanges++; t.exchanges > 1 || t.k.Form == plan.Scan {
		t.Do("exchange_wait") // for the blocks of the last exchange to be taken
	}
	t.Do("exchange_offer", start, valid)
	for i := range blocks {
		t.Do("exchange_give", t.Uint(blocks), t.Uint(i), t.lanes(func(word int) spirv.Value { return t.pack(span[4*i+word], typ) }))
	}
	t.Do("exchange_wait")
	for i := range blocks {
		dealt := t.Call("exchange_take", t.Uint(blocks), t.Uint(i), t.Uint(t.exchanges))
		store := slotFunc("store", 4, t.k.accesses[operand].window)
		t.Do(store, t.Part(dealt, 0), t.Uint(0), t.Part(dealt, 1), t.splat(t.Uint(-1)), t.Part(dealt, 2))
	}
}
