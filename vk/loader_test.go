package vk

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMissingLoaderNamesWhatWasTried(t *testing.T) {
	folder := t.TempDir()
	_, err := openLoader([]string{filepath.Join(folder, "first"), filepath.Join(folder, "second")})
	assert.ErrorIs(t, err, ErrNoLoader)
	assert.ErrorContains(t, err, "first")
	assert.ErrorContains(t, err, "second")
}

func TestMacOSPrefersAnyLoaderToBareMoltenVK(t *testing.T) {
	names := loaderNames("darwin")
	homebrew := slices.Index(names, filepath.Join("/opt/homebrew/lib", "libvulkan.1.dylib"))
	require.Positive(t, homebrew)
	assert.Greater(t, slices.Index(names, "libMoltenVK.dylib"), homebrew)
}

func TestEnumerateRetriesWhenTheListGrows(t *testing.T) {
	calls := 0
	items, err := enumerate(func(count *uint32, items *int) error {
		calls++
		switch {
		case items == nil:
			*count = uint32(calls)
		case calls == 2:
			return &Error{Result: incomplete}
		}
		return nil
	})
	require.NoError(t, err)
	assert.Len(t, items, 3)
}
