package gpu

import (
	"context"
	"slices"

	"github.com/vkops/vkops/internal/executor"
	"github.com/vkops/vkops/internal/expr"
	"github.com/vkops/vkops/internal/kernel"
	"github.com/vkops/vkops/internal/plan"
)

// An executable is a program with its kernels built.
type executable struct {
	device  *Device
	buffers []plan.Buffer // the program's, and the reductions' partial sums
	phases  []phase
}

// A phase is one pass: a transfer, or kernels.
type phase struct {
	*plan.Pass
	launches     []launch
	first, last  []int // the temporary buffers that it is the first and last to use
	readsResults bool  // it reads Go memory that the program also writes
}

type launch struct {
	*kernel.Kernel
	pipeline *pipeline
	work     int
	rest     executor.Executable // Kernel.Rest, for the host
	direct   []bool              // for each window in Go memory, whether the kernel uses the staging memory itself
}

// Pieces of Go memory are large enough to repay a submission, and small enough
// that copying one overlaps with the device's work on another.
const (
	smallestPiece = 1 << 20
	largestPiece  = 16 << 20
)

func pieceBytes(total int) int { return min(max(floorPow2(total/4+1), smallestPiece), largestPiece) }

// Compile implements executor.Executor.
func (d *Device) Compile(ctx context.Context, p *plan.Program) (executor.Executable, error) {
	for _, b := range p.Buffers {
		if b.Home == plan.Temporary && b.Bytes > d.local.capacity {
			return nil, expr.Errorf(expr.ErrMemory, "an intermediate result of %d bytes is more than the device's %d", b.Bytes, d.local.capacity)
		}
	}
	p = p.UploadOnce(stagingBudget)
	x := &executable{device: d, buffers: slices.Clone(p.Buffers), phases: make([]phase, len(p.Passes))}
	for i, pass := range p.Passes {
		var err error
		if x.phases[i], err = x.compilePass(ctx, pass, i); err != nil {
			return nil, err
		}
	}
	for buffer, b := range x.buffers {
		if b.Home == plan.Temporary && b.First >= 0 {
			x.phases[b.First].first = append(x.phases[b.First].first, buffer)
			x.phases[b.Last].last = append(x.phases[b.Last].last, buffer)
		}
	}
	for _, ph := range x.phases {
		for _, l := range ph.launches {
			if err := l.pipeline.wait(ctx); err != nil {
				return nil, err
			}
		}
	}
	return x, nil
}

func (x *executable) compilePass(ctx context.Context, pass *plan.Pass, index int) (phase, error) {
	d, ph := x.device, phase{Pass: pass}
	for i, o := range pass.Operands {
		if o.Buffer != plan.NoBuffer && x.buffers[o.Buffer].Home == plan.Host && x.buffers[o.Buffer].Written && !pass.Writes(i) {
			ph.readsResults = true
		}
	}
	if pass.Transfer() && !x.copiesFasterByKernel(pass) {
		return ph, nil
	}
	kernels := kernel.Lay(pass, kernel.Target{
		Limits: d.limits, Tuning: &d.tuning,
		StagedBytes: func(buffer int) int {
			if b := x.buffers[buffer]; b.Home == plan.Host {
				return pieceBytes(b.Bytes)
			}
			return 0
		},
		Temporary: func(bytes int) int {
			x.buffers = append(x.buffers, plan.Buffer{Home: plan.Temporary, Bytes: bytes, First: index, Last: index})
			return len(x.buffers) - 1
		},
	})
	for _, k := range kernels {
		l := launch{Kernel: k, pipeline: d.pipelines.get(k), work: k.Work()}
		for w := range k.Windows {
			l.direct = append(l.direct, d.unified || k.Streams(w))
		}
		if k.Rest != nil {
			// The partial sums go to staging memory, which the host reads as Go memory.
			x.buffers[k.Partials].First = -1
			buffers := slices.Clone(x.buffers)
			for i := range buffers {
				buffers[i].Home = plan.Host
			}
			var err error
			if l.rest, err = d.finisher.Compile(ctx, &plan.Program{Buffers: buffers, Passes: []*plan.Pass{k.Rest}}); err != nil {
				return ph, err
			}
		}
		ph.launches = append(ph.launches, l)
	}
	return ph, nil
}

// copiesFasterByKernel reports whether a transfer is large and within a GPU's
// memory. An H100's copy engine moves a fifth of what a kernel does, or less if unaligned.
func (x *executable) copiesFasterByKernel(p *plan.Pass) bool {
	onDevice := func(operand int) bool { return x.buffers[p.Operands[operand].Buffer].Home != plan.Host }
	return !x.device.unified && onDevice(0) && onDevice(1) && p.Footprint(0) >= 64<<10
}
