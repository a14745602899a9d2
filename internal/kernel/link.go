package kernel

import (
	"github.com/vkops/vkops/internal/op"
	"github.com/vkops/vkops/internal/plan"
	"github.com/vkops/vkops/spirv"
)

// The bindings that the shaders give to the overflowing arguments, the cells and the report.
const (
	overflowBinding = MaxBindings
	cellsBinding    = MaxBindings + 1
	reportBinding   = MaxBindings + 2
)

// Link returns k's SPIR-V. options gives the float modes that module needs.
func (k *Kernel) Link(module *spirv.Module, options spirv.Options) []uint32 {
	l := linker{k, module.Link()}
	l.hook("hook_main").Do("kernel_" + k.Form.String())
	l.argument("count", argCount)
	l.feature("exchanges", k.exchangeBlocks > 0)
	switch k.Form {
	case plan.Map:
		t := l.hook("hook_map")
		t.locateTile(t.Params[0], spirv.Value{})
		t.store(&k.Body, t.evaluate(&k.Body, nil))
	case plan.Reduce:
		l.reduce()
	case plan.Scan:
		l.scan()
	case plan.Compact:
		l.compact()
	}

	storage, _ := k.Bindings()
	options.KeepLoops = !k.tuning.Unroll
	options.Buffers = map[int]spirv.Buffer{
		cellsBinding: {Binding: len(k.Windows)}, reportBinding: {Binding: len(k.Windows) + 1}, overflowBinding: {Binding: storage},
	}
	for i, w := range k.Windows {
		options.Buffers[i] = spirv.Buffer{Binding: i, ReadOnly: !w.Writes, Aliased: k.aliased(w.Buffer)}
	}
	return l.out.Assemble(options)
}

type linker struct {
	*Kernel
	out *spirv.Kernel
}

func (l linker) hook(name string) *tile {
	return &tile{Hook: l.out.Hook(name), k: l.Kernel, length: l.length, depth: l.depth}
}

// argument, constant and feature fill the hooks that ARGUMENT and FEATURE declare.

func (l linker) argument(name string, kind argKind) {
	t := l.hook("hook_" + name)
	t.Return(t.arg(kind, 0, 0))
}

func (l linker) constant(name string, v int) {
	t := l.hook("hook_" + name)
	t.Return(t.Uint(v))
}

func (l linker) feature(name string, on bool) {
	if on {
		t := l.hook("hook_" + name)
		t.Return(t.Call("always"))
	}
}

// lookBack fills the hooks that scans and compactions share.
func (l linker) lookBack() {
	l.argument("carry_cell", argCarryCell)
	l.argument("patience", argPatience)
	l.constant("reach", min(l.tuning.Reach, l.groupSize))
	l.constant("cell_words", l.cellWords())
	l.feature("is_wide", l.wide())
	l.feature("takes_tickets", l.tuning.Tickets && !l.ordered())
	t := l.hook("hook_tile_total")
	t.Return(t.Call(l.Form.String()+"_tile_total", t.Params[0]))
}

func (l linker) scan() {
	l.lookBack()
	l.argument("stage", argStage)
	l.feature("is_ordered", l.ordered())
	l.argument("row_length", argRow)
	l.feature("has_rows", l.restarts())
	f := l.Folds[0]

	t := l.hook("hook_column")
	_, column := t.divide(t.add(t.Params[0], t.arg(argRow, 0, divisorWords)), argRow, 0)
	t.Return(column)

	t = l.hook("hook_combine")
	operand := func(total spirv.Value) spirv.Value {
		return t.value(f.Type, func(word int) spirv.Value { return t.splat(t.Part(total, word)) })
	}
	sum, high := t.Call(f.Merge(f.Type).Name(), operand(t.Params[0]), operand(t.Params[1])), t.Uint(0)
	if l.wide() {
		high = t.Part(t.word(sum, f.Type, 1), 0)
	}
	t.Return(t.Vector(t.Part(t.word(sum, f.Type, 0), 0), high))

	t = l.hook("hook_terms")
	t.startAt(t.Params[0])
	terms := t.masked(t.evaluate(&l.Body, nil)[f.Value][0], f.Type, 0)
	if !l.wide() {
		terms = t.Struct("Words2", terms, t.splat(t.Uint(0)))
	}
	t.Return(terms)

	t = l.hook("hook_totals")
	t.startAt(t.Params[0])
	totals := t.value(f.Type, func(word int) spirv.Value { return t.word(t.Params[1], op.U64, word) })
	t.store(&l.Finish, t.evaluate(&l.Finish, func(plan.Instr, int) spirv.Value { return totals }))
}

func (l linker) compact() {
	l.lookBack()
	l.constant("flags_per_row", l.length)
	l.constant("round_length", l.round)
	l.feature("packs", l.packs())
	l.feature("is_short", true)
	if l.Reports {
		t := l.hook("hook_report")
		t.Do("compact_report", t.Params...)
	}

	t := l.hook("hook_combine")
	t.Return(t.Call("compact_combine", t.Params...))

	t = l.hook("hook_flags")
	t.startAt(t.Params[0])
	flags := t.Uint(0)
	for group, keep := range t.evaluate(&l.Body, nil)[len(l.Body.Instrs)-1] {
		bit := 1 << (lanes * group)
		flags = t.add(flags, t.Call("pack", keep, t.Uint(1), t.Uints(bit, 2*bit, 4*bit, 8*bit)))
	}
	t.Return(t.Call("compact_within", flags, t.valid))

	l.emitKept(l.hook("hook_emit"))
}

func (l linker) emitKept(t *tile) {
	group := t.Params[0]
	t.length, t.positions = lanes, t.Call("compact_positions", group)
	values := t.evaluate(&l.Finish, func(plan.Instr, int) spirv.Value { return t.constant(op.I64, 0) }) // spacings come later
	if !l.packs() {
		t.Do("compact_settle")
	}
	slot := t.Call("compact_slot", group)
	for _, s := range l.Finish.Stores {
		if t.valid = t.Call("compact_range", group); l.IsSpacing(s) {
			previous := t.Call("compact_previous", group)
			values[s.Value][0] = t.Call("compact_spacing", t.positions, previous, t.arg(argGap, 0, 0), t.arg(argGap, 0, 1))
			t.valid = t.Call("compact_skip", t.valid, slot, t.arg(argGap, 0, 2))
		}
		address := t.mad(slot, t.Uint(l.Operands[s.Operand].Type.Size()), t.arg(argAddress, s.Operand, 0))
		t.storeAt(address, s.Operand, values[s.Value])
	}
}
