#include "runtime/streams/recorder.hpp"

#include <utility>

#include "kiln/error.hpp"
#include "support/format.hpp"

namespace kiln::runtime {
namespace {

thread_local Recorder* innermost = nullptr;

}  // namespace

Recorder::Recorder(const Stream& stream)
    : stream_(stream), outer_(std::exchange(innermost, this)) {}

Recorder::~Recorder() {
  // In a page, another recording may have begun while this one's thread waited.
  Recorder** link = &innermost;
  while (*link != this) link = &(*link)->outer_;
  *link = outer_;
}

Recorder* Recorder::of(const Stream& stream) {
  Recorder* recorder = innermost;
  while (recorder != nullptr && &recorder->stream_ != &stream) recorder = recorder->outer_;
  return recorder;
}

void refuse_to_record(std::string_view what) {
  throw InvalidArgument(
      format("{} cannot be recorded, since the queue's work does not run until a replay. Do it "
             "before the recording, or after a replay",
             what));
}

void refuse_parameter() {
  throw InvalidArgument(
      "a Parameter was used outside its recording. It serves only in the function that "
      "kiln::record "
      "gave it to, and on the queue that is being recorded");
}

}  // namespace kiln::runtime
