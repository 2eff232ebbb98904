// What <cmath> lacks. These work on the host too, and docs/maths.md gives their errors.
#pragma once

// In a kernel, each call becomes the device's form of the builtin of that name.
extern "C" {
inline float kiln_rsqrtf(float x) { return 1 / __builtin_sqrtf(x); }
inline double kiln_rsqrt(double x) { return 1 / __builtin_sqrt(x); }
inline float kiln_rcpf(float x) { return 1 / x; }
}

namespace kiln {

/// 1 / sqrt(x), which a GPU finds much faster than by that formula.
inline float rsqrt(float x) { return kiln_rsqrtf(x); }
inline double rsqrt(double x) { return kiln_rsqrt(x); }

/// 1 / x. For float, a GPU gives up correct rounding for speed.
inline float rcp(float x) { return kiln_rcpf(x); }
inline double rcp(double x) { return 1 / x; }

}  // namespace kiln
