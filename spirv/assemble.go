package spirv

import (
	"encoding/binary"
	"slices"
	"sync/atomic"
)

// A Buffer says how a kernel uses one of the module's bindings.
type Buffer struct {
	Binding  int  // its number in the kernel
	ReadOnly bool // which lets validation tell reads from writes
	Aliased  bool // its memory is both read and written
}

// Options complete a kernel.
type Options struct {
	Buffers map[int]Buffer // by their binding in the module
	// Round32 and Exact64 declare what the Float32 and Float64 builds need,
	// through VK_KHR_shader_float_controls.
	Round32, Exact64 bool
	// KeepLoops forbids unrolling, which costs software drivers more time to
	// compile than it saves.
	KeepLoops bool
}

// From the SPIR-V specification.
const (
	opTypeVoid          = 19
	opTypeFunction      = 33
	opConstantTrue      = 41
	opSpecConstantOp    = 52
	opMemberDecorate    = 72
	opPhi               = 245
	opBranch            = 249
	opBranchConditional = 250

	decorationBuiltIn = 11
	loopDontUnroll    = 2
)

// From SPV_KHR_float_controls.
const (
	capabilitySignedZeroInfNanPreserve = 4466
	capabilityRoundingModeRTE          = 4467
	modeSignedZeroInfNanPreserve       = 4461
	modeRoundingModeRTE                = 4462
	floatControls                      = "SPV_KHR_float_controls\x00\x00"
)

// Assemble returns the kernel, less everything that it never reaches.
func (k *Kernel) Assemble(o Options) []uint32 {
	m := k.module
	reached := map[uint32]bool{}
	for _, id := range m.entry[5:] { // the interface, which follows "main"
		reached[id] = true
	}
	k.reach(reached, m.entry[2])

	code := append(make([]uint32, 0, 1<<12), k.declared...)
	for _, f := range m.functions {
		if reached[f.id] {
			code = k.appendFunction(code, f, o)
		}
	}
	words := append(make([]uint32, 0, 1<<11+len(code)), m.words[:headerWords]...)
	words = k.appendGlobals(words, k.unused(code, reached), o)
	words = append(words, code...)
	words[boundWord] = k.nextID
	if observe := observer.Load(); observe != nil {
		(*observe)(words)
	}
	return words
}

func (k *Kernel) reach(reached map[uint32]bool, id uint32) {
	f := k.module.byID[id]
	if was := reached[id]; was || f == nil {
		reached[id] = true
		return
	}
	reached[id] = true
	uses := f.uses
	if h := k.hooks[id]; h != nil {
		uses = h.uses
	}
	for _, used := range uses {
		k.reach(reached, used)
	}
}

// declares returns the type, constant or variable that a global instruction declares, or 0.
func (in instruction) declares() uint32 {
	switch opcode := in.opcode(); {
	case opcode >= opTypeVoid && opcode <= opTypeFunction:
		return in[1]
	case opcode >= opConstantTrue && opcode <= opSpecConstantOp, opcode == opVariable:
		return in[2]
	}
	return 0
}

// unused returns, by id, the declarations and precise values that code has no need of.
func (k *Kernel) unused(code []uint32, reached map[uint32]bool) []bool {
	m := k.module
	mentioned, unused := make([]bool, k.nextID), make([]bool, k.nextID)
	mention := func(words []uint32) {
		for _, word := range words {
			if word < k.nextID { // a literal that looks like an id only keeps it needlessly
				mentioned[word] = true
			}
		}
	}
	mention(code)
	for _, in := range m.globals {
		if in.opcode() == opDecorate && in[2] == decorationBuiltIn {
			mention(in[1:2]) // the workgroup's size counts even where nothing reads it
		}
	}
	for _, in := range slices.Backward(m.globals) {
		if id := in.declares(); reached[id] || mentioned[id] && id != 0 && !m.variables[id] {
			mention(in)
		} else {
			unused[id] = id != 0
		}
	}
	for id, owner := range m.owners {
		unused[id] = owner != nil && !reached[owner.id]
	}
	return unused
}

func (k *Kernel) appendGlobals(words []uint32, unused []bool, o Options) []uint32 {
	m := k.module
	for i, in := range m.globals {
		if in.opcode() != opCapability && m.globals[i-1].opcode() == opCapability {
			words = o.appendExtension(words)
		}
		subject := in.declares()
		if in.opcode() == opDecorate || in.opcode() == opMemberDecorate {
			subject = in[1]
		}
		if unused[subject] {
			continue
		}
		if in.opcode() == opDecorate && in[2] == decorationBinding {
			words = o.Buffers[int(in[3])].appendDecorations(words, subject)
			continue
		}
		words = append(words, in...)
		if in.opcode() == opExecutionMode {
			words = o.appendModes(words, in[1])
		}
	}
	return words
}

func (o Options) appendExtension(words []uint32) []uint32 {
	if !o.Round32 {
		return words
	}
	words = emit(words, opCapability, capabilityRoundingModeRTE)
	if o.Exact64 {
		words = emit(words, opCapability, capabilitySignedZeroInfNanPreserve)
	}
	var name []uint32
	for i := 0; i < len(floatControls); i += 4 {
		name = append(name, binary.LittleEndian.Uint32([]byte(floatControls[i:])))
	}
	return emit(words, opExtension, name...)
}

func (o Options) appendModes(words []uint32, entry uint32) []uint32 {
	if o.Round32 {
		words = emit(words, opExecutionMode, entry, modeRoundingModeRTE, 32)
	}
	if o.Exact64 {
		words = emit(words, opExecutionMode, entry, modeRoundingModeRTE, 64)
		words = emit(words, opExecutionMode, entry, modeSignedZeroInfNanPreserve, 64)
	}
	return words
}

func (b Buffer) appendDecorations(words []uint32, variable uint32) []uint32 {
	words = emit(words, opDecorate, variable, decorationBinding, uint32(b.Binding))
	if b.ReadOnly {
		words = emit(words, opDecorate, variable, decorationNonWritable)
	}
	if b.Aliased {
		words = emit(words, opDecorate, variable, decorationAliased)
	}
	return words
}

func (k *Kernel) appendFunction(words []uint32, f *function, o Options) []uint32 {
	h := k.hooks[f.id]
	for _, in := range f.code {
		words = append(words, in...)
		if in.opcode() == opLoopMerge && o.KeepLoops {
			words[len(words)-1] = loopDontUnroll
		}
		if h == nil || in.opcode() != opLabel {
			continue
		}
		words = append(words, h.code...)
		if h.result.id == 0 {
			words = emit(words, opReturn)
		} else {
			words = emit(words, opReturnValue, h.result.id)
		}
		return emit(words, opFunctionEnd)
	}
	return words
}

var observer atomic.Pointer[func([]uint32)]

// Observe has f called with each kernel that is assembled from now on, on any
// goroutine, so that a test can validate it. f must not change the words.
func Observe(f func(words []uint32)) { observer.Store(&f) }
