#include "targets/cuda/printer.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <set>
#include <vector>

#include "support/bits.hpp"
#include "support/code_writer.hpp"
#include "targets/cuda/function_printer.hpp"
#include "targets/cuda/shared_memory.hpp"
#include "targets/cuda/spelling.hpp"

namespace kiln::cuda {
namespace {

using namespace ir;

/// An architecture, and the first PTX version to know it, times ten.
struct Architecture {
  int compute_capability;
  int version;
};

/// The driver compiles PTX for any later device too, and nothing printed here needs a later one.
constexpr std::array<Architecture, 6> architectures{
    {{70, 60}, {75, 63}, {80, 70}, {86, 71}, {89, 78}, {90, 78}}};

constexpr int first_version_with_generic_parameters = 77;

/// A word of assembly, the first PTX version to know it, and whether later devices lack it.
struct LateInstruction {
  std::string_view word;
  int version;
  bool is_exclusive;
};
constexpr auto late_instructions = std::to_array<LateInstruction>({{"parity", 71, false},
                                                                   {"proxy.async", 80, false},
                                                                   {"wgmma", 80, true},
                                                                   {"tensormap", 83, true}});

bool has_generic_parameters(const Module& module) {
  bool found = false;
  module.functions[module.entry].walk([&](const Instruction& instruction) {
    found |= instruction.op == Op::address && instruction.attributes.space == Space::generic &&
             module.variables[instruction.variable()].space == Space::arguments;
  });
  return found;
}

/// Whether the kernel has assembly with that word.
bool mentions(const Module& module, std::string_view word) {
  return module.functions[module.entry].contains([&](const Instruction& instruction) {
    return instruction.op == Op::ptx &&
           module.sites[instruction.site()].message.find(word) != std::string::npos;
  });
}

void print_directives(CodeWriter& out, const Module& module, const Target& target) {
  Architecture chosen = architectures.front();
  for (const Architecture& architecture : architectures) {
    if (architecture.compute_capability <= target.compute_capability) chosen = architecture;
  }
  if (has_generic_parameters(module)) {
    chosen.version = std::max(chosen.version, first_version_with_generic_parameters);
  }
  bool is_for_one_device = false;
  for (const auto& [word, version, is_exclusive] : late_instructions) {
    if (!mentions(module, word)) continue;
    chosen.version = std::max(chosen.version, version);
    is_for_one_device |= is_exclusive;
  }
  out.line(".version {}.{}", chosen.version / 10, chosen.version % 10);
  out.line(".target sm_{}{}", chosen.compute_capability, is_for_one_device ? "a" : "");
  out.line(".address_size 64");
}

/// Constants are printed as words, since only a word can be a pointer.
std::uint64_t word_count(const Variable& constant) {
  return std::max<std::uint64_t>(1, divide_rounding_up<std::uint64_t>(constant.size, 8));
}

std::string initialiser(const Module& module, const Variable& constant) {
  std::vector<std::uint64_t> words(word_count(constant));
  std::memcpy(words.data(), constant.bytes.data(), constant.bytes.size());
  std::vector<std::string> items;
  items.reserve(words.size());
  for (const std::uint64_t word : words) items.push_back(format("{:#x}", word));
  for (const auto& [position, target] : constant.relocations) {
    items[position / 8] = format("generic({})+{}", symbol(module, target),
                                 static_cast<std::int64_t>(words[position / 8]));
  }
  return join(items, ", ");
}

void print_shared(CodeWriter& out, const Module& module, VariableId id) {
  const Variable& variable = module.variables[id];
  if (!is_allocated_by_launch(variable)) return out.line("{};", declare_bytes(module, id));
  out.line(".extern .shared .align {} .b8 {}[];", variable.alignment, symbol(module, id));
}

class ConstantPrinter {
 public:
  ConstantPrinter(CodeWriter& out, const Module& module) : out_(out), module_(module) {}

  /// Prints a constant after those that it points to. A cycle is cut by a declaration.
  void print(VariableId id) {
    if (printed_.contains(id) || declared_.contains(id)) return;
    if (!started_.insert(id).second) {
      declared_.insert(id);
      out_.line(".extern {};", declaration(id));
      return;
    }
    const Variable& constant = module_.variables[id];
    for (const Relocation& relocation : constant.relocations) print(relocation.target);
    out_.line("{}{} = {{{}}};", declared_.contains(id) ? ".visible " : "", declaration(id),
              initialiser(module_, constant));
    printed_.insert(id);
  }

 private:
  std::string declaration(VariableId id) const {
    const Variable& constant = module_.variables[id];
    return format(".global .align {} .u64 {}[{}]", std::max(8U, constant.alignment),
                  symbol(module_, id), word_count(constant));
  }

  CodeWriter& out_;
  const Module& module_;
  std::set<VariableId> started_;
  std::set<VariableId> declared_;
  std::set<VariableId> printed_;
};

}  // namespace

std::string entry_symbol(std::string_view kernel_name) {
  return "kiln_" + identifier(kernel_name);  // The bare name might be one of PTX's own words.
}

std::string print_ptx(const Module& module, std::string_view entry, const ThreadLimits& limits,
                      const Target& target) {
  CodeWriter out;
  print_directives(out, module, target);
  ConstantPrinter constants(out, module);
  for (const VariableId id : module.variables.handles()) {
    const Space space = module.variables[id].space;
    if (space == Space::constant) constants.print(id);
    if (space == Space::shared) print_shared(out, module, id);
  }
  for (const FunctionId id : module.callees_first(module.entry)) {
    out.line("");
    if (id == module.entry) {
      const VariableId arguments = module.find_variable(Space::arguments);
      out.line(".visible .entry {}({})", entry, arguments ? declare_bytes(module, arguments) : "");
      out.line(".reqntid {}, {}, {}", limits.group[0], limits.group[1], limits.group[2]);
      if (limits.registers != 0) {
        const std::uint32_t for_group = limits.registers * passes::threads_in(limits.group);
        out.line(".minnctapersm {}", target.gpu.registers_in_group / for_group);
      }
    } else {
      print_signature(out, module, id);
    }
    print_body(out, module, id, target);
  }
  return out.take();
}

}  // namespace kiln::cuda
