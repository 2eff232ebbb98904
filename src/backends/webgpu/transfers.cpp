#include "backends/webgpu/transfers.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "support/bits.hpp"

namespace kiln::webgpu {
namespace {

using runtime::Runs;

constexpr std::size_t word = 4;

/// A thread for each word that a run may touch. Runs may share a word with each other, and with
/// bytes that must stay, so parts of words change atomically.
constexpr const char* copy_shader = R"(
struct Copy { to_start: u32, from_start: u32, to_pitch: u32, from_pitch: u32,
              bytes: u32, count: u32, words: u32, unused: u32 }
@group(0) @binding(0) var<uniform> copy: Copy;
@group(0) @binding(1) var<storage, read_write> destination: array<atomic<u32>>;
@group(0) @binding(2) var<storage, read> source: array<u32>;

@compute @workgroup_size(128)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
  let index = id.y * groups.x * 128u + id.x;
  let run = index / copy.words;
  if (run >= copy.count) { return; }
  let start = copy.to_start + run * copy.to_pitch;
  let word = start / 4u + index % copy.words;
  var mask = 0u;
  var bits = 0u;
  for (var lane = 0u; lane < 4u; lane++) {
    let in_run = word * 4u + lane - start;
    if (in_run < copy.bytes) {
      let at = copy.from_start + run * copy.from_pitch + in_run;
      mask |= 0xFFu << (lane * 8u);
      bits |= ((source[at / 4u] >> (at % 4u * 8u)) & 0xFFu) << (lane * 8u);
    }
  }
  if (mask == 0xFFFFFFFFu) {
    atomicStore(&destination[word], bits);
  } else if (mask != 0u) {
    atomicAnd(&destination[word], ~mask);
    atomicOr(&destination[word], bits);
  }
})";

void copy_by_shader(Session& session, const Place& to, const Place& from, const Runs& runs) {
  Object& pipeline = session.copy_pipeline();
  if (!pipeline) {
    using enum Binding::Kind;
    constexpr std::array<Binding, 3> bindings{{{0, arguments}, {1, writable}, {2, read_only}}};
    pipeline = session.gpu().create_pipeline("copy", copy_shader, bindings);
  }
  const auto narrow = [](std::uint64_t value) { return static_cast<std::uint32_t>(value); };
  const std::uint64_t words = divide_rounding_up(runs.bytes + word - 1, word);
  const std::array fields{
      narrow(to.offset),  narrow(from.offset), narrow(runs.to_pitch), narrow(runs.from_pitch),
      narrow(runs.bytes), narrow(runs.count),  narrow(words),         narrow(0)};
  const std::array ranges{BoundRange{nullptr, sizeof fields}, to.buffer.range(),
                          from.buffer.range()};

  constexpr std::uint64_t group_size = 128;
  const std::uint32_t groups = narrow(divide_rounding_up(words * runs.count, group_size));
  const std::uint32_t width = std::min(groups, 1U << 15);
  session.gpu().dispatch(pipeline.get(), session.bind_group(pipeline.get(), ranges),
                         std::as_bytes(std::span(fields)),
                         {width, divide_rounding_up(groups, width), 1});
}

/// A run as the whole words in it, and the bytes on either side.
struct Split {
  Split(std::uint64_t offset, std::size_t bytes)
      : head(std::min(bytes, static_cast<std::size_t>(-offset % word))),
        body((bytes - head) / word * word),
        tail(bytes - head - body) {}

  /// Calls `whole` and `partial` with the start and size of each part that is not empty.
  void visit(auto whole, auto partial) const {
    if (head != 0) partial(std::size_t{0}, head);
    if (body != 0) whole(head, body);
    if (tail != 0) partial(head + body, tail);
  }

  std::size_t head;
  std::size_t body;
  std::size_t tail;
};

