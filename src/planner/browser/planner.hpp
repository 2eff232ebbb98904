// The algorithms of the npm package, in Wasm modules that are downloaded only when one is used.
// They are the same templates as in C++. But here a StreamHandle has no run time behind it: it
// hands each step to JavaScript (src/javascript/planner.js), which queues it through the C
// interface.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "bindings/c_interface.h"
#include "kiln/algorithms.hpp"
#include "kiln/kernel/half.hpp"

namespace kiln::planner {

// algorithms.js has these in the same order.
enum class Number : std::int32_t { i8, u8, i16, u16, i32, u32, i64, u64, f16, bf16, f32, f64 };
enum class Operation : std::int32_t { sum, min, max };

/// JavaScript has checked the types, and the elements of each view lie side by side.
struct Call {
  kiln_device device;
  std::array<kiln_view, 3> views;
  std::array<std::uint64_t, 2> values;  ///< The bytes of an element each.
  std::int32_t algorithm;               ///< Each module numbers its own.
  Number type;
  std::int32_t option;

  template <class T>
  View<T> view(std::size_t position) const {
    const kiln_view& given = views[position];
    return detail::ViewAccess::make<View<T>>(
        {given.buffer, given.offset},
        given.extent[0] * given.element_size / std::int64_t{sizeof(T)});
  }

  template <class T>
  T value(std::size_t position) const {
    std::array<std::byte, sizeof(T)> bytes;  // NOLINT(*-member-init): filled at once
    std::memcpy(bytes.data(), &values[position], sizeof(T));
    return std::bit_cast<T>(bytes);
  }
};

static_assert(sizeof(Call) == 288, "planner.js writes it");

/// Each module defines it.
void plan(Queue& on, const Call& call);

/// Calls `use` with a value of that type.
void with_type(Number type, auto use) {
  switch (type) {
    case Number::i8: return use(std::int8_t{});
    case Number::u8: return use(std::uint8_t{});
    case Number::i16: return use(std::int16_t{});
    case Number::u16: return use(std::uint16_t{});
    case Number::i32: return use(std::int32_t{});
    case Number::u32: return use(std::uint32_t{});
    case Number::i64: return use(std::int64_t{});
    case Number::u64: return use(std::uint64_t{});
    case Number::f16: return use(Half{});
    case Number::bf16: return use(BFloat16{});
    case Number::f32: return use(float{});
    case Number::f64: return use(double{});
  }
}

/// What a narrow number is computed in. Fewer types make for fewer kernels to download.
template <class T>
using Wide = std::conditional_t<(sizeof(T) >= 4), T,
                                std::conditional_t<std::is_integral_v<T>, std::int32_t, float>>;

template <class To>
struct Convert {
  To operator()(auto number) const { return static_cast<To>(number); }
};

/// Calls `use` with the view, or with a wide copy of it.
template <class T>
void with_wide(Queue& on, View<const T> view, auto use) {
  if constexpr (std::is_same_v<T, Wide<T>>) {
    use(view);
  } else {
    Buffer<Wide<T>> copy = on.allocate_for_overwrite<Wide<T>>(view.size());
    transform(on, view, copy, Convert<Wide<T>>{});
    use(View<const Wide<T>>(copy));
  }
}

}  // namespace kiln::planner
