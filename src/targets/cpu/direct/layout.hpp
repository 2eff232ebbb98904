// What the routines of one kernel share: its frame, its constant data and its labels.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "ir/module.hpp"

namespace kiln::cpu::direct {

class Layout {
 public:
  /// The entry's first parameter is the address of the arguments, and all five start the frame.
  static constexpr int entry_parameters = 5;
  static constexpr std::uint32_t widest_vector = 64;

  struct OfFunction {
    std::int64_t label = 0;
    std::vector<std::int64_t> parameters{}, results{};  ///< In the frame.
  };

  /// All its vectors have that many lanes, if it has any.
  Layout(const ir::Module& module, std::uint32_t lanes);

  const OfFunction& of(ir::FunctionId function) const { return functions_[function]; }

  /// In the frame, for a local variable, and in the data for a constant.
  std::int64_t place_of(ir::FunctionId function, ir::VariableId variable);

  std::int64_t add_to_frame(std::uint64_t bytes, std::uint32_t alignment);
  /// They are aligned to their size, and the same bytes get the same place.
  std::int64_t add_to_data(const std::string& bytes);
  std::int64_t add_label() { return labels++; }

  ir::Type vector_type;  ///< Covers all that a register may hold.
  std::uint64_t frame_bytes = 0;
  std::uint32_t frame_alignment = widest_vector;
  std::string data;
  /// The places in the data that hold an offset into it, and must be given an address instead.
  std::vector<std::uint64_t> relocations;
  std::int64_t labels = 0;

 private:
  std::int64_t append(const std::string& bytes, std::size_t alignment);

  const ir::Module& module_;
  Table<ir::Function, OfFunction> functions_;
  Table<ir::Variable, std::int64_t> constants_;
  std::map<std::pair<ir::FunctionId, ir::VariableId>, std::int64_t> locals_;
  std::map<std::string, std::int64_t> literals_;
};

}  // namespace kiln::cpu::direct
