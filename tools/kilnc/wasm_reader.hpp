#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace kiln::kilnc {

/// Steps through a part of a Wasm binary. Throws std::runtime_error at its end, and at an
/// instruction that Clang does not make from C++.
class WasmReader {
 public:
  explicit WasmReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view rest() const { return rest_; }
  bool is_done() const { return rest_.empty(); }

  std::string_view bytes(std::size_t count);
  std::uint8_t byte() { return static_cast<std::uint8_t>(bytes(1).front()); }
  /// In LEB128. A signed one is stepped over correctly, but its value means nothing.
  std::uint64_t number();
  /// As many bytes as the number before them says, as in a section, a function or a name.
  std::string_view sized() { return bytes(number()); }

  /// The declarations at the start of a function.
  std::string_view locals();
  /// An opcode with its immediates.
  std::string_view instruction();

 private:
  std::string_view since(std::string_view start) const {
    return start.substr(0, start.size() - rest_.size());
  }
  void skip_numbers(std::uint64_t count);
  void skip_type();
  void skip_memory_argument();
  void skip_immediates(std::uint8_t opcode);
  void skip_catches();
  void skip_bulk();
  void skip_vector();

  std::string_view rest_;
};

}  // namespace kiln::kilnc
