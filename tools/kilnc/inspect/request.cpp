#include "kilnc/inspect/request.hpp"

#include <llvm/ADT/StringExtras.h>

#include <stdexcept>

#include "support/format.hpp"
#include "support/names.hpp"
#include "targets/cuda/target.hpp"

namespace kiln::kilnc {

const char* const inspect_usage = R"(usage: kilnc inspect FILE... [OPTIONS]

Shows the kernels of a program, shared library or page, or of object files and archives. It needs
no device. With no option, it lists them.

  --kernel NAME     Picks one by its number or a part of its name, and shows its IR.
  --backend NAME    Shows its code for cuda (PTX), opencl (OpenCL C), webgpu (WGSL), webgl (GLSL),
                    wasm (WebAssembly text) or cpu (LLVM IR).
  --passes          Lists that back end's passes instead, with their times.
  --after PASS      Shows the IR after each run of that pass instead, or with `all`, of every pass.

The code is that of a large launch on a typical device, with a buffer for each view. To change that:

  --group X[,Y[,Z]]    --shared-bytes COUNT    --arch sm_NN
  --checked    --fast-math    --reproducible-math    --doubles exact|float_pair|plain_float
)";

namespace {

constexpr std::uint32_t most_threads = 1024;

[[noreturn]] void refuse(const std::string& problem) {
  throw std::runtime_error(problem + "; see kilnc inspect --help");
}

template <class Enumeration>
Enumeration one_of(const auto& names, const std::string& option, const std::string& value) {
  if (const auto found = find_named<Enumeration>(names, value)) return *found;
  refuse(format("{} takes one of {}, not '{}'", option, join(names, ", "), value));
}

std::uint32_t count_in(llvm::StringRef digits, const std::string& option) {
  std::uint32_t count = 0;
  if (!llvm::to_integer(digits, count, 10)) {
    refuse(format("{} needs a number where it has '{}'", option, digits.str()));
  }
  return count;
}

targets::GroupShape group_in(const std::string& value) {
  targets::GroupShape group{1, 1, 1};
  std::size_t axis = 0;
  std::uint64_t threads = 1;
  for (const llvm::StringRef side : llvm::split(value, ',')) {
    if (axis == group.size()) refuse("--group takes at most three sides");
    threads *= group[axis++] = count_in(side, "--group");
    if (threads == 0 || threads > most_threads) {
      refuse(format("a group has 1 to {} threads, unlike {}", most_threads, value));
    }
  }
  return group;
}

int capability_in(llvm::StringRef value) {
  constexpr std::uint32_t beyond_any = 1000;
  std::uint32_t capability = 0;
  if (!value.starts_with("sm_") || !llvm::to_integer(value.substr(3), capability, 10) ||
      capability < cuda::oldest_compute_capability || capability >= beyond_any) {
    refuse(format("--arch takes sm_{} or later, not '{}'", cuda::oldest_compute_capability,
                  value.str()));
  }
  return static_cast<int>(capability);
}

}  // namespace

InspectRequest::InspectRequest(const Words& words) {
  for (auto word = words.begin(); word != words.end(); ++word) {
    const std::size_t equals = word->find('=');
    const std::string option = word->substr(0, equals);
    const auto value = [&] {
      if (equals != std::string::npos) return word->substr(equals + 1);
      if (++word == words.end()) refuse(format("{} needs a value", option));
      return *word;
    };
    if (!word->starts_with('-')) {
      files.push_back(*word);
    } else if (option == "--kernel") {
      kernel = value();
    } else if (option == "--backend") {
      options.backend = one_of<Backend>(backend_names, option, value());
      has_backend = true;
    } else if (*word == "--passes") {
      lists_passes = true;
    } else if (option == "--after") {
      after = value();
    } else if (option == "--group") {
      options.group = group_in(value());
    } else if (option == "--shared-bytes") {
      options.dynamic_shared_bytes = count_in(value(), option);
    } else if (option == "--arch") {
      options.compute_capability = capability_in(value());
    } else if (*word == "--checked") {
      options.checked = true;
    } else if (*word == "--fast-math") {
      options.fast_math = true;
    } else if (*word == "--reproducible-math") {
      options.reproducible_math = true;
    } else if (option == "--doubles") {
      options.doubles = one_of<DoubleMode>(double_mode_names, option, value());
    } else {
      refuse(format("there is no option {}", *word));
    }
  }
  if (files.empty()) refuse("name a file to inspect");
  if ((lists_passes || after) && !has_backend) refuse("--passes and --after need --backend");
  if (options.reproducible_math && (options.fast_math || options.doubles != DoubleMode::exact)) {
    refuse("--reproducible-math goes with neither --fast-math nor inexact doubles");
  }
}

}  // namespace kiln::kilnc
