#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "passes/pass.hpp"

namespace kiln::passes {

/// What a runner tells of each pass that it has run.
struct Report {
  std::string_view pass;
  double seconds;
  const ir::Module& module;  ///< As the pass left it, and not yet validated.
};

/// "simplify took 0.012 ms, and left 57 instructions"
std::string describe(const Report& report);

using Observer = std::function<void(const Report&)>;

/// Runs passes on a module. A pipeline is a list of its calls:
///
///     runner.run<lower_prints>(header_offset);
///     runner.run<lower_traps>(header_offset);
///
/// With KILN_VALIDATE=1 in the environment, it validates the module after each pass, and checks the
/// pass's contract and every property that holds so far. It throws an InternalError that names the
/// pass to blame.
class Runner {
 public:
  explicit Runner(ir::Module& run_on, Observer observer = {});

  /// For passes that are tried on a copy of `parent`'s module. See `adopt`.
  Runner(ir::Module& copy, const Runner& parent) : module(copy), state_(parent.state_) {}

  /// Calls `pass(module, arguments...)`, and returns what that does.
  template <auto pass>
  auto run(auto&&... arguments) {
    static_assert(std::is_same_v<decltype(contract_of<pass>), const Contract>,
                  "a pass needs a KILN_PASS");
    const Clock::time_point start = begin(contract_of<pass>);
    using Result = decltype(pass(module, std::forward<decltype(arguments)>(arguments)...));
    if constexpr (std::is_void_v<Result>) {
      pass(module, std::forward<decltype(arguments)>(arguments)...);
      end(contract_of<pass>, start, true);
    } else {
      Result result = pass(module, std::forward<decltype(arguments)>(arguments)...);
      end(contract_of<pass>, start, tells_of_change(result));
      return result;
    }
  }

  /// For what several passes bring about together, and for what a printer needs.
  void establish(std::string_view by, Properties properties);
  void require(std::string_view by, Properties properties) const;

  /// Takes over the module of a runner that was made from this one.
  void adopt(Runner& attempt);

  /// Whether no pass has changed the module since `mark_clean`.
  bool is_clean() const { return state_.is_clean; }
  void mark_clean() { state_.is_clean = true; }

  ir::Module& module;

 private:
  using Clock = std::chrono::steady_clock;

  static bool tells_of_change(bool changed) { return changed; }
  static bool tells_of_change(const auto& /*other_result*/) { return true; }

  Clock::time_point begin(const Contract& contract) const;
  void end(const Contract& contract, Clock::time_point start, bool changed);
  bool is_established(const Property* property) const;
  void check(const Property& property, std::string_view pass, std::string_view failure) const;

  struct State {
    Observer observer;
    bool validates;
    bool is_clean = false;
    std::vector<const Property*> established{};
  };
  State state_;
};

}  // namespace kiln::passes
