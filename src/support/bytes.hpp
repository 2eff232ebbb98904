// The encoding of everything that kilnc hands to the run time: LEB128 numbers and counted strings.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace kiln {

/// Text or bytes that are not what their reader expects.
class MalformedInput : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class ByteWriter {
 public:
  void number(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7) bytes_ += static_cast<char>(value | 0x80);
    bytes_ += static_cast<char>(value);
  }

  /// The lowest `count` bytes, least significant first.
  void fixed(std::uint64_t value, unsigned count) {
    for (; count > 0; --count, value >>= 8) bytes_ += static_cast<char>(value);
  }

  void raw(std::string_view value) { bytes_ += value; }

  void text(std::string_view value) {
    number(value.size());
    raw(value);
  }

  void list(const auto& items, auto write_item) {
    number(items.size());
    for (const auto& item : items) write_item(item);
  }

  std::string take() { return std::move(bytes_); }

 private:
  std::string bytes_;
};

/// Throws MalformedInput rather than read past the end.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  std::uint64_t number() {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
      const auto byte = static_cast<std::uint8_t>(rest_.front());
      rest_.remove_prefix(1);
      value |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return value;
    }
    throw MalformedInput("a number is cut short");
  }

  /// A number or enumerator that is at most `last`.
  template <class T>
  T up_to(T last) {
    const std::uint64_t value = number();
    if (value > static_cast<std::uint64_t>(last)) throw MalformedInput("a number is out of range");
    return static_cast<T>(value);
  }

  std::uint32_t word() { return up_to(~std::uint32_t{0}); }
  bool flag() { return up_to(true); }

  std::string_view text() {
    const std::size_t size = count();
    const std::string_view value = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return value;
  }

  /// Calls `read_item` once for each item that ByteWriter::list wrote.
  void list(auto read_item) {
    for (std::size_t left = count(); left > 0; --left) read_item();
  }

  bool at_end() const { return rest_.empty(); }

  /// The number of some items that follow, each of at least a byte.
  std::size_t count() {
    const std::uint64_t value = number();
    if (value > rest_.size()) throw MalformedInput("a list or string is cut short");
    return value;
  }

 private:
  std::string_view rest_;
};

}  // namespace kiln
