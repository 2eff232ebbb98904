#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "support/bytes.hpp"
#include "support/members.hpp"

namespace kiln {

/// Writes values as bytes, or reads them back, so one list of them serves for both. It takes
/// integers, enumerations, strings, containers and aggregates of those, and any class with a member
/// `archive(Archive&)`. Reading throws MalformedInput if the bytes run out.
class Archive {
 public:
  Archive() = default;
  explicit Archive(std::string_view bytes) : in_(bytes) {}

  bool is_reading() const { return in_.has_value(); }

  void operator()(auto&... values) { (pass(values), ...); }

  std::string take() { return out_.take(); }

 private:
  template <class T>
  void pass(T& value) {
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      const std::uint64_t bits = number(static_cast<std::uint64_t>(value));
      if (in_) value = static_cast<T>(bits);
    } else if constexpr (requires { value.archive(*this); }) {
      value.archive(*this);
    } else if constexpr (requires { value.begin(); }) {
      if constexpr (requires { value.resize(0); }) {
        value.resize(in_ ? in_->count() : number(value.size()));
      }
      for (auto&& item : value) pass(item);
    } else {
      static_assert(std::is_aggregate_v<T>, "give it a member archive(Archive&)");
      visit_members(value, *this);
    }
  }

  template <class T>
  void pass(std::optional<T>& value) {
    if (number(value.has_value()) == 0) return value.reset();
    pass(value ? *value : value.emplace());
  }

  void pass(std::vector<bool>::reference& bit) { bit = number(bit) != 0; }

  void pass(std::string& text) {
    if (!in_) return out_.text(text);
    text = in_->text();
  }

  /// Writes it and gives it back, or gives the one that is read.
  std::uint64_t number(std::uint64_t value) {
    if (in_) return in_->number();
    out_.number(value);
    return value;
  }

  std::optional<ByteReader> in_;
  ByteWriter out_;
};

/// Bytes that differ if any of the values does.
std::string archived(auto... values) {
  Archive archive;
  archive(values...);
  return archive.take();
}

}  // namespace kiln
