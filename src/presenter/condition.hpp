#pragma once

#include <functional>
#include <utility>

#include "presenter/screen.hpp"
#include "runtime/backend.hpp"

namespace kiln::presenter {

/// Wraps a condition as a Marker, so that a task can await it.
class Condition final : public runtime::Marker {
 public:
  explicit Condition(std::function<bool()> holds) : holds_(std::move(holds)) {}

  bool is_reached() const override { return holds_(); }
  void wait() const override { block_until(holds_); }
  double seconds_since(const Marker& /*start*/) const override { return 0; }

 private:
  std::function<bool()> holds_;
};

}  // namespace kiln::presenter
