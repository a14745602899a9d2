package cpu

import (
	"github.com/vkops/vkops/internal/op"
	"github.com/vkops/vkops/internal/plan"
)

// A fold is a plan.Fold with its loops and its places in memory.
type fold struct {
	plan.Fold
	terms  int         // the instruction to read: Value, or what that is cheaply made from
	term   op.Type     // its type
	reduce op.Loop     // takes a block of terms to one, if reference has such a loop
	halve  op.Loop     // combines terms in pairs otherwise
	widen  op.Loop     // takes what is left to Type; nil if it is that already
	merge  op.Loop     // combines accumulators
	join   *plan.Instr // set if terms are keys, to be joined with falling positions

	reduced, widened int // registers
	state            int // the accumulators' offset in a state
}

// width returns how many results a block of terms contributes to.
func (p *pass) width(count int) int {
	if p.Reduced.Has(p.axis) {
		return 1
	}
	return count
}

func (p *pass) planFolds() {
	for _, planned := range p.Folds {
		f := p.newFold(planned)
		f.state = p.stateBytes
		p.folds = append(p.folds, f)
		p.stateBytes += (p.width(p.length)*f.Type.Size() + cacheLine - 1) &^ (cacheLine - 1)
	}
}

func (p *pass) newFold(planned plan.Fold) fold {
	f := fold{Fold: planned, terms: p.unwidened(planned, planned.Value), merge: planned.Merge(planned.Type).Reference()}
	left := p.Body.Instrs[f.terms].Type
	if p.Reduced.Has(p.axis) {
		left = p.planReduction(&f)
	}
	f.term, f.widen = p.Body.Instrs[f.terms].Type, op.Func{Op: op.Wrap, In: left, Out: f.Type}.Reference()
	f.reduced, f.widened = p.room(max(p.length*f.term.Size(), 8)), p.register(f.Type)
	return f
}

// unwidened returns instruction k, or its argument if k only widens terms that f can take as they are.
func (p *pass) unwidened(f plan.Fold, k int) int {
	in := &p.Body.Instrs[k]
	from := in.Func.In
	if in.Verb != plan.Call || in.Func.Op != op.Wrap || from.Size() >= in.Type.Size() || in.Type.Size() > 8 {
		return k
	}
	if from.Signed() && (f.Op != op.Add || !in.Type.Signed() && in.Type != f.Type) {
		return k // the sign must reach only so far
	}
	return in.Args[0]
}

// planReduction chooses how f takes a block of terms to one, and returns the type of that one.
func (p *pass) planReduction(f *fold) op.Type {
	in, kind := &p.Body.Instrs[f.terms], op.Sum
	switch {
	case f.Op == op.Maximum:
		kind = op.Greatest
		if in.Verb == plan.Call && in.Func.Op == op.Join && p.falls(&p.Body.Instrs[in.Args[1]]) {
			f.join, f.terms = in, p.unwidened(f.Fold, in.Args[0])
		}
	case squares(in):
		kind, f.terms = op.SumOfSquares, in.Args[0]
	}
	term := p.Body.Instrs[f.terms].Type
	reduce, left := op.Reduction{Kind: kind, In: term}.Reference()
	if f.reduce = reduce; reduce == nil {
		f.terms, left = f.Value, p.Body.Instrs[f.Value].Type
		f.halve, f.join = f.Merge(left).Reference(), nil
	}
	return left
}

// falls reports whether in is a ramp that falls along a block.
func (p *pass) falls(in *plan.Instr) bool {
	return in.Verb == plan.Load && p.Operands[in.Index].Buffer == plan.NoBuffer && p.Operands[in.Index].Strides[p.axis] < 0
}

// squares reports whether in squares its first argument.
func squares(in *plan.Instr) bool {
	product := in.Func.Op == op.Mul || in.Func.Op == op.QuickMul
	return in.Verb == plan.Call && (in.Func.Op == op.Square || product && in.Type == op.F64 && in.Args[0] == in.Args[1])
}
