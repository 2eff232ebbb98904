#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "kiln/presenter.hpp"

namespace kiln::presenter {

/// Sums the events of mice, fingers and keys into each frame's Input.
class Gestures {
 public:
  using Point = Input::Point;

  /// `id` tells fingers apart.
  void press(std::int64_t id, Point place);
  void move(std::int64_t id, Point place);
  void release(std::int64_t id);
  /// Away from the user is positive.
  void turn_wheel(float notches);
  void type(std::string key) { input_.keys.push_back(std::move(key)); }

  /// All since the last call.
  Input take();

 private:
  struct Contact {
    std::int64_t id;
    Point place;
  };

  /// These expect at least one contact.
  Point middle() const;
  float spread() const;

  std::vector<Contact> contacts_;
  Input input_;
};

}  // namespace kiln::presenter
