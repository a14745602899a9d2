package vk

import (
	"fmt"
	"math/bits"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// loaderNames lists the libraries to try on an operating system, best first.
func loaderNames(goos string) []string {
	switch goos {
	case "windows":
		return []string{"vulkan-1.dll"}
	case "darwin":
		// macOS searches none of the folders that the SDK and Homebrew install into.
		folders := []string{"", "/usr/local/lib", "/opt/homebrew/lib"}
		if sdk := os.Getenv("VULKAN_SDK"); sdk != "" {
			folders = append(folders, filepath.Join(sdk, "lib"))
		}
		var names []string
		for _, name := range []string{"libvulkan.dylib", "libvulkan.1.dylib", "libMoltenVK.dylib"} {
			for _, folder := range folders {
				names = append(names, filepath.Join(folder, name))
			}
		}
		return names
	default:
		return []string{"libvulkan.so.1", "libvulkan.so"}
	}
}

// openLoader returns vkGetInstanceProcAddr from the first library that has it.
// The library stays loaded for the life of the process.
func openLoader(names []string) (*proc, error) {
	if bits.UintSize != 64 {
		// Handles and sizes are passed as one word each.
		return nil, fmt.Errorf("%w: %s is not a 64-bit architecture", ErrNoLoader, runtime.GOARCH)
	}
	entry := &proc{name: "vkGetInstanceProcAddr"}
	var reasons []string
	for _, name := range names {
		var err error
		if entry.address, err = findSymbol(name, entry.name); err == nil {
			return entry, nil
		}
		reasons = append(reasons, err.Error())
	}
	return nil, fmt.Errorf("%w: %s", ErrNoLoader, strings.Join(reasons, "; "))
}
