package kernel

import (
	"slices"
	"strconv"

	"github.com/vkops/vkops/internal/op"
	"github.com/vkops/vkops/internal/plan"
	"github.com/vkops/vkops/spirv"
)

// laneWeight is the most that is compiled for four lanes in a small pass. One
// lane compiles several times faster, and runs half as fast.
const laneWeight = 47

// goesByLane reports whether code is so long that its calls should be compiled
// for one lane, in a loop over the four.
func (k *Kernel) goesByLane(code *plan.Code) bool {
	weight := 0
	for _, in := range code.Instrs {
		if in.Verb == plan.Call {
			weight += callWeight(in.Func)
		}
	}
	// A late tile is computed any number of times, so a loop in each call could reach lavapipe's cap.
	capped := !k.tuning.Unroll && (k.Form == plan.Scan || k.Form == plan.Compact)
	return weight > laneWeight && (capped || k.small())
}

// derived reports whether an instruction takes the values of others.
func derived(in plan.Instr) bool { return in.Verb == plan.Call || in.Verb == plan.Gather }

// outputs returns the derived instructions whose values are needed beyond code.
func (k *Kernel) outputs(code *plan.Code) []int {
	needed := make([]bool, len(code.Instrs))
	needed[len(needed)-1] = true // a compaction's flags
	for _, s := range code.Stores {
		needed[s.Value] = true
	}
	if code == &k.Body {
		for _, f := range k.Folds {
			needed[f.Value] = true
		}
	}
	var calls []int
	for i, in := range code.Instrs {
		if needed[i] && derived(in) {
			calls = append(calls, i)
		}
	}
	return calls
}

// callByLane appends a group's outputs to values, which has all that are not derived.
func (t *tile) callByLane(code *plan.Code, values [][]spirv.Value, group int) {
	outputs := t.k.outputs(code)
	state := []spirv.Value{t.Uint(0)} // the lane, and then the words of the outputs
	for _, i := range outputs {
		state = append(state, slices.Repeat([]spirv.Value{t.Uints(0, 0, 0, 0)}, code.Instrs[i].Type.Words())...)
	}
	state = t.Loop(state, func(state []spirv.Value) ([]spirv.Value, spirv.Value) {
		results := t.callLane(code, values, group, state[0])
		next := []spirv.Value{t.add(state[0], t.Uint(1))}
		for _, i := range outputs {
			typ := code.Instrs[i].Type
			for word := range typ.Words() {
				next = append(next, t.Call("advanced", state[len(next)], t.word(results[i], typ, word)))
			}
		}
		return next, t.Call("lane_exists", next[0])
	})
	words := state[1:]
	for _, i := range outputs {
		typ := code.Instrs[i].Type
		values[i] = append(values[i], t.value(typ, func(word int) spirv.Value { return words[word] }))
		words = words[typ.Words():]
	}
}

// callLane returns each instruction's value in one lane of a group.
func (t *tile) callLane(code *plan.Code, values [][]spirv.Value, group int, lane spirv.Value) []spirv.Value {
	results := make([]spirv.Value, len(code.Instrs))
	for i, in := range code.Instrs {
		var args []spirv.Value
		for _, input := range in.Inputs() {
			args = append(args, results[input])
		}
		switch in.Verb {
		case plan.Call:
			results[i] = t.Call(in.Func.Name(), args...)
		case plan.Gather:
			spread := func(v spirv.Value, typ op.Type) spirv.Value {
				return t.value(typ, func(word int) spirv.Value { return t.splat(t.word(v, typ, word)) })
			}
			found := t.gather(in.Index, spread(args[0], op.U64), spread(args[1], in.Type))
			results[i] = t.laneOf(found, in.Type, t.Uint(0))
		default:
			results[i] = t.laneOf(values[i][group], in.Type, lane)
		}
	}
	return results
}

func (t *tile) laneOf(v spirv.Value, typ op.Type, lane spirv.Value) spirv.Value {
	words := make([]spirv.Value, typ.Words())
	for i := range words {
		words[i] = t.Call("lane_at", t.word(v, typ, i), lane)
	}
	if len(words) == 1 {
		return words[0]
	}
	return t.Struct("LaneWords"+strconv.Itoa(len(words)), words...)
}
