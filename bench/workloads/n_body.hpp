#pragma once

namespace bench {

/// Added to each squared distance.
inline constexpr float softening = 0.01F;

namespace peer {

/// A body is four floats: its place and its mass. `n` is a multiple of the block's size.
void n_body(int n, const float* bodies, float* accelerations);

}  // namespace peer
}  // namespace bench