Runs gathered(const Runs& runs) { return {runs.bytes, runs.count, runs.bytes, runs.from_pitch}; }
Runs scattered(const Runs& runs) { return {runs.bytes, runs.count, runs.to_pitch, runs.bytes}; }

void write_by_shader(Session& session, const Place& to, const std::byte* from, const Runs& runs) {
  std::vector<std::byte> bytes(round_up(runs.bytes * runs.count, word));
  for (std::size_t run = 0; run < runs.count; ++run) {
    std::memcpy(&bytes[run * runs.bytes], from + run * runs.from_pitch, runs.bytes);
  }
  const auto staging = session.create_buffer(bytes.size());
  session.gpu().write(staging->object, 0, bytes);
  copy_by_shader(session, to, {*staging, 0}, scattered(runs));
}

}  // namespace

void copy_runs(Session& session, const Place& to, const Place& from, const Runs& runs) {
  if (&to.buffer == &from.buffer) {
    const auto between = session.create_buffer(runs.bytes * runs.count);
    copy_runs(session, {*between, 0}, from, gathered(runs));
    return copy_runs(session, to, {*between, 0}, scattered(runs));
  }
  if (runs.count > 1 || to.offset % word != from.offset % word ||
      !to.buffer.allows(usage::copy_to) || !from.buffer.allows(usage::copy_from)) {
    return copy_by_shader(session, to, from, runs);
  }
  Split(to.offset, runs.bytes)
      .visit(
          [&](std::size_t at, std::size_t bytes) {
            session.gpu().copy(to.buffer.object, to.offset + at, from.buffer.object,
                               from.offset + at, bytes);
          },
          [&](std::size_t at, std::size_t bytes) {
            copy_by_shader(session, to + at, from + at, {bytes});
          });
}

void write_runs(Session& session, const Place& to, const std::byte* from, const Runs& runs) {
  if (runs.count > 1 || !to.buffer.allows(usage::copy_to)) {
    return write_by_shader(session, to, from, runs);
  }
  Split(to.offset, runs.bytes)
      .visit(
          [&](std::size_t at, std::size_t bytes) {
            session.gpu().write(to.buffer.object, to.offset + at, {from + at, bytes});
          },
          [&](std::size_t at, std::size_t bytes) {
            write_by_shader(session, to + at, from + at, {bytes});
          });
}

void zero_bytes(Session& session, const Place& start, std::size_t bytes) {
  const auto from_new_buffer = [&](std::size_t at, std::size_t count) {
    copy_by_shader(session, start + at, {*session.create_buffer(count), 0}, {count});
  };
  if (!start.buffer.allows(usage::copy_to)) return from_new_buffer(0, bytes);
  Split(start.offset, bytes)
      .visit(
          [&](std::size_t at, std::size_t count) {
            session.gpu().clear(start.buffer.object, start.offset + at, count);
          },
          from_new_buffer);
}

Download::Download(Session& session, std::byte* to, const Place& from, const Runs& runs)
    : to_(to), runs_(runs) {
  const std::size_t bytes = runs.bytes * runs.count;
  if (runs.count == 1 && from.buffer.allows(usage::copy_from)) {
    start_ = from.offset % word;
    copy_ = session.gpu().read(from.buffer.object, from.offset - start_,
                               round_up(start_ + bytes, word));
    return;
  }
  const auto staging = session.create_buffer(bytes);
  copy_by_shader(session, {*staging, 0}, from, gathered(runs));
  copy_ = session.gpu().read(staging->object, 0, round_up(bytes, word));
}

void Download::deliver(Gpu& gpu) const {
  if (runs_.to_pitch == runs_.bytes) {
    return gpu.fetch(copy_.get(), start_, {to_, runs_.bytes * runs_.count});
  }
  for (std::size_t run = 0; run < runs_.count; ++run) {
    gpu.fetch(copy_.get(), start_ + run * runs_.bytes, {to_ + run * runs_.to_pitch, runs_.bytes});
  }
}

}  // namespace kiln::webgpu
