package spirv

import (
	"encoding/binary"
	"fmt"
	"slices"
)

// A Value is a SPIR-V value and its type.
type Value struct{ id, typ uint32 }

// A Kernel is a module whose hooks are being filled. Its methods panic on a name
// that the module lacks or a type that does not fit, since only a fault in vkops
// itself can cause either.
type Kernel struct {
	module   *Module
	nextID   uint32
	declared []uint32 // new constants, types and variables
	known    map[string]uint32
	hooks    map[uint32]*Hook
}

// Link starts a kernel.
func (m *Module) Link() *Kernel {
	return &Kernel{module: m, nextID: m.words[boundWord], known: map[string]uint32{}, hooks: map[uint32]*Hook{}}
}

func (k *Kernel) newID() uint32 {
	k.nextID++
	return k.nextID - 1
}

func emit(words []uint32, opcode uint32, operands ...uint32) []uint32 {
	return append(append(words, uint32(len(operands)+1)<<16|opcode), operands...)
}

// once appends an instruction with a result to *code, unless known has the same one.
func (k *Kernel) once(known map[string]uint32, code *[]uint32, opcode, typ uint32, operands ...uint32) Value {
	key := make([]byte, 0, 64)
	for _, word := range append([]uint32{opcode, typ}, operands...) {
		key = binary.LittleEndian.AppendUint32(key, word)
	}
	id, ok := known[string(key)]
	if !ok {
		id = k.newID()
		known[string(key)] = id
		*code = emit(*code, opcode, append([]uint32{typ, id}, operands...)...)
	}
	return Value{id, typ}
}

func ids(values []Value) []uint32 {
	words := make([]uint32, len(values))
	for i, v := range values {
		words[i] = v.id
	}
	return words
}

// Uint returns the low 32 bits of v as a constant.
func (k *Kernel) Uint(v int) Value {
	return k.once(k.known, &k.declared, opConstant, k.module.uint, uint32(v))
}

// Uints returns a constant vector.
func (k *Kernel) Uints(v ...int) Value {
	parts := make([]uint32, len(v))
	for i := range v {
		parts[i] = k.Uint(v[i]).id
	}
	return k.once(k.known, &k.declared, opConstantComposite, k.module.uvec[len(v)], parts...)
}

// A Variable keeps a value from one hook to another, within an invocation.
type Variable Value

// Variable returns a new variable of like's type, which starts as zeros.
func (k *Kernel) Variable(like Value) Variable {
	zero := k.once(k.known, &k.declared, opConstantNull, like.typ)
	pointer, id := k.newID(), k.newID()
	k.declared = emit(k.declared, opTypePointer, pointer, storagePrivate, like.typ)
	k.declared = emit(k.declared, opVariable, pointer, id, storagePrivate, zero.id)
	return Variable{id, like.typ}
}

// A Hook is the new body of an empty function: a list of calls, in which equal
// ones that return a value are made once.
type Hook struct {
	*Kernel
	Params []Value
	code   []uint32
	uses   []uint32
	values map[string]uint32
	result Value
}

func (k *Kernel) function(name string) *function {
	f := k.module.byID[k.module.names[name]]
	if f == nil {
		panic("spirv: no function " + name)
	}
	return f
}

// Hook starts the body of the named function.
func (k *Kernel) Hook(name string) *Hook {
	f := k.function(name)
	k.hooks[f.id] = &Hook{Kernel: k, Params: f.parameters, values: map[string]uint32{}}
	return k.hooks[f.id]
}

func (h *Hook) callee(name string, args []Value) (f *function, operands []uint32) {
	for _, id := range h.module.overloads[name] {
		f = h.module.byID[id]
		if f != nil && slices.EqualFunc(args, f.parameters, func(a, b Value) bool { return a.typ == b.typ }) {
			h.uses = append(h.uses, id)
			return f, append([]uint32{id}, ids(args)...)
		}
	}
	panic(fmt.Sprintf("spirv: no function %s takes %v", name, args))
}

// Call returns the result of a function that has no effect.
func (h *Hook) Call(name string, args ...Value) Value {
	f, operands := h.callee(name, args)
	return h.once(h.values, &h.code, opFunctionCall, f.result, operands...)
}

// Do calls a function for its effect.
func (h *Hook) Do(name string, args ...Value) {
	f, operands := h.callee(name, args)
	h.code = emit(h.code, opFunctionCall, append([]uint32{f.result, h.newID()}, operands...)...)
}

// Vector returns the vector of 2 to 4 uints.
func (h *Hook) Vector(parts ...Value) Value {
	return h.once(h.values, &h.code, opCompositeConstruct, h.module.uvec[len(parts)], ids(parts)...)
}

// Struct returns a value of the named type.
func (h *Hook) Struct(name string, members ...Value) Value {
	return h.once(h.values, &h.code, opCompositeConstruct, h.module.names[name], ids(members)...)
}

// Part returns one component of a vector, or one member of a struct.
func (h *Hook) Part(v Value, i int) Value {
	return h.once(h.values, &h.code, opCompositeExtract, h.module.members[v.typ][i], v.id, uint32(i))
}

// Get reads a variable.
func (h *Hook) Get(v Variable) Value {
	id := h.newID()
	h.code = emit(h.code, opLoad, v.typ, id, v.id)
	return Value{id, v.typ}
}

// Set writes a variable.
func (h *Hook) Set(v Variable, to Value) { h.code = emit(h.code, opStore, v.id, to.id) }

// Loop runs body until the bool that it gives is false, and returns the last
// state. body takes the state that it gave on the trip before, or first.
func (h *Hook) Loop(first []Value, body func(state []Value) (next []Value, again Value)) []Value {
	before, header, inside, latch, after := h.newID(), h.newID(), h.newID(), h.newID(), h.newID()
	jump := func(label uint32) { h.code = emit(emit(h.code, opBranch, label), opLabel, label) }
	jump(before)
	jump(header)
	state, pending := make([]Value, len(first)), make([]int, len(first))
	for i, v := range first {
		state[i] = Value{h.newID(), v.typ}
		h.code = emit(h.code, opPhi, v.typ, state[i].id, v.id, before, 0, latch)
		pending[i] = len(h.code) - 2
	}
	h.code = emit(h.code, opLoopMerge, after, latch, loopDontUnroll)
	jump(inside)
	next, again := body(state)
	for i, at := range pending {
		h.code[at] = next[i].id
	}
	jump(latch)
	h.code = emit(emit(h.code, opBranchConditional, again.id, header, after), opLabel, after)
	return next
}

// Return makes v the hook's result.
func (h *Hook) Return(v Value) { h.result = v }
