#include "kilnc/inspect/inspect.hpp"

#include <llvm/Demangle/Demangle.h>

#include <algorithm>
#include <iostream>
#include <set>
#include <stdexcept>

#include "ir/binary.hpp"
#include "ir/text.hpp"
#include "kilnc/inspect/built_kernels.hpp"
#include "kilnc/inspect/request.hpp"
#include "support/format.hpp"

namespace kiln::kilnc {

namespace {

using Kernels = std::vector<KernelImage>;

/// Its name, and where others have the same, as a template's instances do, its whole type.
std::string label_of(const KernelImage& kernel, const Kernels& all) {
  if (std::ranges::count(all, kernel.name, &KernelImage::name) == 1) return kernel.name;
  const std::string described = llvm::demangle("_ZTS" + kernel.type_name);  // It has a preamble.
  return format("{}, in {}", kernel.name, described.substr(described.find("kiln")));
}

/// The numbers, from 1, of the kernels for which `matches(number, label)`.
std::vector<std::size_t> numbers_of(const Kernels& kernels, auto matches) {
  std::vector<std::size_t> numbers;
  for (std::size_t number = 1; number <= kernels.size(); ++number) {
    if (matches(number, label_of(kernels[number - 1], kernels))) numbers.push_back(number);
  }
  return numbers;
}

std::string listing(const Kernels& kernels, const std::vector<std::size_t>& numbers) {
  return join(numbers, "\n", [&](std::size_t number) {
    return format("{:4}  {}", number, label_of(kernels[number - 1], kernels));
  });
}

/// A whole name or a number wins over a part of a name.
std::vector<std::size_t> find(const Kernels& kernels, const std::string& sought) {
  auto exact = numbers_of(kernels, [&](std::size_t number, const std::string& name) {
    return name == sought || std::to_string(number) == sought;
  });
  if (!exact.empty()) return exact;
  return numbers_of(kernels, [&](std::size_t /*number*/, const std::string& name) {
    return name.find(sought) != std::string::npos;
  });
}

const KernelImage& pick(const Kernels& kernels, const std::string& sought) {
  const std::vector<std::size_t> found = find(kernels, sought);
  if (found.size() == 1) return kernels[found.front() - 1];
  if (found.empty()) {
    throw std::runtime_error(format("no kernel matches '{}'. The kernels are:\n{}", sought,
                                    listing(kernels, find(kernels, ""))));
  }
  throw std::runtime_error(
      format("pick one of these with --kernel and its number:\n{}", listing(kernels, found)));
}

void show_passes(const KernelImage& kernel, const InspectRequest& request) {
  std::set<std::string_view> seen;
  targets::compile_offline(kernel, request.options, [&](const passes::Report& report) {
    seen.insert(report.pass);
    if (request.after == "all" || request.after == report.pass) {
      std::cout << "// " << describe(report) << '\n' << ir::print(report.module) << '\n';
    } else if (request.lists_passes) {
      std::cout << describe(report) << '\n';
    }
  });
  if (!request.after || request.after == "all" || seen.contains(*request.after)) return;
  throw std::runtime_error(
      format("no pass named '{}' ran for this kernel and back end. These did: {}", *request.after,
             join(seen, ", ")));
}

}  // namespace

void inspect(const Words& words) {
  if (std::ranges::count(words, "--help") != 0) return void(std::cout << inspect_usage);
  const InspectRequest request(words);
  const Kernels kernels = kernels_in(request.files);
  if (kernels.empty()) {
    throw std::runtime_error(
        format("no kernel is launched in {}. Did kilnc compile it?", join(request.files, " or ")));
  }
  if (!request.kernel && !request.has_backend) {
    std::cout << listing(kernels, find(kernels, "")) << '\n';
    return;
  }
  const KernelImage& kernel = pick(kernels, request.kernel.value_or(""));
  if (!request.has_backend) {
    std::cout << ir::print(ir::decode(request.options.checked ? kernel.checked_ir : kernel.ir));
  } else if (request.lists_passes || request.after) {
    show_passes(kernel, request);
  } else {
    std::cout << targets::compile_offline(kernel, request.options).source;
  }
}

}  // namespace kiln::kilnc
