package kernel

// Tuning is how a kind of device likes its work laid out. It changes speed only.
type Tuning struct {
	GroupSize  int
	TileBytes  int  // of its widest operand, that an invocation handles at a time
	FoldBytes  int  // the same, over all operands, where it reduces along the last axis
	CodeBudget int  // the weight of code beyond which tiles shrink, to compile faster
	PieceWork  int  // weight times elements in one dispatch: the time slice
	WideLoads  bool // wide accesses pay: for unaligned operands, and for stores of whole words
	Exchange   bool // deal wide stores out through shared memory
	Unroll     bool // keep the hints to unroll loops

	// A pass of fewer than SmallElements is compiled quickly, within SmallBudget.
	SmallElements, SmallBudget int
	// SlowShifts says that shifting a vector costs more than scaling it as floats.
	SlowShifts bool

	// A last axis of at most ShortAxis elements goes whole into each tile, in a
	// pass of at least ShortAxisFrom elements.
	ShortAxis, ShortAxisFrom int
	// Neighbouring invocations write TransposeBytes of a row, and then move along
	// the rows of a transposed operand.
	TransposeBytes int

	Teams       bool // reduce with barriers, and neighbours reading neighbouring tiles
	RowThreads  int  // that fill the device, when the last axis is reduced
	ColumnSums  int  // partial sums that do so, when it is kept
	RowTiles    int  // the fewest that make another invocation worthwhile, when the last axis is reduced
	ColumnTiles int  // and when it is kept
	DirectTiles int  // the most for an invocation, before a second dispatch is faster
	FoldBatch   int  // tiles that an invocation loads at a time
	HostSums    int  // the most partial sums that the host finishes, if it is to get the results anyway

	ScanGroupSize    int
	ScanBytes        int // of running totals in one invocation
	CompactGroupSize int
	CompactFlags     int  // in one invocation: 16 or 32
	CompactRound     int  // kept positions of one invocation that shared memory holds at a time
	RunsRound        int  // the same for runs, which are seldom dense
	Reach            int  // predecessors that a tile polls at a time
	Patience         int  // polls before it computes a late one itself
	Tickets          bool // number tiles as they start, for a device that does not start workgroups in order
}

// Discrete is tuned on an NVIDIA H100.
var Discrete = Tuning{
	GroupSize: 256, TileBytes: 16, FoldBytes: 32, Exchange: true, CodeBudget: 1024, PieceWork: 1 << 35, WideLoads: true, Unroll: true,
	SmallElements: 1 << 20, SmallBudget: 64, ShortAxis: 16, ShortAxisFrom: 1 << 16, TransposeBytes: 128,
	Teams: true, HostSums: 4096, FoldBatch: 4, RowThreads: 1 << 20, ColumnSums: 1 << 21, RowTiles: 4, ColumnTiles: 8, DirectTiles: 8,
	ScanGroupSize: 256, ScanBytes: 128, CompactGroupSize: 512, CompactFlags: 32, CompactRound: 8, RunsRound: 4, Reach: 128, Patience: 256,
}

// Integrated is Discrete for a GPU with a fraction of the cores. It has not been measured.
var Integrated = func() Tuning {
	t := Discrete
	t.Tickets = true
	t.PieceWork, t.RowThreads, t.ColumnSums = 1<<31, 1<<17, 1<<17
	return t
}()

// Software is tuned on SwiftShader and lavapipe, where barriers and compiling are dear.
var Software = Tuning{
	GroupSize: 128, TileBytes: 16, CodeBudget: 48, PieceWork: 1 << 24,
	SmallElements: 1 << 20, SmallBudget: 48, ShortAxis: 4, ShortAxisFrom: 1 << 18,
	HostSums: 4096, RowThreads: 1 << 11, FoldBatch: 1, ColumnSums: 1 << 14, RowTiles: 64, ColumnTiles: 64, DirectTiles: 1024,
	ScanGroupSize: 32, CompactGroupSize: 32, ScanBytes: 256, CompactFlags: 32, CompactRound: 32, RunsRound: 32, Reach: 16, Patience: 16, Tickets: true,
}
