#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kiln/device.hpp"
#include "kiln/queue.hpp"
#include "kiln/stream.hpp"

namespace kiln {

struct AcceleratorOptions {
  /// Makes each misuse of a view in a kernel a KernelFault, at some cost in speed. `debug` always
  /// checks. Unless set, it follows KILN_CHECK.
  std::optional<bool> checked{};
  /// Lets kernels use the device's approximations for float division, sqrt, exp, log, sin, cos, pow
  /// and their kin. docs/maths.md has the errors. Unless set, it follows KILN_FAST_MATH.
  std::optional<bool> fast_math{};
  /// Gives float and double arithmetic and <cmath> the same bits on every back end but `debug`, at
  /// some cost in speed. Unless set, it follows KILN_REPRODUCIBLE_MATH.
  std::optional<bool> reproducible_math{};
  /// Features that the accelerator is to act as if it lacked, to test a program's portability.
  std::vector<Feature> without_features{};
  /// The size of a warp on `debug`: a power of two up to 64. Other devices keep theirs at 32.
  /// Unless set, it follows KILN_DEBUG_WARP_SIZE, and without that it is 32.
  std::optional<int> debug_warp_size{};
  /// Matters only where doubles are emulated. Unless set, it follows KILN_DOUBLES, and without that
  /// it is `exact`.
  std::optional<DoubleMode> doubles{};
  /// Whether `cuda`, `opencl` and `webgpu` give a thread several indices wherever they can, or
  /// never. Unless set, it follows KILN_COARSEN, and without that they do so where it pays.
  std::optional<bool> coarsen{};
  /// How many variants of a kernel are specialised for their arguments. Later launches share more
  /// general ones. Unless set, it follows KILN_MAX_VARIANTS, and without that it is 64.
  std::optional<int> max_variants{};
  /// Times kernels, transfers and compiling. Whatever `take_profile` has not taken is printed when
  /// the accelerator closes. Unless set, it follows KILN_PROFILE.
  std::optional<bool> profile{};
  /// Where that is also written as a trace. It turns profiling on. Unless set, it follows
  /// KILN_PROFILE.
  std::optional<std::string> trace_file{};
  /// Whether a kernel is compiled again for the sizes and divisors of each launch, which waits for
  /// that, or never. Unless set, it follows KILN_AUTO_SPECIALIZE, and without that it is done in
  /// the background, for values that stay the same.
  std::optional<bool> auto_specialize{};

  /// Each thread's room for recursion and for arrays of variable length. Unless set, it follows
  /// KILN_STACK_SIZE, and without that it is 16 KiB, or 2 KiB on `webgl`.
  std::optional<std::int64_t> stack_bytes{};

  /// Each thread's room for what it allocates. Unless set, it follows KILN_HEAP_SIZE, and without
  /// that it is 64 KiB, or 4 KiB on `webgl`.
  std::optional<std::int64_t> heap_bytes{};
};

/// Where an accelerator's time went.
struct Profile {
  std::string table;  ///< For people: the totals by kernel and by kind of transfer.
  std::string trace;  ///< JSON that Perfetto opens.
};

/// An open device, with its queue and its cache of compiled kernels.
class Accelerator : public Queue {
 public:
  /// A further queue, whose work may run at the same time as this one's.
  [[nodiscard]] Stream create_stream() const {
    return Stream(detail::handle_of(*this).create_sibling());
  }

  /// The memory of freed buffers that is kept for later ones.
  std::int64_t pooled_bytes() const;
  /// Gives that memory back to the driver, for other code to use.
  void trim_pool();

  /// Waits for the work of all its streams, and gives the profile since the last call. Throws
  /// InvalidArgument unless profiling is on.
  [[nodiscard]] Profile take_profile() const;
  [[nodiscard]] Task<Profile> take_profile_async() const;

 private:
  friend class Context;

  explicit Accelerator(detail::StreamHandle stream) : Queue(std::move(stream)) {}
};

}  // namespace kiln
