package tests

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/vkops/vkops/internal/engine"
	"github.com/vkops/vkops/internal/plan"
	"github.com/vkops/vkops/ops"
	"github.com/vkops/vkops/reference"
)

func setFlag(t *testing.T, name, value string) {
	old := flag.Lookup(name).Value.String()
	require.NoError(t, flag.Set(name, value))
	t.Cleanup(func() { require.NoError(t, flag.Set(name, old)) })
}

// A scale is the size of the tensors in a random formula, and how many formulas each kind of device gets.
type scale struct {
	maxElements    int
	extents, terms []int // of any axis, and of a reduced one
	depth          int
	software, gpu  string
	goDevice       string
}

func TestRandomFormulasOverRandomViews(t *testing.T) {
	checkRandomFormulas(t, scale{
		maxElements: 6000, extents: []int{3, 5, 2, 4, 16, 1, 33, 7, 130, 1025, 0}, terms: []int{3, 2, 4, 1, 17, 300}, depth: 4,
		software: "12", gpu: "100", goDevice: "2000",
	})
}

// Only large tensors reach several levels of partial sums, batches of tiles and the layouts for short axes.
func TestRandomFormulasOverLargeViews(t *testing.T) {
	checkRandomFormulas(t, scale{
		maxElements: 1 << 20, extents: []int{1001, 3, 20011, 128, 4, 100, 5, 4096}, terms: []int{100, 3, 5000, 4, 40000, 12}, depth: 2,
		software: "3", gpu: "100", goDevice: "40",
	})
}

func checkRandomFormulas(t *testing.T, s scale) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		setFlag(t, "rapid.seed", "1")
	}
	setFlag(t, "rapid.nofailfile", "true")
	for _, g := range targets {
		// rapid takes its count from a flag, so devices take turns.
		t.Run(g.label(), func(t *testing.T) {
			checks := map[string]string{"software": s.software, "go": s.goDevice}[g.info.Kind]
			setFlag(t, "rapid.checks", cmp.Or(os.Getenv("VKOPS_CHECKS"), checks, s.gpu))
			variants := []variant{asIs, asGPU, tiny}
			if s.maxElements > 1<<16 {
				variants[2] = modest
			}
			g.eachVariant(t, func(t *testing.T, d *ops.Device) {
				rapid.Check(t, func(t *rapid.T) { rapid.SampledFrom(everyNumber).Draw(t, "type").randomFormula(t, d, s) })
			}, variants...)
		})
	}
}

// modest cuts a large tensor into tens of pieces, where tiny would make thousands.
var modest = variant{"modest", engine.Options{Limits: plan.Limits{WindowBytes: 1 << 17, AllocationBytes: 1 << 19}}}

// A term is a formula, its elements as package reference computes them, and its text.
type term[T reference.Number] struct {
	ops.Tensor[T]
	data []T
	text string
}

// A generator makes random formulas whose stored operands all lie in one tensor, so that they often overlap.
type generator[T reference.Number] struct {
	*rapid.T
	scale
	pool term[T]
}

// randomFormula runs a few steps that write into the pool, then reads it and one more formula back.
func (numberOf[T]) randomFormula(t *rapid.T, d *ops.Device, s scale) {
	data := noise[T](1, 2*s.maxElements)
	stored, err := ops.Clone(t.Context(), d, ops.Of(data))
	require.NoError(t, err)
	defer func() { require.NoError(t, stored.Close()) }()
	g := &generator[T]{t, s, term[T]{stored, data, "pool"}}

	var steps []ops.Step
	for range g.between(0, 2) {
		shape := g.shape()
		source, views := g.formula(shape, s.depth-1), g.place(shape, 2)
		t.Logf("pool%v = %s", views, source.text)
		steps = append(steps, ops.Into(viewed(stored, views...), source.Tensor))
		g.pool.data = written(g.pool.data, layoutOf([]int{len(data)}, views...), source.data)
	}
	last := g.formula(g.shape(), s.depth)
	t.Logf("result = %s", last.text)
	result, pool := gives(last.Tensor, last.data...), gives(stored, g.pool.data...)
	require.NoError(t, d.Run(t.Context(), append(steps, result.step, pool.step)...))
	require.NoError(t, pool.check(), "pool")
	require.NoError(t, result.check(), "result")
}

func (g *generator[T]) between(lo, hi int) int { return rapid.IntRange(lo, hi).Draw(g.T, "n") }

