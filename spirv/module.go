// Package spirv holds vkops' compiled shaders, and the linker that makes a
// kernel of them at run time by filling hook functions with calls.
package spirv

import (
	_ "embed"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
)

var (
	//go:embed portable.spv
	portableCode []byte
	//go:embed float32.spv
	float32Code []byte
	//go:embed float64.spv
	float64Code []byte
)

// The builds of the shaders. They have the same functions, which give the same bits.
var (
	// Portable needs nothing beyond Vulkan 1.1.
	Portable = embedded(portableCode)
	// Float32 needs float32 arithmetic that rounds to nearest even.
	Float32 = embedded(float32Code)
	// Float64 also needs float64 that does so, and that keeps infinities, NaNs and signed zeros.
	Float64 = embedded(float64Code)
)

func embedded(code []byte) func() *Module {
	return sync.OnceValue(func() *Module {
		m, err := Parse(code)
		if err != nil {
			panic("spirv: an embedded module is damaged: " + err.Error())
		}
		return m
	})
}

// Numbers from the SPIR-V specification.
const (
	magic       = 0x07230203
	headerWords = 5
	versionWord = 1
	boundWord   = 3

	opSource             = 3
	opSourceExtension    = 4
	opName               = 5
	opMemberName         = 6
	opExtension          = 10
	opEntryPoint         = 15
	opExecutionMode      = 16
	opCapability         = 17
	opTypeInt            = 21
	opTypeVector         = 23
	opTypeStruct         = 30
	opTypePointer        = 32
	opConstant           = 43
	opConstantComposite  = 44
	opConstantNull       = 46
	opFunction           = 54
	opFunctionParameter  = 55
	opFunctionEnd        = 56
	opFunctionCall       = 57
	opVariable           = 59
	opLoad               = 61
	opStore              = 62
	opDecorate           = 71
	opCompositeConstruct = 80
	opCompositeExtract   = 81
	opLoopMerge          = 246
	opLabel              = 248
	opReturn             = 253
	opReturnValue        = 254

	modelGLCompute = 5
	modeLocalSize  = 17

	storageUniform = 2
	storagePrivate = 6
	storageBuffer  = 12

	decorationBufferBlock   = 3
	decorationAliased       = 20
	decorationNonWritable   = 24
	decorationBinding       = 33
	decorationDescriptorSet = 34
	decorationNoContraction = 42
)

// An instruction is its words, the first of which holds their number and the opcode.
type instruction []uint32

func (in instruction) opcode() uint32 { return in[0] & 0xFFFF }

// shortest is the fewest words of each instruction whose operands this package reads.
var shortest = map[uint32]int{
	opName: 3, opEntryPoint: 4, opCapability: 2, opTypeInt: 4, opTypeVector: 4, opTypeStruct: 2, opTypePointer: 4,
	opFunction: 5, opFunctionParameter: 3, opFunctionCall: 4, opVariable: 4, opDecorate: 3, opLoopMerge: 4,
}

// A Module is a parsed SPIR-V module. It is read-only.
type Module struct {
	words     []uint32
	globals   []instruction // everything before the first function
	functions []*function
	byID      map[uint32]*function
	names     map[string]uint32
	overloads map[string][]uint32  // everything that has each name
	members   map[uint32][]uint32  // of each vector and struct type
	variables map[uint32]bool      // the global ones
	owners    map[uint32]*function // of precise values, the only local ones with a decoration
	entry     instruction
	uint      uint32
	uvec      [5]uint32
}

type function struct {
	id, result uint32
	code       []instruction
	parameters []Value
	uses       []uint32 // functions and global variables
}

// Parse reads a little-endian SPIR-V module with a compute entry point named
// main. It checks the module's framing, and leaves its meaning unchecked.
func Parse(code []byte) (*Module, error) {
	if len(code)%4 != 0 || len(code) < 4*headerWords || binary.LittleEndian.Uint32(code) != magic {
		return nil, errors.New("not a SPIR-V module")
	}
	m := &Module{
		words: make([]uint32, len(code)/4), byID: map[uint32]*function{}, names: map[string]uint32{},
		members: map[uint32][]uint32{}, variables: map[uint32]bool{}, owners: map[uint32]*function{},
		overloads: map[string][]uint32{},
	}
	for i := range m.words {
		m.words[i] = binary.LittleEndian.Uint32(code[4*i:])
	}
	var open *function
	for at := headerWords; at < len(m.words); {
		length, opcode := int(m.words[at]>>16), m.words[at]&0xFFFF
		if length > len(m.words)-at || length < 5 && length < max(shortest[opcode], 1) {
			return nil, fmt.Errorf("the SPIR-V instruction at word %d is cut short", at)
		}
		in := instruction(m.words[at : at+length])
		at += length
		if opcode == opFunction && open == nil {
			open = &function{id: in[2], result: in[1]}
			m.functions, m.byID[open.id] = append(m.functions, open), open
		}
		if open == nil {
			m.declare(in)
			continue
		}
		m.extend(open, in)
		if opcode == opFunctionEnd {
			open = nil
		}
	}
	if open != nil || m.entry == nil || m.byID[m.entry[2]] == nil {
		return nil, errors.New("the SPIR-V module has no complete compute entry point named main")
	}
	return m, nil
}

func (m *Module) declare(in instruction) {
	switch in.opcode() {
	case opName:
		name, _, _ := strings.Cut(text(in[2:]), "(") // glslang appends the parameter types
		m.names[name], m.overloads[name] = in[1], append(m.overloads[name], in[1])
		return
	case opSource, opSourceExtension, opMemberName:
		return
	case opEntryPoint:
		if in[1] == modelGLCompute && text(in[3:]) == "main" {
			m.entry = in
		}
	case opTypeInt:
		if in[2] == 32 && in[3] == 0 {
			m.uint = in[1]
		}
	case opTypeVector:
		if in[3] < uint32(len(m.uvec)) {
			m.members[in[1]] = slices.Repeat(in[2:3], int(in[3]))
			if in[2] == m.uint {
				m.uvec[in[3]] = in[1]
			}
		}
	case opTypeStruct:
		m.members[in[1]] = in[2:]
	case opVariable:
		m.variables[in[2]] = true
	case opDecorate:
		if in[2] == decorationNoContraction {
			m.owners[in[1]] = nil
		}
	}
	m.globals = append(m.globals, in)
}

func (m *Module) extend(f *function, in instruction) {
	f.code = append(f.code, in)
	switch in.opcode() {
	case opFunctionParameter:
		f.parameters = append(f.parameters, Value{id: in[2], typ: in[1]})
	case opFunctionCall:
		f.uses = append(f.uses, in[3])
	}
	for _, word := range in[1:] {
		if m.variables[word] { // a literal that looks like one only keeps it needlessly
			f.uses = append(f.uses, word)
		}
	}
	if len(in) > 3 { // an instruction with a result has it in word 2
		if _, local := m.owners[in[2]]; local {
			m.owners[in[2]] = f
		}
	}
}

// text decodes a literal string.
func text(words []uint32) string {
	var bytes []byte
	for _, word := range words {
		bytes = binary.LittleEndian.AppendUint32(bytes, word)
	}
	s, _, _ := strings.Cut(string(bytes), "\x00")
	return s
}

// Words returns the module as Vulkan takes it. The caller must not change them.
func (m *Module) Words() []uint32 { return m.words }

// Has reports whether m has a function with the given name.
func (m *Module) Has(name string) bool { return m.byID[m.names[name]] != nil }
