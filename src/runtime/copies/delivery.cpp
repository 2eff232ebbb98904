#include "runtime/copies/delivery.hpp"

#include <exception>
#include <utility>

#include "kiln/error.hpp"

namespace kiln::runtime {
namespace {

class Delivery {
 public:
  explicit Delivery(Transfer::Started started) : started_(std::move(started)) {}
  Delivery(Delivery&&) = default;
  Delivery& operator=(Delivery&&) = delete;

  ~Delivery() {
    const auto download = started_.download.lock();
    if (!download) return;
    try {
      if (!is_awaited_) finish();
    } catch (...) {
      const Moment end = started_.end->moment();
      end.timeline->faults().add(end.point, std::current_exception());
    }
    download->is_cancelled = true;
  }

  void note_awaited() { is_awaited_ = true; }

 private:
  void finish() const {
    if (can_block()) return started_.end->reach();
    // An exception that unwinds the range's scope has no more use for it.
    if (started_.end->is_reached() || std::uncaught_exceptions() > exceptions_at_start_) return;
    throw CannotBlock(
        "a download was cancelled, since its task was dropped where the page cannot wait for it. "
        "Keep the task and await it, or download to a PinnedArray");
  }

  Transfer::Started started_;
  int exceptions_at_start_ = std::uncaught_exceptions();
  bool is_awaited_ = false;
};

Task<> deliver(detail::StartWhenAwaited /*tag*/, Delivery delivery, Task<> wait) {
  delivery.note_awaited();
  co_await wait;
}

}  // namespace

Task<> deliver_async(Transfer::Started started) {
  Task<> wait = wait_async(started.end);
  return deliver({}, Delivery(std::move(started)), std::move(wait));
}

}  // namespace kiln::runtime
