package plan

import (
	"cmp"
	"math"
	"slices"

	"github.com/vkops/vkops/internal/expr"
)

func (p *planner) program() *Program {
	program := &Program{Buffers: p.buffers}
	for _, j := range p.jobs {
		program.Passes = append(program.Passes, j.pass())
	}
	program.findLifetimes()
	return program
}

func (p *Program) findLifetimes() {
	for i := range p.Buffers {
		p.Buffers[i].First, p.Buffers[i].Last = -1, -1
	}
	for i, pass := range p.Passes {
		for _, o := range pass.Operands {
			if o.Buffer == NoBuffer {
				continue
			}
			b := &p.Buffers[o.Buffer]
			if b.First < 0 {
				b.First = i
			}
			b.Last = i
		}
	}
}

// A coder appends terms to one Code of a pass.
type coder struct {
	pass   *Pass
	code   *Code
	body   *coder
	values map[*term]int
	loads  map[Operand]int // shared by both coders
}

func (c *coder) value(t *term) int {
	if index, ok := c.values[t]; ok {
		return index
	}
	in := Instr{Verb: t.verb, Type: t.typ, Index: t.index, Bits: t.bits}
	if t.verb == Result {
		in.Index = len(c.pass.Folds)
		c.pass.Folds = append(c.pass.Folds, Fold{Op: t.fn.Op, Type: t.typ, Value: c.body.value(t.args[0])})
	} else {
		in.Func = t.fn
		for i := range in.Inputs() {
			in.Args[i] = c.value(t.args[i])
		}
	}
	if t.verb == Load || t.verb == Gather {
		if _, ok := c.loads[t.operand]; !ok {
			c.loads[t.operand] = len(c.pass.Operands)
			c.pass.Operands = append(c.pass.Operands, t.operand)
		}
		in.Index = c.loads[t.operand]
	}
	c.values[t] = len(c.code.Instrs)
	c.code.Instrs = append(c.code.Instrs, in)
	return c.values[t]
}

func (j *job) pass() *Pass {
	pass := &Pass{Form: j.form, Shape: slices.Clone(j.shape[:]), Reduced: j.reduced, Row: j.row}
	body := &coder{pass: pass, code: &pass.Body, values: map[*term]int{}, loads: map[Operand]int{}}
	finish := &coder{pass: pass, code: &pass.Finish, values: map[*term]int{}, loads: body.loads, body: body}
	if j.form == Compact {
		body.value(j.subject)
	}
	for _, out := range j.outputs {
		c := body
		if out.finish {
			c = finish
		}
		value := c.value(out.value)
		c.code.Stores = append(c.code.Stores, Store{Operand: len(pass.Operands), Value: value, Trim: out.trim})
		pass.Operands = append(pass.Operands, out.dst)
	}
	pass.LayOut()
	return pass
}

// LayOut orders p's axes as they lie in memory, and merges those that every
// operand walks evenly, so that a contiguous tensor of any rank has one axis.
func (p *Pass) LayOut() {
	var order []int
	for axis, extent := range p.Shape {
		if extent > 1 {
			order = append(order, axis)
		}
	}
	lead := p.lead()
	distance := func(axis int) int {
		return cmp.Or(max(lead.Strides[axis], -lead.Strides[axis]), math.MaxInt)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(distance(b), distance(a)) })

	var (
		shape   []int
		reduced expr.AxisSet
	)
	strides := make([]Vec, len(p.Operands))
	for i, axis := range order {
		if i == 0 || !p.continues(order[i-1], axis) {
			shape = append(shape, 1)
		}
		last := len(shape) - 1
		shape[last] *= p.Shape[axis]
		if p.Reduced.Has(axis) {
			reduced |= 1 << last
		}
		for k := range p.Operands {
			strides[k][last] = p.Operands[k].Strides[axis]
		}
	}
	if shape == nil {
		shape = []int{1}
	}
	p.Shape, p.Reduced = shape, reduced
	for k := range p.Operands {
		p.Operands[k].Strides = strides[k]
	}
}

// continues reports whether a step along outer is a whole walk along inner.
func (p *Pass) continues(outer, inner int) bool {
	for _, o := range p.Operands {
		if o.Strides[outer] != o.Strides[inner]*p.Shape[inner] {
			return false
		}
	}
	return p.Reduced.Has(outer) == p.Reduced.Has(inner)
}

// lead returns the operand whose order matters most: the first destination of
// the body, since scattered writes cost more than scattered reads, or else the
// largest source.
func (p *Pass) lead() Operand {
	if len(p.Body.Stores) > 0 {
		return p.Operands[p.Body.Stores[0].Operand]
	}
	var lead Operand
	most := 0
	for k, o := range p.Operands {
		if bytes := p.Footprint(k); bytes > most && !p.Writes(k) {
			lead, most = o, bytes
		}
	}
	return lead
}

// Footprint returns the bytes of memory that an operand touches.
func (p *Pass) Footprint(operand int) int {
	o := &p.Operands[operand]
	if o.Buffer == NoBuffer {
		return 0
	}
	bytes := o.Type.Size()
	for axis, extent := range p.Shape {
		if o.Strides[axis] != 0 {
			bytes *= extent
		}
	}
	return bytes
}
