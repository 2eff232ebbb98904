// Pairs the two builds of each workload, checks one against the other, and has them timed.

#include "build.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdio>
#include <map>
#include <stdexcept>
#include <string>
#include <utility>

#include "../workload.hpp"

namespace bench::one_source {
namespace {

auto& peer_builds() {
  static std::map<std::string, SetUp> by_name;
  return by_name;
}

double root_mean_square(const Numbers& numbers) {
  std::atomic<double> total = 0;
  for_each_part(numbers.count, [&](std::size_t begin, std::size_t end) {
    double sum = 0;
    for (std::size_t index = begin; index < end; ++index) {
      const double value = numbers.at(index);
      sum += value * value;
    }
    total += sum;
  });
  return std::sqrt(total / static_cast<double>(numbers.count));
}

/// Says on standard error why they do not.
bool numbers_agree(const std::string& name, const Numbers& ours, const Numbers& theirs,
                   Tolerance tolerance) {
  const double typical = root_mean_square(theirs);
  if (typical == 0 || !std::isfinite(typical)) {
    std::fprintf(stderr, "bench: %s's output in '%s' is all zero, or not finite\n",
                 peer::name().c_str(), name.c_str());
    return false;
  }
  std::atomic<std::size_t> outliers = 0;
  std::atomic<std::size_t> example = 0;
  for_each_part(theirs.count, [&](std::size_t begin, std::size_t end) {
    std::size_t count = 0;
    for (std::size_t index = begin; index < end; ++index) {
      const double expected = theirs.at(index);
      const double limit =
          tolerance.absolute + tolerance.relative * std::max(std::abs(expected), typical);
      if (std::abs(ours.at(index) - expected) <= limit) continue;  // Never for NaN.
      if (count++ == 0) example = index;
    }
    outliers += count;
  });
  if (static_cast<double>(outliers) <= tolerance.outliers * static_cast<double>(theirs.count)) {
    return true;
  }
  std::fprintf(stderr,
               "bench: %zu of %zu numbers differ in '%s'; at %zu, kiln has %.17g and %s %.17g\n",
               outliers.load(), theirs.count, name.c_str(), example.load(), ours.at(example),
               peer::name().c_str(), theirs.at(example));
  return false;
}

bool outputs_agree(const std::string& name, const Build& ours, const Build& theirs) {
  return std::ranges::equal(
      ours.outputs, theirs.outputs, [&](const Output& our, const Output& their) {
        return numbers_agree(name, our.download(), their.download(), our.tolerance);
      });
}

void run(kiln::Accelerator& gpu, const std::string& name, const std::string& title,
         const SetUp& set_up) {
  if (!peer_builds().contains(name)) {
    throw std::runtime_error("the program was linked without the peer's build of '" + name + "'");
  }
  const int shrink = peer::is_on_host() ? 8 : 1;
  Build ours{&gpu, shrink};
  Build theirs{nullptr, shrink};
  set_up(ours);
  peer_builds()[name](theirs);
  if (ours.outputs.empty()) throw std::runtime_error("'" + name + "' has no output to check");
  compare_with_each_other(gpu, title + ", `" + name + "`", ours.launch, theirs.launch,
                          [&] { return outputs_agree(name, ours, theirs); },
                          {.set = "with one source"});
}

}  // namespace

void add_kiln_build(const char* name, const char* title, SetUp set_up) {
  add_workload(name, [name, title, set_up = std::move(set_up)](kiln::Accelerator& gpu) {
    run(gpu, name, title, set_up);
  });
}

void add_peer_build(const char* name, SetUp set_up) { peer_builds()[name] = std::move(set_up); }

}  // namespace bench::one_source
