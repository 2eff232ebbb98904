#pragma once

#include <cstddef>
#include <optional>

#include "ir/function.hpp"

namespace kiln::passes {

struct TripCount {
  std::size_t iterations;  ///< The most times that the loop's region starts.
  std::size_t work;        ///< About how many instructions those iterations have, once folded.
};

/// Runs loops of one function on what is known of their values: constants, and constant distances
/// from a value outside the loop. That covers any counter, and pointers that walk an array.
class TripCounter {
 public:
  explicit TripCounter(const ir::Function& function);

  /// Nothing if the loop is not seen to end within `limit`.
  std::optional<TripCount> count(const ir::Instruction& loop, TripCount limit);

 private:
  /// `base + bits`, or just `bits` without a base.
  struct Term {
    ir::Value base;
    std::uint64_t bits = 0;

    bool operator==(const Term&) const = default;
  };
  using Fact = std::optional<Term>;
  using Facts = std::vector<Fact>;

  Fact fact(ir::Value value) const;
  Facts facts(const ir::Values& values) const;
  void assign(const ir::Values& values, const Facts& facts);

  void run(const ir::Region& region);
  bool run_construct(const ir::Instruction& construct);
  void arrive(std::optional<Facts>& destination, const ir::Values& values) const;
  Fact evaluate(const ir::Instruction& instruction);
  Fact evaluate_logic(const ir::Instruction& instruction);
  Fact evaluate_relative(const ir::Instruction& instruction, Term a, Term b) const;

  struct Binding {
    const ir::Instruction* loop = nullptr;  ///< It holds while this loop is being counted.
    Fact fact;
  };

  const ir::Function& function_;
  Table<ir::ValueInfo, Binding> bindings_;
  Table<ir::Instruction, std::optional<Facts>> exits_;
  const ir::Instruction* loop_ = nullptr;
  std::optional<Facts> next_iteration_;
  std::size_t work_ = 0;
  bool decided_a_condition_ = false;
};

}  // namespace kiln::passes
