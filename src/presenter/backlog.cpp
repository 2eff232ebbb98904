#include "presenter/backlog.hpp"

#include <algorithm>
#include <utility>

#include "kiln/error.hpp"
#include "presenter/condition.hpp"
#include "runtime/tasks/blocking.hpp"
#include "runtime/tasks/event_loop.hpp"

namespace kiln::presenter {
namespace {

bool is_over(const Backlog::Point& point) {
  try {
    return point->is_reached();
  } catch (const Error&) {
    return true;  // Whoever waits for it meets the same error.
  }
}

void wait_for(const runtime::Checkpoint& point) {
  try {
    point.wait();
  } catch (const DeviceLost&) {
    return;  // Every call on that accelerator says so, and the user may have a new one by now.
  }
}

}  // namespace

/// A `main` that blocks lets no task run, so the watcher would keep their accelerators open.
Backlog::~Backlog() {
  if (!runtime::can_block()) return;
  block_until([this] { return shared_->poll(); });
  shared_->points.clear();
}

void Backlog::add(Point point) {
  // For a program that never asks for a frame. Their errors go to their queues' next waits.
  std::erase_if(shared_->points, is_over);
  shared_->points.push_back(std::move(point));
  if (!std::exchange(shared_->is_watched, true)) watch(shared_);
}

void Backlog::shrink_to(std::size_t most) {
  while (const Point point = take_due(most)) wait_for(*point);
}

Task<> Backlog::shrink_to_async(std::size_t most) {
  while (const Point point = take_due(most)) {
    co_await runtime::Reached{{}, *point->marker};
    wait_for(*point);
  }
}

bool Backlog::Shared::poll() const {
  return std::ranges::count_if(points, is_over) == std::ssize(points);
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): a coroutine must own what it uses
Task<> Backlog::watch(std::shared_ptr<Shared> shared) {
  const Condition all_shown([&] { return shared->poll(); });
  do {
    co_await runtime::Reached{{}, all_shown};
  } while (!shared->poll());  // Another task may have run first, and added one.
  shared->is_watched = false;
}

Backlog::Point Backlog::take_due(std::size_t most) {
  std::vector<Point>& points = shared_->points;
  if (points.empty() || (points.size() <= most && !is_over(points.front()))) return nullptr;
  Point oldest = std::move(points.front());
  points.erase(points.begin());
  return oldest;
}

}  // namespace kiln::presenter
