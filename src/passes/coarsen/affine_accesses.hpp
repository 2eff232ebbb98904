// How the addresses of a kernel's accesses move with x.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "passes/analysis/linear_steps.hpp"
#include "passes/coarsen/variation.hpp"

namespace kiln::passes {

/// `base + stride * x + terms + offset`, where a thread's indices share the base and the terms. It
/// is exact whenever an access to it runs.
struct AffineAddress {
  struct Term {
    ir::Value value;  ///< An i32 stands for its sign extension.
    std::uint64_t factor;

    bool operator==(const Term&) const = default;
  };

  ir::Value base;
  std::uint64_t stride = 0;
  std::vector<Term> terms{};  ///< In the order of their values.
  std::uint64_t offset = 0;
};

/// Emits a pointer `count` times `size` bytes further on. `count` is signed.
ir::Value moved(ir::Builder& build, ir::Value pointer, ir::Value count, std::uint64_t size);

class AffineAccesses {
 public:
  AffineAccesses(const ir::Module& module, const ir::Function& entry)
      : module(module), entry(entry), variation(module, entry), steps(module, entry) {}

  /// Nothing unless the instruction is an access whose address moves with x, and evenly.
  std::optional<AffineAddress> of_access(const ir::Instruction& access) const;

  /// What the base and the terms add up to a multiple of.
  std::uint32_t alignment(const AffineAddress& address) const;

  /// Visits each instruction that a thread's indices run in step. A divergent construct is visited,
  /// and what it holds is not.
  void walk_in_step(auto&& visit) const {
    for (std::size_t at = 0; at < variation.head_size(); ++at) walk(entry.body[at], visit);
  }

  const ir::Module& module;
  const ir::Function& entry;
  const Variation variation;
  const LinearSteps steps;

 private:
  void walk(ir::InstructionId id, auto& visit) const {
    const ir::Instruction& instruction = entry.instructions[id];
    visit(instruction);
    if (variation.diverges(instruction)) return;
    for (const ir::Region& region : instruction.regions) {
      for (const ir::InstructionId inner : region) walk(inner, visit);
    }
  }

  bool add(AffineAddress& address, ir::Value value, std::uint64_t factor, int depth) const;
};

}  // namespace kiln::passes
