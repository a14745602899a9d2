package plan

import (
	"github.com/vkops/vkops/internal/expr"
	"github.com/vkops/vkops/internal/op"
)

func (p *planner) result(n *expr.Node, terms *term, d domain) *term {
	fn := op.Func{Op: n.Op, In: n.Type, Out: n.Type}
	return p.intern(term{verb: Result, typ: n.Type, fn: fn, args: [3]*term{terms}, finishes: unique(p.domains, d)})
}

func (p *planner) fold(n *expr.Node) *term {
	x := n.Args[0]
	if x.Shape.Count() == 0 {
		return p.fixed(n.Type, 0)
	}
	d := domain{form: Reduce, shape: align(x.Shape)}
	for axis, extent := range x.Shape {
		if expr.AxisSet(n.Bits).Has(axis) && extent > 1 {
			d.reduced |= 1 << (MaxAxes - len(x.Shape) + axis)
		}
	}
	return p.result(n, p.elements(x), d)
}

func flat(count int) Vec { return align(expr.Shape{count}) }

// scanBindings are those that a scan or compaction needs for its tiles' states and its result.
const scanBindings = 2

func (p *planner) scan(n *expr.Node) *term {
	shape := flat(n.Shape.Count())
	terms := p.reshape(p.elements(n.Args[0]), align(n.Shape), shape)
	if !p.fits(scanBindings, terms) {
		terms = p.store(terms, shape)
	}
	return p.result(n, terms, domain{form: Scan, shape: shape, row: n.Shape[len(n.Shape)-1], subject: terms})
}

func (p *planner) compact(n *expr.Node, buffer int) {
	count := n.Args[0].Shape.Count()
	if count == 0 {
		return
	}
	shape := flat(count)
	keep, value := p.elements(n.Args[0]), p.intern(term{verb: Spacing, typ: op.I64})
	if n.Kind == expr.KindCompact {
		value = p.elements(n.Args[1])
	}
	if !p.fits(scanBindings, keep, value) && !keep.plain() {
		keep = p.store(keep, shape)
	}
	if !p.fits(scanBindings, keep, value) {
		value = p.store(value, shape)
	}
	out := output{dst: Operand{Buffer: buffer, Type: n.Type}, value: value, finish: true, trim: int(n.Bits)}
	p.queue(p.newJob(domain{form: Compact, shape: shape, subject: keep}, out))
}

// gather reads a table that does not fit one binding part by part, each part
// falling back on what the ones before it found.
func (p *planner) gather(n *expr.Node) *term {
	x, shape := n.Args[0], align(n.Shape)
	count, size := x.Shape.Count(), x.Type.Size()
	found := p.fixed(n.Type, 0)
	if count == 0 {
		return found
	}
	table := p.elements(x)
	contiguous := table.verb == Load && table.reads() && table.operand.Strides == dense(0, 0, x.Type, flat(count)).Strides
	if !contiguous || p.buffers[table.operand.Buffer].Home == Host {
		table = p.store(table, flat(count))
	}
	at := p.elements(n.Args[1])
	if !p.fits(3, at) {
		at = p.spill(at, shape)
	}
	part := p.limits.WindowBytes / 2 / size
	if most := p.limits.MemoryBytes; most > 0 && count*size > most {
		count = 1 // the executor will refuse the table, so its parts are not worth planning
	}
	for first := 0; first < count; first += part {
		if !p.fits(2, at, found) {
			found = p.spill(found, shape)
		}
		o := table.operand
		o.Offset, o.Strides, o.First, o.Table = o.Offset+first*size, Vec{}, first, min(part, count-first)
		found = p.intern(term{verb: Gather, typ: x.Type, args: [3]*term{at, found}, operand: o})
	}
	return found
}
