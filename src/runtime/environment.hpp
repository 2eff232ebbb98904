// What the KILN_ variables say. A value that means nothing is an error, never ignored.
#pragma once

#include <optional>
#include <vector>

#include "kiln/device.hpp"
#include "kiln/log.hpp"
#include "targets/common/quirks.hpp"

namespace kiln::runtime {

/// A ballot has a bit for each lane.
inline constexpr int largest_warp = 64;

std::optional<Backend> backend_from_environment();
std::optional<std::vector<LogTopic>> log_topics_from_environment();
bool checking_from_environment();
std::optional<int> debug_warp_size_from_environment();

inline constexpr int most_wasm_workers = 256;
std::optional<int> wasm_workers_from_environment();
bool caching_from_environment();
bool fast_math_from_environment();
bool reproducible_math_from_environment();
DoubleMode doubles_from_environment();
std::optional<bool> coarsening_from_environment();
bool wgmma_from_environment();
std::optional<bool> auto_specializing_from_environment();
/// Adds those that the user says a device has, whatever it seems to.
void add_quirks_from_environment(targets::Quirks& quirks);
std::optional<std::int64_t> bytes_from_environment(const char* variable);

std::optional<int> max_variants_from_environment();
std::optional<bool> cuda_aware_mpi_from_environment();

std::vector<LogTopic> usual_log_topics();

}  // namespace kiln::runtime
