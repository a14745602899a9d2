package engine

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/vkops/vkops/internal/expr"
)

// resolve runs steps that hold pending nodes. It has execute compute those
// nodes, puts the results in their places, and passes on what is left.
func (d *Device) resolve(steps []expr.Step, execute func([]expr.Step) error) error {
	inputs, err := d.surveyInputs(steps)
	if err != nil {
		return err
	}
	for len(steps) > 0 {
		// Steps may be resolved together, and share kernels, up to one that changes an input.
		n := len(steps)
		if i := slices.IndexFunc(steps, inputs.changedBy); i >= 0 {
			n = i + 1
		}
		r := resolver{execute: execute, replaced: map[*expr.Node]*expr.Node{}, results: map[*expr.Node]bool{}}
		if err := r.run(slices.Clone(steps[:n])); err != nil {
			return err
		}
		steps = steps[n:]
	}
	return nil
}

// inputs are the memory that steps read.
type inputs struct {
	stored map[*storage]bool
	hosts  []*expr.Node
}

// surveyInputs also checks every tensor, so that a bad step stops the good ones too.
func (d *Device) surveyInputs(steps []expr.Step) (inputs, error) {
	in := inputs{stored: map[*storage]bool{}}
	var all []*storage
	seen := map[*expr.Node]bool{}
	var walk func(*expr.Node)
	walk = func(n *expr.Node) {
		if seen[n] {
			return
		}
		seen[n] = true
		if s, ok := n.Ref.(*storage); ok {
			in.stored[s], all = true, append(all, s)
		} else if n.Kind == expr.KindHost {
			in.hosts = append(in.hosts, n)
		}
		for _, arg := range n.Operands() {
			walk(arg)
		}
	}
	for _, step := range steps {
		walk(step.Src)
		if step.Tensor != nil {
			all = append(all, step.Tensor.Anchor.Ref.(*storage))
		}
	}
	for _, s := range all {
		if err := s.borrow(d); err != nil {
			return in, err
		}
		s.drop()
	}
	return in, nil
}

func (in inputs) changedBy(step expr.Step) bool {
	data, count := step.Data, step.Src.Shape.Count()
	switch {
	case step.Keep != nil:
		return false
	case step.Tensor != nil:
		return in.stored[step.Tensor.Anchor.Ref.(*storage)]
	case step.Slice != nil:
		data, count = step.Slice.Room()
	}
	lo := uintptr(data)
	hi := lo + uintptr(count*step.Src.Type.Size())
	return slices.ContainsFunc(in.hosts, func(n *expr.Node) bool {
		return lo < uintptr(n.Data)+uintptr(n.Bits) && uintptr(n.Data) < hi
	})
}

type resolver struct {
	execute  func([]expr.Step) error
	replaced map[*expr.Node]*expr.Node
	results  map[*expr.Node]bool // the stored tensors that it made and still owns
	required []requirement
}

// A requirement is what is left of a KindRequire node. Breaking one gives only
// zeros, so all can be checked together, just before the steps write.
type requirement struct {
	broken *expr.Node
	err    error
}

func (r *resolver) run(steps []expr.Step) error {
	defer func() {
		for n := range r.results {
			Free(n)
		}
	}()
	for {
		earlier := len(r.required) // those found in this round are substituted already
		for i := range steps {
			steps[i].Src = r.substitute(steps[i].Src)
		}
		for i := range earlier {
			broken := r.substitute(r.required[i].broken) // which may move r.required
			r.required[i].broken = broken
		}
		var roots []*expr.Node
		for _, required := range r.required {
			roots = append(roots, required.broken)
		}
		for _, step := range steps {
			roots = append(roots, step.Src)
		}
		if failed := expr.Failed(roots...); failed != nil {
			// A broken requirement would be the cause, by way of its zeros.
			r.required = slices.DeleteFunc(r.required, func(q requirement) bool { return q.broken.Pending || q.broken.Err != nil })
			return cmp.Or(r.checkRequirements(), failed.Err)
		}
		if !slices.ContainsFunc(roots, isPending) {
			break
		}
		if err := r.compact(roots); err != nil {
			return err
		}
	}
	if err := r.checkRequirements(); err != nil {
		return err
	}
	return r.finish(steps)
}

func isPending(n *expr.Node) bool { return n.Pending }

// substitute returns n with the results so far in place, and without requirements.
func (r *resolver) substitute(n *expr.Node) *expr.Node {
	if !n.Pending {
		return n
	}
	if r.replaced[n] == nil {
		args := n.Args
		for i, arg := range n.Operands() {
			args[i] = r.substitute(arg)
		}
		if n.Kind == expr.KindRequire {
			r.replaced[n], r.required = args[0], append(r.required, requirement{args[1], n.Ref.(error)})
		} else {
			r.replaced[n] = n.Rebuild(args)
		}
	}
	return r.replaced[n]
}

// compact computes the compactions under roots whose arguments can run.
func (r *resolver) compact(roots []*expr.Node) error {
	var (
		steps []expr.Step
		walk  func(*expr.Node)
	)
	seen := map[*expr.Node]bool{}
	walk = func(n *expr.Node) {
		if !n.Pending || seen[n] {
			return
		}
		seen[n] = true
		if n.Kind != expr.KindRequire && !slices.ContainsFunc(n.Operands(), isPending) {
			steps = append(steps, expr.Step{Src: n, Keep: replacement{r, n}})
		}
		for _, arg := range n.Operands() {
			walk(arg)
		}
	}
	for _, root := range roots {
		walk(root)
	}
	clear(r.replaced)
	return r.execute(steps)
}

// A replacement is the variable that receives a compaction's result.
type replacement struct {
	*resolver
	of *expr.Node
}

func (v replacement) Set(result *expr.Node) { v.replaced[v.of], v.results[result] = result, true }

func (r *resolver) checkRequirements() error {
	if len(r.required) == 0 {
		return nil
	}
	steps, broken := make([]expr.Step, len(r.required)), make([]bool, len(r.required))
	for i, required := range r.required {
		steps[i] = expr.IntoMemory(unsafe.Pointer(&broken[i]), 1, required.broken)
	}
	if err := r.execute(steps); err != nil {
		return err
	}
	if i := slices.Index(broken, true); i >= 0 {
		return r.required[i].err
	}
	return nil
}

// finish runs the resolved steps. A result that is only to be kept is handed
// over, not copied.
func (r *resolver) finish(steps []expr.Step) error {
	var rest []expr.Step
	handed := map[*expr.Node]expr.TensorVar{}
	last := map[expr.TensorVar]int{}
	for i, step := range steps {
		last[step.Keep] = i
	}
	for i, step := range steps {
		if step.Keep != nil && last[step.Keep] == i && r.results[step.Src] && handed[step.Src] == nil {
			handed[step.Src] = step.Keep
		} else {
			rest = append(rest, step)
		}
	}
	if len(rest) > 0 {
		if err := r.execute(rest); err != nil {
			return err
		}
	}
	for result, variable := range handed {
		if result.Ref != nil { // a stand-in goes to nobody
			variable.Set(result)
			delete(r.results, result)
		}
	}
	return nil
}
