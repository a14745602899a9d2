// Package ops runs formulas over tensors on any Vulkan GPU, or in pure Go where
// there is none, with the same bits on every device.
//
//	changed, err := ops.Count(ops.Greater(ops.AbsDiff(a, b), 25)).Item(ctx)
//
// That line is one kernel, which reads a and b once.
//
// # Formulas
//
// A function that returns only a [Tensor] describes work and does none. The
// tensor carries the first error met while building it, with the caller's file
// and line, so a chain of calls needs one check. A call that takes a context
// does the work and returns the error. Nothing panics on bad input.
//
// A formula owns no memory, and reads its inputs each time it runs. Element
// types never convert implicitly. Operands broadcast by NumPy's rule. Axes are
// row-major, negative ones count from the end, and a tensor has at most 8 axes
// and 2⁴⁸ elements.
//
// # Results
//
// Element-wise results and integer reductions have the same bits on every device
// as package reference gives. Floats are IEEE 754, rounded to nearest even, with
// subnormals; arithmetic gives only the positive quiet NaN. Float sums are kept
// in float64, lie within 1e-12 of the exact sum, relative to the sum of
// magnitudes, and are the same from run to run on one device.
//
// # Steps
//
// [Into] and [Keep] are the only writes. The steps of a [Device.Run] behave as
// if they ran in turn, each reading all its inputs before it writes, however
// they are fused and however their memory overlaps. If work is cancelled or
// fails part-way, its destination reports that error until it is overwritten whole.
//
// A result whose length depends on the data has the extent −1. It goes into a
// *[]T, or through [Keep] or [Clone], or into any other operation.
//
// Devices, tensors and plans are safe for concurrent use.
package ops
