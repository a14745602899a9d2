package vk

import (
	"fmt"

	"golang.org/x/sys/windows"
)

func findSymbol(library, symbol string) (uintptr, error) {
	// Search the program's folder and System32, and never the working directory.
	handle, err := windows.LoadLibraryEx(library, 0, windows.LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", library, err)
	}
	return windows.GetProcAddress(handle, symbol)
}
