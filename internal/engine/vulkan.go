//go:build !novulkan

package engine

import (
	"fmt"

	"github.com/vkops/vkops/internal/executor"
	"github.com/vkops/vkops/internal/gpu"
)

func surveyVulkan(complain func(error)) survey {
	instance, err := gpu.Connect(complain)
	if err != nil {
		return survey{skipped: []error{fmt.Errorf("Vulkan did not start: %w", err)}, release: func() {}} //nolint:staticcheck // a name
	}
	s := survey{release: instance.Release}
	devices, err := instance.PhysicalDevices()
	if err != nil {
		s.skipped = append(s.skipped, fmt.Errorf("a Vulkan driver did not list its devices: %w", err))
	}
	for _, p := range devices {
		if err := gpu.Unfit(p); err != nil {
			s.skipped = append(s.skipped, err)
			continue
		}
		s.candidates = append(s.candidates, candidate{Info{p.Name, gpu.Kind(p)}, func(o Options, reclaim func()) (executor.Executor, error) {
			return gpu.Open(instance, p, gpu.Options(o), reclaim)
		}})
	}
	return s
}
