// Runs IR on the host, one thread at a time. kilnc evaluates the initialisers of globals with it,
// and tests use it to show that a pass keeps a function's meaning.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <stdexcept>
#include <vector>

#include "ir/module.hpp"

namespace kiln::ir {

/// The code trapped, did something undefined or ran for too long.
class InterpreterStopped : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Interpreter {
 public:
  /// A vector takes one for each of its lanes.
  using Constants = std::vector<Constant>;

  /// Variables without bytes start as zeros. Each `placement` gives them other addresses.
  explicit Interpreter(const Module& module, std::uint32_t placement = 0);

  Constants call(FunctionId function, const Constants& arguments);

  /// The bytes and pointers that a variable holds now, as a constant. A number can look like a
  /// pointer of four bytes. A `twin` that made the same calls in another placement tells them
  /// apart.
  Variable snapshot(VariableId variable, const Interpreter* twin = nullptr) const;

  /// Gets the first chance at each call, and may decline it.
  std::function<std::optional<Constants>(const Function&, const Constants&)> intercept;
  std::array<std::uint64_t, 3> launch_index{};
  std::uint64_t steps_left = 100'000'000;

 private:
  class Frame;

  /// The variable that a pointer is in or just past, if any.
  VariableId variable_of(std::uint64_t pointer) const;
  std::uint64_t stored_pointer(VariableId variable, std::uint64_t position) const;

  /// The bytes behind an access, which must lie inside one variable.
  char* locate(std::uint64_t pointer, std::uint32_t size);
  Constant load(std::uint64_t pointer, Type type, std::uint32_t size);
  void store(std::uint64_t pointer, Constant value, std::uint32_t size);

  const Module& module_;
  Table<Variable, std::string> memory_;
  std::vector<std::uint64_t>
      starts_;  ///< Of each variable, and then the end of the last one's room.
};

}  // namespace kiln::ir
