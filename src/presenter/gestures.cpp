#include "presenter/gestures.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::presenter {
namespace {

constexpr float notches_to_double = 4;

}  // namespace

void Gestures::press(std::int64_t id, Point place) {
  release(id);  // In case the end of its last press went unheard.
  contacts_.push_back({id, place});
  input_.pointer = middle();
  input_.is_pressed = true;  // Even if it is over by the next frame, or a tap would be lost.
}

void Gestures::move(std::int64_t id, Point place) {
  if (contacts_.empty()) input_.pointer = place;
  const auto contact = std::ranges::find(contacts_, id, &Contact::id);
  if (contact == contacts_.end()) return;

  const Point old_middle = middle();
  const float old_spread = spread();
  contact->place = place;
  input_.pointer = middle();
  input_.drag.x += input_.pointer.x - old_middle.x;
  input_.drag.y += input_.pointer.y - old_middle.y;
  if (old_spread > 0 && spread() > 0) input_.zoom *= spread() / old_spread;
}

void Gestures::release(std::int64_t id) {
  std::erase_if(contacts_, [&](const Contact& contact) { return contact.id == id; });
}

void Gestures::turn_wheel(float notches) { input_.zoom *= std::exp2(notches / notches_to_double); }

Input Gestures::take() {
  input_.is_pressed |= !contacts_.empty();
  return std::exchange(input_, {.pointer = input_.pointer});
}

Gestures::Point Gestures::middle() const {
  Point sum;
  for (const Contact& contact : contacts_) sum = {sum.x + contact.place.x, sum.y + contact.place.y};
  const auto count = static_cast<float>(contacts_.size());
  return {sum.x / count, sum.y / count};
}

float Gestures::spread() const {
  const Point centre = middle();
  float sum = 0;
  for (const auto& [id, place] : contacts_) {
    sum += std::hypot(place.x - centre.x, place.y - centre.y);
  }
  return sum;
}

}  // namespace kiln::presenter