func oneOf[V any](t *rapid.T, choices ...V) V {
	return choices[rapid.IntRange(0, len(choices)-1).Draw(t, "choice")]
}

func (g *generator[T]) shape() []int {
	var shape []int
	for range oneOf(g.T, 2, 1, 3, 4, 0) {
		if extent := oneOf(g.T, g.extents...); product(shape)*extent <= g.maxElements/2 {
			shape = append(shape, extent)
		}
	}
	return shape
}

// source returns a view that gives shape, and the shape to apply it to.
func (g *generator[T]) source(shape []int) (view, []int) {
	from := slices.Clone(shape)
	v := reshape(shape...)
	if len(shape) == 0 {
		return index(0, 1), []int{3}
	}
	axis := g.between(0, len(shape)-1)
	switch g.between(0, 4) {
	case 0:
		lo := g.between(0, 5)
		v, from[axis] = slice(axis, lo, lo+shape[axis]), lo+shape[axis]+g.between(0, 3)
	case 1:
		order := rapid.Permutation(counting[int](len(shape))).Draw(g.T, "order")
		for axis, old := range order {
			from[old] = shape[axis]
		}
		v = transpose(order...)
	case 2:
		step := g.between(2, 4)
		v, from[axis] = stride(axis, step), shape[axis]*step
	case 3:
		v, from = index(axis, g.between(0, 2)), slices.Insert(from, axis, 3)
	case 4:
		from = oneOf(g.T, []int{product(shape)}, fromACL(shape...))
	}
	if product(from) > g.maxElements || len(from) > 8 {
		return reshape(shape...), shape
	}
	return v, from
}

// place returns views that make a writable tensor of the given shape out of the pool.
func (g *generator[T]) place(shape []int, depth int) []view {
	if depth == 0 || g.between(0, 2) == 0 {
		start := g.between(0, g.maxElements)
		return []view{slice(0, start, start+product(shape)), reshape(shape...)}
	}
	v, from := g.source(shape)
	return append(g.place(from, depth-1), v)
}

func (x term[T]) through(shape []int, views ...view) term[T] {
	return term[T]{viewed(x.Tensor, views...), read(x.data, layoutOf(shape, views...)), fmt.Sprint(x.text, views)}
}

// formula returns a random term of the given shape.
func (g *generator[T]) formula(shape []int, depth int) term[T] {
	if depth == 0 {
		return g.leaf(shape)
	}
	return oneOf(g.T, g.binary, g.viewOf, g.binary, g.choice, g.cast, g.alongRows, g.reduction, g.gather,
		func(shape []int, _ int) term[T] { return g.leaf(shape) })(shape, depth-1)
}

func (g *generator[T]) leaf(shape []int) term[T] {
	if g.between(0, 2) < 2 {
		return g.pool.through([]int{len(g.pool.data)}, g.place(shape, 1)...)
	}
	data := ordinary[T](g.between(0, 9), product(shape))
	return term[T]{ops.Of(data).Reshape(shape...), data, fmt.Sprint("Of", shape)}
}

func (g *generator[T]) viewOf(shape []int, depth int) term[T] {
	v, from := g.source(shape)
	return g.formula(from, depth).through(from, v)
}

// operand returns a term that broadcasts to shape, with its data already broadcast.
func (g *generator[T]) operand(shape []int, depth int) term[T] {
	if g.between(0, 4) == 4 {
		v := ordinary[T](g.between(0, 9), 1)
		return term[T]{ops.Const(v[0]), slices.Repeat(v, product(shape)), fmt.Sprint(v[0])}
	}
	from := slices.Clone(shape[g.between(0, len(shape)/2):])
	for axis := range from {
		if g.between(0, 3) == 3 {
			from[axis] = 1
		}
	}
	if product(from) > g.maxElements { // an empty shape may have long axes
		from = shape
	}
	x := g.formula(from, depth)
	x.data = read(x.data, layoutOf(from, broadcast(shape...)))
	return x
}

