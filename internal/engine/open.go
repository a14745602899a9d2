package engine

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"weak"

	"github.com/vkops/vkops/internal/cpu"
	"github.com/vkops/vkops/internal/executor"
	"github.com/vkops/vkops/internal/expr"
	"github.com/vkops/vkops/internal/plan"
)

// Info describes a device.
type Info struct {
	Name, Kind string
}

// kinds lists the kinds of device, best first.
var kinds = []string{"discrete", "integrated", "virtual", "software", "go"}

// Options let tests reach on any device the paths that others would take.
type Options struct {
	Limits        plan.Limits // non-zero ones lower the device's own
	ForceFallback bool        // each tile of a scan recomputes the one before it
	TuneAsGPU     bool        // lay kernels out as for a discrete GPU
	PortableMath  bool        // compute floats with integers alone
}

// A candidate is a device that has not been opened yet.
type candidate struct {
	Info
	open func(o Options, reclaim func()) (executor.Executor, error)
}

var goDevice = candidate{Info{"Go", "go"}, func(o Options, reclaim func()) (executor.Executor, error) {
	return cpu.New(o.Limits, reclaim), nil
}}

// A survey is what this machine offers. It holds the drivers until it is released.
type survey struct {
	candidates []candidate
	skipped    []error
	release    func()
}

// newSurvey passes the loader's own errors to complain, unless that is nil.
func newSurvey(complain func(error)) survey {
	s := surveyVulkan(complain)
	s.candidates = append(s.candidates, goDevice)
	slices.SortStableFunc(s.candidates, func(a, b candidate) int {
		return cmp.Compare(slices.Index(kinds, a.Kind), slices.Index(kinds, b.Kind))
	})
	return s
}

// Devices lists the devices, best first.
func Devices() []Info {
	s := newSurvey(nil)
	defer s.release()
	infos := make([]Info, len(s.candidates))
	for i, c := range s.candidates {
		infos[i] = c.Info
	}
	return infos
}

// Skipped says why Open("") passes over a loader, driver or device.
// It opens each device to find out.
func Skipped() []error {
	var (
		mu         sync.Mutex
		complaints []error
	)
	s := newSurvey(func(err error) {
		mu.Lock()
		defer mu.Unlock()
		if !slices.ContainsFunc(complaints, func(known error) bool { return known.Error() == err.Error() }) {
			complaints = append(complaints, err)
		}
	})
	for _, c := range s.candidates {
		d, err := c.start(Options{})
		if err = errors.Join(err, d.Close()); err != nil {
			s.skipped = append(s.skipped, err)
		}
	}
	s.release()
	return append(s.skipped, complaints...)
}

func (c candidate) start(o Options) (*Device, error) {
	tensors := &registry{leases: map[*lease]weak.Pointer[storage]{}}
	e, err := c.open(o, tensors.reclaim)
	if err != nil {
		return nil, fmt.Errorf("%w: %s did not start: %w", expr.ErrDevice, c.Name, err)
	}
	return newDevice(c.Info, e, tensors), nil
}

// Open opens the device with that index, kind or part of a name.
func Open(name string, o Options) (*Device, error) {
	name = cmp.Or(name, os.Getenv("VKOPS_DEVICE"))
	if strings.EqualFold(name, "go") {
		return goDevice.start(o) // without starting any driver
	}
	s := newSurvey(nil)
	defer s.release()
	if name == "" {
		for _, c := range s.candidates {
			if d, err := c.start(o); err == nil {
				return d, nil
			}
		}
	}
	if i := s.find(name); i >= 0 {
		return s.candidates[i].start(o)
	}
	var names []string
	for i, c := range s.candidates {
		names = append(names, fmt.Sprintf("%d %s (%s)", i, c.Name, c.Kind))
	}
	unknown := expr.Errorf(expr.ErrDevice, "no device matches %q among %s", name, strings.Join(names, ", "))
	return nil, errors.Join(unknown, errors.Join(s.skipped...))
}

func (s survey) find(name string) int {
	if i, err := strconv.Atoi(name); err == nil && i < 100 { // a larger number is part of a model's name
		if i >= len(s.candidates) {
			return -1
		}
		return i
	}
	name = strings.ToLower(name)
	if slices.Contains(kinds, name) {
		return slices.IndexFunc(s.candidates, func(c candidate) bool { return c.Kind == name })
	}
	return slices.IndexFunc(s.candidates, func(c candidate) bool { return strings.Contains(strings.ToLower(c.Name), name) })
}

var shared struct {
	sync.Mutex
	device *Device
}

// Default returns the shared device, opening it anew if it is closed or lost.
func Default() *Device {
	shared.Lock()
	defer shared.Unlock()
	if old := shared.device; old.Err() != nil {
		d, err := Open("", Options{})
		if err != nil {
			return Broken(err)
		}
		shared.device = d
		// Closing would unmap slices that the program still uses, so a device
		// that has any is left to the collector.
		if !hosts.has(old) {
			go old.Close() //nolint:errcheck // its users have had the error; closing a lost device may take a while
		}
	}
	return shared.device
}
