package cpu

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkops/vkops/internal/executor"
	"github.com/vkops/vkops/internal/expr"
	"github.com/vkops/vkops/internal/op"
	"github.com/vkops/vkops/internal/plan"
)

func TestCompactionsCountAgainstMemory(t *testing.T) {
	const count, resultBytes = 1000, 8000
	keepAll := &plan.Pass{
		Form: plan.Compact, Shape: []int{count},
		Operands: []plan.Operand{{Buffer: 0, Type: op.U64}, {Buffer: 1, Type: op.U64}},
		Body:     plan.Code{Instrs: []plan.Instr{{Verb: plan.Fixed, Type: op.Bool, Bits: 1}}},
		Finish: plan.Code{
			Instrs: []plan.Instr{{Verb: plan.Fixed, Type: op.U64}},
			Stores: []plan.Store{{Operand: 0}, {Operand: 1}},
		},
	}
	e := New(plan.Limits{}, func() {})
	t.Cleanup(func() { require.NoError(t, e.Close()) })
	x, err := e.Compile(t.Context(), &plan.Program{Buffers: []plan.Buffer{{Home: plan.Grown}, {Home: plan.Grown}}, Passes: []*plan.Pass{keepAll}})
	require.NoError(t, err)
	run := &executor.Run{Bindings: make([]executor.Binding, 2)}

	e.capacity = 2*resultBytes - 1
	_, err = x.Queue(t.Context(), run)
	require.ErrorIs(t, err, expr.ErrMemory)
	require.Zero(t, e.Stats().DeviceBytes)

	e.capacity++
	_, err = x.Queue(t.Context(), run)
	require.NoError(t, err)
	require.EqualValues(t, 2*resultBytes, e.Stats().DeviceBytes)
}
