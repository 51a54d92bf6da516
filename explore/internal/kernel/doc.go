// Package kernel holds the engine's hot loops, over plain slices.
//
// Each SIMD kernel has a scalar twin that gives the same result. The twin is
// always compiled, and is what runs in builds without SIMD.
package kernel

// SIMD says whether kernels use their SIMD form. It starts true where the
// build has one. Tests turn it off, while no query runs, to compare the twins.
var SIMD = hasSIMD
