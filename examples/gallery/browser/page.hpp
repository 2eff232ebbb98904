// The program's way to tell its page things. site/program.js is the other end.
#pragma once

#include <array>
#include <exception>
#include <kiln/kiln.hpp>
#include <string>
#include <string_view>
#include <type_traits>

#include "../scenes/scene.hpp"

extern "C" void gallery_report(const char* const* texts, int count);

namespace gallery {

inline constexpr std::array page_backends{kiln::Backend::webgpu, kiln::Backend::webgl,
                                          kiln::Backend::wasm};

/// Calls the page's listener for `event`, with each field as text.
void report(std::string_view event, const auto&... fields) {
  const auto text = []<class T>(const T& field) {
    if constexpr (std::is_arithmetic_v<T>) {
      return std::to_string(field);
    } else {
      return std::string(field);
    }
  };
  const std::array texts{text(event), text(fields)...};
  std::array<const char*, texts.size()> pointers{};
  for (std::size_t i = 0; i < texts.size(); ++i) pointers[i] = texts[i].c_str();
  gallery_report(pointers.data(), static_cast<int>(pointers.size()));
}

/// The kind of an error, by which site/problems.js finds the words for a visitor.
std::string_view kind_of(const std::exception& error);

/// Reports each of a page's back ends, with its device or the reason that it has none.
kiln::Task<> report_backends(const kiln::Context& context);

void report_code(kiln::Queue& gpu, const Listing& listing);

}  // namespace gallery
