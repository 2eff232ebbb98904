#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "kiln/task.hpp"
#include "runtime/streams/checkpoint.hpp"

namespace kiln::presenter {

/// The images that devices have yet to show. An image may reach the screen only when its point is
/// polled, so a task does that for as long as there are any, even after this is gone.
class Backlog {
 public:
  using Point = std::shared_ptr<const runtime::Checkpoint>;

  Backlog() = default;
  Backlog(const Backlog&) = delete;
  Backlog& operator=(const Backlog&) = delete;
  ~Backlog();

  void add(Point point);

  /// Waits until no more than `most` are left, and throws the errors of those that are over.
  void shrink_to(std::size_t most);
  Task<> shrink_to_async(std::size_t most);

 private:
  struct Shared {
    std::vector<Point> points;  ///< The oldest comes first.
    bool is_watched = false;

    bool poll() const;
  };

  static Task<> watch(std::shared_ptr<Shared> shared);
  /// Null unless the oldest is over, or there are more than `most`.
  Point take_due(std::size_t most);

  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
};

}  // namespace kiln::presenter
