// Makes, names and checks the workloads' data on the host.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace bench {

/// "2^20" or "512 x 512", for a title.
std::string power_of_two(int n);
std::string square(int n);

/// Calls `work(begin, end)` on each of the host's cores, with its part of the indices below
/// `count`.
void for_each_part(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work);

std::vector<float> random_floats(std::size_t count, float low, float high);
std::vector<std::uint8_t> random_bytes(std::size_t count);

/// Tests each index below `count`, on all the host's cores.
bool holds_for_each(std::size_t count, const std::function<bool(std::size_t)>& test);

/// An output that fails every check until all of it is written.
std::vector<float> poison(std::size_t count);

/// Whether the norm of the error, over that of the reference, is below `tolerance`.
bool is_close(const std::vector<float>& found, const std::function<double(std::size_t)>& reference,
              double tolerance);

/// The same for every `stride`-th element, where the reference is slow. No other may be NaN.
bool sample_is_close(const std::vector<float>& found,
                     const std::function<double(std::size_t)>& reference, double tolerance,
                     std::size_t stride);

}  // namespace bench
