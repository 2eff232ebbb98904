// What the files in kernels/ are written with. bench/README.md has an example.
#pragma once

#include <cstring>
#include <initializer_list>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include "build.hpp"
#include "compilers.hpp"
#include "inputs.hpp"

namespace bench::one_source {
inline namespace BENCH_BUILD {

/// Takes a workload's arrays and its kernel. For an array it gives what the kernel indexes: a view
/// in kiln's build, and a pointer in the peer's.
class Job {
 public:
  explicit Job(Build& build) : build_(build) {}

  /// 1 on a GPU and 8 on the host. No compiler knows it, so adding `shrink() / 1000` to a size
  /// keeps that unknown until run time.
  int shrink() const { return build_.shrink; }

  template <class T>
  auto input(const std::vector<T>& host) {
    return view_of(keep(host));
  }

  /// An array that the kernel writes or updates. It is checked after the first launch.
  template <class T>
  auto output(const std::vector<T>& host, Tolerance tolerance = {}) {
    return output_as<T>(host, tolerance);
  }

  /// The same for structs whose members all have the type `Number`.
  template <class Number, class T>
  auto output_as(const std::vector<T>& host, Tolerance tolerance) {
    auto& array = keep(host);
    const auto read = [](std::span<const std::byte> bytes) {
      return numbers_in<Number>(std::vector(bytes.begin(), bytes.end()));
    };
    build_.outputs.push_back(
        {[&array] { return numbers_in<Number>(array.download()); }, tolerance, read});
    return view_of(array);
  }

  /// A launch will call `kernel(i)` for each `i` below `n`.
  template <class Kernel>
  void set_kernel(int n, Kernel kernel) {
    build_.launch = [&build = build_, n, kernel] { launch(build, n, kernel); };
  }

 private:
  template <class T>
  auto& keep(const std::vector<T>& host) {
    const auto array = std::make_shared<decltype(upload(build_, host))>(upload(build_, host));
    build_.arrays.push_back(array);
    const std::span bytes = std::as_bytes(std::span(host));
    if (build_.contents != nullptr) build_.contents->emplace_back(bytes.begin(), bytes.end());
    return *array;
  }

  template <class Number, class T>
  static Numbers numbers_in(std::vector<T> values) {
    const std::size_t count = values.size() * sizeof(T) / sizeof(Number);
    return {count, [values = std::move(values)](std::size_t index) -> double {
              Number number;
              const auto* bytes = reinterpret_cast<const char*>(values.data());
              std::memcpy(&number, bytes + index * sizeof number, sizeof number);
              return static_cast<std::conditional_t<std::is_same_v<Number, Half>, float, double>>(
                  number);
            }};
  }

  Build& build_;
};

/// Defining one of these at namespace scope adds workloads.
struct Workloads {
  struct Entry {
    const char* name;
    const char* title;
    void (*describe)(Job& job);
  };

  Workloads(std::initializer_list<Entry> entries) noexcept {
    for (const Entry& entry : entries) {
      add_build(entry.name, entry.title, [describe = entry.describe](Build& build) {
        Job job(build);
        describe(job);
      });
    }
  }
};

}  // namespace BENCH_BUILD
}  // namespace bench::one_source
