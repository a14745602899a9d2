package gpu

import (
	"fmt"
	"os"
	"sync"

	"github.com/vkops/vkops/vk"
)

// An Instance is a connection to the drivers, shared by a survey and the devices opened from it.
type Instance struct {
	*vk.Instance
	mu    sync.Mutex
	users int
}

// Connect starts the drivers. With VKOPS_VALIDATE=1 they run under the validation layer.
// If complain is given, it is told of the loader's errors: the only trace of a
// driver that cannot be loaded. It may be called on any thread.
func Connect(complain func(error)) (*Instance, error) {
	options := vk.InstanceOptions{Validate: os.Getenv("VKOPS_VALIDATE") == "1"}
	if complain != nil {
		options.OnMessage = func(m vk.Message) {
			if m.Error && !m.Finding {
				complain(fmt.Errorf("the Vulkan loader says: %s", m.Text))
			}
		}
	}
	in, err := vk.NewInstance(options)
	if err != nil {
		return nil, err
	}
	instance := &Instance{Instance: in, users: 1}
	keepDriversLoaded.Do(instance.retain)
	return instance, nil
}

// keepDriversLoaded keeps the first instance for good. The loader unloads the
// drivers with the last one, and NVIDIA's stops loading after a few dozen rounds of that.
var keepDriversLoaded sync.Once

func (in *Instance) retain() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.users++
}

// Release destroys the instance once its devices are closed too.
func (in *Instance) Release() {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.users--; in.users == 0 {
		in.Destroy()
	}
}

// Kind returns the ops.Info.Kind of p.
func Kind(p *vk.PhysicalDevice) string {
	switch p.Type {
	case vk.DeviceDiscrete:
		return "discrete"
	case vk.DeviceIntegrated:
		return "integrated"
	case vk.DeviceCPU:
		return "software"
	default:
		return "virtual"
	}
}

// Unfit returns the reason that p cannot run vkops' kernels, if there is one.
func Unfit(p *vk.PhysicalDevice) error {
	_, computes := p.ComputeFamily()
	switch {
	case p.APIVersion < vk.Version11:
		return fmt.Errorf("%s has Vulkan %v, and vkops needs 1.1", p.Name, p.APIVersion)
	case !computes:
		return fmt.Errorf("%s has no compute queue", p.Name)
	case !p.Features.RobustBufferAccess:
		return fmt.Errorf("%s has no robust buffer access", p.Name)
	}
	return nil
}
