package gpu

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/vkops/vkops/internal/expr"
	"github.com/vkops/vkops/vk"
)

// shortages are the errors that freeing memory may cure.
var shortages = []error{
	expr.ErrMemory, vk.ErrOutOfDeviceMemory, vk.ErrOutOfHostMemory,
	vk.ErrTooManyObjects, vk.ErrMemoryMapFailed, vk.ErrOutOfPoolMemory, vk.ErrFragmentedPool,
}

func outOfMemory(err error) bool {
	return err != nil && slices.ContainsFunc(shortages, func(cause error) bool { return errors.Is(err, cause) })
}

// explain gives a Vulkan error its cause in package ops, and notes a lost device.
func (d *Device) explain(err error) error {
	if _, fromVulkan := errors.AsType[*vk.Error](err); !fromVulkan || errors.Is(err, expr.ErrMemory) || errors.Is(err, expr.ErrDevice) {
		return err
	}
	if outOfMemory(err) {
		return fmt.Errorf("%w: %w", expr.ErrMemory, err)
	}
	err = fmt.Errorf("%w: %w", expr.ErrDevice, err)
	if errors.Is(err, vk.ErrDeviceLost) {
		return d.queue.fail(err)
	}
	return err
}

// relieve frees all the memory that nothing needs, after an allocation has failed.
func (d *Device) relieve(ctx context.Context) error {
	d.reclaim()
	if err := d.queue.wait(ctx, d.queue.last()); err != nil {
		return err
	}
	d.reapStaging()
	d.local.trim(0)
	d.staging.trim(0)
	return nil
}
