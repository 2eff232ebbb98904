#include "passes/runner.hpp"

#include <algorithm>
#include <cstdlib>

#include "ir/validate.hpp"
#include "support/bytes.hpp"
#include "support/format.hpp"
#include "support/internal_error.hpp"

namespace kiln::passes {

namespace {

bool is_validation_asked_for() {
  const char* setting = std::getenv("KILN_VALIDATE");
  return setting != nullptr && std::string_view(setting) == "1";
}

}  // namespace

std::string describe(const Report& report) {
  return format("{} took {:.3f} ms, and left {} instructions", report.pass, report.seconds * 1e3,
                report.module.size());
}

Runner::Runner(ir::Module& run_on, Observer observer)
    : module(run_on), state_{std::move(observer), is_validation_asked_for()} {}

Runner::Clock::time_point Runner::begin(const Contract& contract) const {
  require(contract.name, contract.expects);
  for (const Property* property : contract.precedes) {
    if (!is_established(property)) continue;
    throw InternalError(format("{} must come before the pass that leaves '{}'", contract.name,
                               property->description));
  }
  return state_.observer ? Clock::now() : Clock::time_point{};
}

void Runner::end(const Contract& contract, Clock::time_point start, bool changed) {
  if (state_.observer) {
    const std::chrono::duration<double> time = Clock::now() - start;
    state_.observer({contract.name, time.count(), module});
  }
  state_.is_clean &= !changed;
  for (const Property* property : contract.undoes) std::erase(state_.established, property);

  if (state_.validates && changed) {
    try {
      ir::validate(module);
    } catch (const MalformedInput& problem) {
      throw InternalError(format("{} left invalid IR: {}", contract.name, problem.what()));
    }
    for (const Property* property : state_.established) check(*property, contract.name, "undid");
  }
  establish(contract.name, contract.leaves);
}

void Runner::establish(std::string_view by, Properties properties) {
  for (const Property* property : properties) {
    if (is_established(property)) continue;
    check(*property, by, "did not leave");
    state_.established.push_back(property);
  }
}

void Runner::require(std::string_view by, Properties properties) const {
  for (const Property* property : properties) {
    if (is_established(property)) continue;
    if (property->is_broken_by == nullptr) {
      throw InternalError(
          format("{} must come after a pass that leaves '{}'", by, property->description));
    }
    check(*property, by, "expects");
  }
}

void Runner::adopt(Runner& attempt) {
  module = std::move(attempt.module);
  state_ = std::move(attempt.state_);
}

bool Runner::is_established(const Property* property) const {
  return std::ranges::count(state_.established, property) != 0;
}

void Runner::check(const Property& property, std::string_view pass,
                   std::string_view failure) const {
  if (!state_.validates || property.is_broken_by == nullptr) return;
  // What the entry no longer reaches may stay as it was.
  for (const ir::FunctionId id :
       module.entry ? module.callees_first(module.entry) : module.callees_first()) {
    const ir::Function& function = module.functions[id];
    function.walk([&](const ir::Instruction& instruction) {
      if (!property.is_broken_by(module, function, instruction)) return;
      throw InternalError(format("{} {} '{}': see the `{}` in function '{}'", pass, failure,
                                 property.description, name(instruction.op), function.name));
    });
  }
}

}  // namespace kiln::passes
