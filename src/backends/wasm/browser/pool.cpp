#include "backends/wasm/browser/pool.hpp"

#include <array>

#include "kiln/error.hpp"
#include "runtime/tasks/browser/page.hpp"
#include "support/format.hpp"

namespace kiln::wasm {

enum class Failure : std::uint8_t { none, lost, no_memory };

extern "C" {
int kiln_wasm_cores();
bool kiln_wasm_can_share_memory();
Simd kiln_wasm_features();
void kiln_wasm_complaint(const char* code, std::size_t length, char* text, std::size_t room);
int kiln_wasm_open(int workers, bool shared);
void kiln_wasm_close(int id);
Failure kiln_wasm_failure(int id, char* text, std::size_t room);
bool kiln_wasm_grow(int id, std::uint32_t pages);
void kiln_wasm_zero(int id, std::uint32_t start, std::uint32_t length);
bool kiln_wasm_copy(int id, Direction direction, std::uintptr_t to, std::size_t to_pitch,
                    std::uintptr_t from, std::size_t from_pitch, std::size_t length,
                    std::size_t count);
void kiln_wasm_launch(int id, const Job* job, const std::byte* arguments, std::size_t length);
int kiln_wasm_mark(int id);
double kiln_wasm_time_of(int mark);  // In milliseconds. Negative until it is reached.
void kiln_wasm_forget(int mark);
}

namespace {

class PoolMarker final : public runtime::Marker {
 public:
  PoolMarker(const Pool& pool, int mark) : pool_(pool), mark_(mark) {}
  PoolMarker(const PoolMarker&) = delete;
  PoolMarker& operator=(const PoolMarker&) = delete;
  ~PoolMarker() override { kiln_wasm_forget(mark_); }

  bool is_reached() const override {
    if (kiln_wasm_time_of(mark_) >= 0) return true;
    pool_.check();
    return false;
  }

  void wait() const override {
    runtime::browser::block_until([this] { return is_reached(); });
  }

  double seconds_since(const Marker& start) const override {
    const int first = static_cast<const PoolMarker&>(start).mark_;
    return (kiln_wasm_time_of(mark_) - kiln_wasm_time_of(first)) / 1000;
  }

 private:
  const Pool& pool_;
  int mark_;
};

/// The lowest limits are 1,000 parameters or results, each a byte among the types, and 50,000
/// locals, each of which takes bytes to use. The types come first, after their size in LEB128.
bool may_reach_a_limit(std::string_view binary) {
  constexpr std::size_t size_of_types_at = 9;
  if (binary.size() >= 50'000 || binary.size() < size_of_types_at + 2) return true;
  const auto low = static_cast<std::uint8_t>(binary[size_of_types_at]);
  const auto high = static_cast<std::uint8_t>(binary[size_of_types_at + 1]);
  return low >= 128 && (low - 128) + (high * 128) > 1'000;
}

}  // namespace

int browser_cores() { return kiln_wasm_cores(); }

bool can_share_memory() { return kiln_wasm_can_share_memory(); }

Simd browser_simd() { return kiln_wasm_features(); }

void check_in_browser(std::string_view binary, std::string_view kernel_name) {
  if (!may_reach_a_limit(binary)) return;
  std::array<char, 512> complaint{};
  kiln_wasm_complaint(binary.data(), binary.size(), complaint.data(), complaint.size());
  if (complaint.front() == '\0') return;
  throw DeviceError(
      format("the browser could not compile kernel '{}': {}", kernel_name, complaint.data()));
}

Pool::Pool(int workers, bool shared) : id_(kiln_wasm_open(workers, shared)) {}

Pool::~Pool() { kiln_wasm_close(id_); }

void Pool::check() const {
  std::array<char, 256> reason;  // NOLINT(*-member-init): filled if there is one
  const Failure failure = kiln_wasm_failure(id_, reason.data(), reason.size());
  if (failure == Failure::none) return;
  if (failure == Failure::no_memory) {
    throw OutOfMemory(
        format("the wasm back end's worker could not get its memory ({}). Make a new accelerator, "
               "and allocate less",
               reason.data()));
  }
  throw DeviceLost(
      format("the wasm back end has stopped ({}). Make a new accelerator. If a kernel went out of "
             "bounds, checked mode will find where",
             reason.data()));
}

bool Pool::grow(std::uint32_t pages) {
  check();
  return kiln_wasm_grow(id_, pages);
}

void Pool::zero(std::uint32_t start, std::uint32_t bytes) {
  check();
  kiln_wasm_zero(id_, start, bytes);
}

void Pool::copy(Direction direction, std::uintptr_t to, std::uintptr_t from,
                const runtime::Runs& runs) {
  check();
  if (kiln_wasm_copy(id_, direction, to, runs.to_pitch, from, runs.from_pitch, runs.bytes,
                     runs.count)) {
    return;
  }
  throw OutOfMemory(format("the page has no room to copy {} bytes at once. Copy smaller parts",
                           runs.bytes * runs.count));
}

void Pool::launch(const Job& job, std::span<const std::byte> arguments) {
  check();
  kiln_wasm_launch(id_, &job, arguments.data(), arguments.size());
}

std::unique_ptr<runtime::Marker> Pool::mark() {
  check();
  return std::make_unique<PoolMarker>(*this, kiln_wasm_mark(id_));
}

}  // namespace kiln::wasm
