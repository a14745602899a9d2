package vk

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// TestDeclarationsMatchHeaders turns every constant and every C struct in the
// package's source into C assertions, so that a new one cannot go unchecked.
func TestDeclarationsMatchHeaders(t *testing.T) {
	if output, err := runC(t, nil); err != nil {
		require.NotEqual(t, "1", os.Getenv("VKOPS_VALIDATE"), "cc and the Vulkan headers are needed: %v\n%s", err, output)
		t.Skipf("cc or the Vulkan headers are missing: %v", err)
	}
	files, info := parsePackage(t)
	var constants, layouts []string
	for _, file := range files {
		ast.Inspect(file, func(node ast.Node) bool {
			switch spec := node.(type) {
			case *ast.ValueSpec:
				constants = append(constants, constantClaims(t, spec, info)...)
			case *ast.TypeSpec:
				layouts = append(layouts, layoutClaims(t, info.Defs[spec.Name])...)
			}
			return true
		})
	}
	require.Contains(t, constants, "(int64_t)(VK_ERROR_DEVICE_LOST) == -4")
	require.Contains(t, layouts, "offsetof(VkBufferCopy, size) == 16")

	output, err := runC(t, append(constants, layouts...))
	require.NoError(t, err, output)
	require.Empty(t, output, "the headers contradict these")

	output, err = runC(t, []string{"sizeof(VkBufferCopy) == 1"})
	require.NoError(t, err, output)
	require.NotEmpty(t, output, "a false claim went unnoticed")
}

// constantClaims compares constants with the C expression in their comment.
func constantClaims(t *testing.T, spec *ast.ValueSpec, info *types.Info) []string {
	var claims []string
	for _, name := range spec.Names {
		object, ok := info.Defs[name].(*types.Const)
		if !ok {
			continue
		}
		expression := strings.TrimSpace(spec.Comment.Text())
		require.Regexp(t, `^(VK_|\(Vk)`, expression, "the comment after %s must give its C name", name)
		format := "(int64_t)(%s) == %s"
		if object.Val().Kind() == constant.String {
			format = "strcmp(%s, %s) == 0"
		}
		claims = append(claims, fmt.Sprintf(format, expression, object.Val().ExactString()))
	}
	return claims
}

// layoutClaims compares the struct vkX with VkX: its size, and where each named field lies.
func layoutClaims(t *testing.T, object types.Object) []string {
	structure, ok := object.Type().Underlying().(*types.Struct)
	if !ok {
		return nil
	}
	var fields []*types.Var
	hostLayout := -1
	for field := range structure.Fields() {
		if strings.HasSuffix(field.Type().String(), "HostLayout") {
			hostLayout = len(fields)
		}
		fields = append(fields, field)
	}
	name, isC := strings.CutPrefix(object.Name(), "vk")
	if !isC && hostLayout < 0 {
		return nil
	}
	require.True(t, isC && hostLayout == 0, "%s must be named vk... and start with structs.HostLayout", object.Name())

	sizes := types.SizesFor("gc", runtime.GOARCH)
	claims := []string{fmt.Sprintf("sizeof(Vk%s) == %d", name, sizes.Sizeof(structure))}
	for i, offset := range sizes.Offsetsof(fields) {
		member, renamed := reflect.StructTag(structure.Tag(i)).Lookup("c")
		if !renamed {
			member = fields[i].Name()
		}
		if member != "_" {
			claims = append(claims,
				fmt.Sprintf("offsetof(Vk%s, %s) == %d", name, member, offset),
				fmt.Sprintf("sizeof(((Vk%s *)0)->%s) == %d", name, member, sizes.Sizeof(fields[i].Type())))
		}
	}
	return claims
}

// layoutImporter provides the only two imports that bear on layouts and constants.
type layoutImporter struct{}

func (layoutImporter) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	imported := types.NewPackage(path, filepath.Base(path))
	if path == "structs" {
		name := types.NewTypeName(token.NoPos, imported, "HostLayout", nil)
		types.NewNamed(name, types.NewStruct(nil, nil), nil)
		imported.Scope().Insert(name)
	}
	imported.MarkComplete()
	return imported, nil
}

func parsePackage(t *testing.T) ([]*ast.File, *types.Info) {
	source, err := build.ImportDir(".", 0)
	require.NoError(t, err)
	positions := token.NewFileSet()
	var files []*ast.File
	for _, name := range source.GoFiles {
		file, err := parser.ParseFile(positions, name, nil, parser.ParseComments)
		require.NoError(t, err)
		files = append(files, file)
	}
	info := &types.Info{Defs: map[*ast.Ident]types.Object{}}
	// Uses of the other imports are errors, which the checker carries on past.
	config := types.Config{Importer: layoutImporter{}, Error: func(error) {}}
	_, _ = config.Check("vk", positions, files, info)
	return files, info
}

// runC compiles and runs a C program that prints the claims that are false.
func runC(t *testing.T, claims []string) (string, error) {
	var source strings.Builder
	source.WriteString(`
#define VK_ENABLE_BETA_EXTENSIONS
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <vulkan/vulkan.h>
#define CHECK(...) if (!(__VA_ARGS__)) puts(#__VA_ARGS__);
int main(void) {
`)
	for _, claim := range claims {
		source.WriteString("CHECK(" + claim + ")\n")
	}
	source.WriteString("}\n")

	program := filepath.Join(t.TempDir(), "check.exe")
	compile := exec.Command("cc", "-x", "c", "-o", program, "-")
	compile.Stdin = strings.NewReader(source.String())
	output, err := compile.CombinedOutput()
	if err == nil {
		output, err = exec.Command(program).Output()
	}
	return string(output), err
}
