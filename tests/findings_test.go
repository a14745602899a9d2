package tests

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"

	"github.com/vkops/vkops/spirv"
	"github.com/vkops/vkops/vk"
)

// watchForFindings checks each distinct kernel as it is linked, if validation is on.
// Its result reports what that and the validation layer have found.
func watchForFindings() (findings func() error) {
	var (
		mutex   sync.Mutex
		invalid = map[[sha256.Size]byte]error{}
	)
	if os.Getenv("VKOPS_VALIDATE") == "1" {
		spirv.Observe(func(words []uint32) {
			module := bytesOf(words)
			key := sha256.Sum256(module)
			mutex.Lock()
			defer mutex.Unlock()
			if _, seen := invalid[key]; !seen {
				invalid[key] = validate(module)
			}
		})
	}
	return func() error {
		mutex.Lock()
		defer mutex.Unlock()
		var errs []error
		for _, err := range invalid {
			errs = append(errs, err)
		}
		if count, recent := vk.Findings(); count > 0 {
			errs = append(errs, fmt.Errorf("%d validation findings, ending with: %v", count, recent))
		}
		return errors.Join(errs...)
	}
}

func validate(module []byte) error {
	command := exec.Command("spirv-val", "--target-env", "vulkan1.1", "-")
	command.Stdin = bytes.NewReader(module)
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("spirv-val: %w: %s", err, output)
	}
	return nil
}