func (g *generator[T]) binary(shape []int, depth int) term[T] {
	type operation struct {
		name      string
		formula   func(a, b ops.Tensor[T]) ops.Tensor[T]
		reference func(dst, a, b []T)
	}
	o := oneOf(g.T,
		operation{"Add", ops.Add[T, ops.Tensor[T]], reference.Add[T]},
		operation{"Sub", ops.Sub[T, ops.Tensor[T]], reference.Sub[T]},
		operation{"Mul", ops.Mul[T, ops.Tensor[T]], reference.Mul[T]},
		operation{"AbsDiff", ops.AbsDiff[T, ops.Tensor[T]], reference.AbsDiff[T]},
		operation{"Minimum", ops.Minimum[T, ops.Tensor[T]], reference.Minimum[T]})
	a := g.formula(shape, depth)
	b := a
	if g.between(0, 5) < 5 {
		b = g.operand(shape, depth)
	}
	return term[T]{o.formula(a.Tensor, b.Tensor), zipped(o.reference, a.data, b.data), fmt.Sprintf("%s(%s, %s)", o.name, a.text, b.text)}
}

func (g *generator[T]) choice(shape []int, depth int) term[T] {
	a, b, limit := g.formula(shape, depth), g.operand(shape, depth), g.operand(shape, 0)
	data := make([]T, len(a.data))
	reference.Where(data, zipped(reference.Less[T], a.data, limit.data), a.data, b.data)
	text := fmt.Sprintf("Where(a < %s, a = %s, %s)", limit.text, a.text, b.text)
	return term[T]{ops.Where(ops.Less(a.Tensor, limit.Tensor), a.Tensor, b.Tensor), data, text}
}

func (g *generator[T]) cast(shape []int, depth int) term[T] {
	return oneOf(g.T, byWayOf[int16, T], byWayOf[float32, T], byWayOf[uint8, T], byWayOf[int64, T])(g.formula(shape, depth))
}

func byWayOf[W, T reference.Number](x term[T]) term[T] {
	return term[T]{ops.Cast[T](ops.Cast[W](x.Tensor)), converted[T](converted[W](x.data)), fmt.Sprintf("%s(%s)", elemOf[W]{}, x.text)}
}

// alongRows applies an operation that looks at neighbours.
func (g *generator[T]) alongRows(shape []int, depth int) term[T] {
	x := g.formula(shape, depth)
	if len(shape) == 0 {
		return x
	}
	n := shape[len(shape)-1]
	switch g.between(0, 2) {
	case 0:
		by, fill := g.between(-5, 5), converted[T]([]int{9})[0]
		data := byRow(x.data, n, func(dst, row []T) { reference.Shift(dst, row, by, fill) })
		return term[T]{ops.Shift(x.Tensor, by, 9), data, fmt.Sprintf("Shift(%s, %d)", x.text, by)}
	case 1:
		return term[T]{ops.AdjacentDifference(x.Tensor), byRow(x.data, n, reference.AdjacentDifference[T]), "AdjacentDifference(" + x.text + ")"}
	}
	data := byRow(less[T]().tails(x.data, n, nil), n, reference.CumSum[T, bool])
	return term[T]{ops.CumSum[T](ops.FlagTails(x.Tensor, ops.Less)), data, "CumSum(FlagTails(" + x.text + "))"}
}

func (g *generator[T]) reduction(shape []int, depth int) term[T] {
	axis := g.between(0, len(shape))
	from := slices.Insert(slices.Clone(shape), axis, oneOf(g.T, g.terms...))
	if product(from) > g.maxElements || len(from) > 8 {
		return g.formula(shape, depth)
	}
	x := g.formula(from, depth)
	if isFloat[T]() || g.between(0, 1) == 0 {
		return term[T]{ops.Max(x.Tensor, axis), reduced(x.data, from, []int{axis}, reference.Max[T]), fmt.Sprintf("Max(%s, %d)", x.text, axis)}
	}
	if g.between(0, 1) == 0 {
		sums := converted[T](reduced(x.data, from, []int{axis}, reference.Sum[int64, T]))
		return term[T]{ops.Cast[T](ops.Sum[int64](x.Tensor, axis)), sums, fmt.Sprintf("Sum[int64](%s, %d)", x.text, axis)}
	}
	return term[T]{ops.Sum[T](x.Tensor, axis), reduced(x.data, from, []int{axis}, reference.Sum[T, T]), fmt.Sprintf("Sum(%s, %d)", x.text, axis)}
}

func (g *generator[T]) gather(shape []int, depth int) term[T] {
	x := g.formula(g.shape(), depth)
	if len(x.data) == 0 {
		return g.leaf(shape)
	}
	at := below[int](1, product(shape), len(x.data))
	return term[T]{ops.Gather(x.Tensor, ops.Of(at).Reshape(shape...)), read(x.data, layout{at: at}), fmt.Sprintf("Gather(%s, %v)", x.text, shape)}
}
