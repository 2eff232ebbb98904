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

Build build_of_peer(const std::string& name) {
  if (!peer_builds().contains(name)) {
    throw std::runtime_error("the program was linked without the peer's build of '" + name + "'");
  }
  Build build{nullptr, peer::is_on_host() ? 8 : 1};
  peer_builds()[name](build);
  if (build.outputs.empty()) throw std::runtime_error("'" + name + "' has no output to check");
  return build;
}

#if defined(BENCH_SHADERS)

/// The last output of each side is checked against the peer's.
void run(kiln::Accelerator& usual, const std::string& name, const std::string& title,
         const SetUp& set_up) {
  const ExpertShader expert = expert_shader(name).value();
  kiln::Accelerator gpu = kiln::Context().create_accelerator(
      usual.backend(), {.checked = false, .fast_math = expert.is_fast});
  const Build theirs = build_of_peer(name);
  theirs.launch();
  const Numbers expected = theirs.outputs.back().download();
  std::vector<std::vector<std::byte>> contents;
  Build ours{.gpu = &gpu, .shrink = theirs.shrink, .contents = &contents};
  set_up(ours);

  const Output& output = ours.outputs.back();
  const auto is_right = [&](const Numbers& found) {
    return numbers_agree(name, found, expected, output.tolerance);
  };
  compare(gpu, title + ", `" + name + (expert.is_fast ? "`, fast maths" : "`"),
          {ours.launch, [&] { return is_right(output.download()); }},
          {theirs.launch, [] { return true; }}, {.set = "with one source"},
          {.wgsl = expert.wgsl.c_str(),
           .parameters = {expert.threads, 0, 0, 0},
           .buffers = {contents.begin(), contents.end()},
           .groups = {expert.groups, 1},
           .check = [&](Bytes bytes) { return is_right(output.read(bytes)); }});
}

bool is_compared(const std::string& name) { return expert_shader(name).has_value(); }

#else

void run(kiln::Accelerator& gpu, const std::string& name, const std::string& title,
         const SetUp& set_up) {
  const Build theirs = build_of_peer(name);
  Build ours{&gpu, theirs.shrink};
  set_up(ours);
  const auto agree = [&] {
    return std::ranges::equal(
        ours.outputs, theirs.outputs, [&](const Output& our, const Output& their) {
          return numbers_agree(name, our.download(), their.download(), our.tolerance);
        });
  };
  compare_with_each_other(gpu, title + ", `" + name + "`", ours.launch, theirs.launch, agree,
                          {.set = "with one source"});
}

bool is_compared(const std::string& /*name*/) { return true; }

#endif

}  // namespace

void add_kiln_build(const char* name, const char* title, SetUp set_up) {
  if (!is_compared(name)) return;
  add_workload(name, [name, title, set_up = std::move(set_up)](kiln::Accelerator& gpu) {
    run(gpu, name, title, set_up);
  });
}

void add_peer_build(const char* name, SetUp set_up) { peer_builds()[name] = std::move(set_up); }

}  // namespace bench::one_source
