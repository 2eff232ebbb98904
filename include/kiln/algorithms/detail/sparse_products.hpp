// A sparse product is a sum over each segment, of a row's values times what their columns select.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <type_traits>

#include "kiln/algorithms/detail/forms.hpp"

namespace kiln::detail {

/// Numbers are multiplied in the type of the sum. Others, such as a float and a vector, as they
/// are.
template <class T, class Value, class Factor>
T term(const Value& value, const Factor& factor) {
  if constexpr (std::is_arithmetic_v<T>) {
    return Combine<T, std::multiplies<>>{}(static_cast<T>(value), static_cast<T>(factor));
  } else {
    return static_cast<T>(value * factor);
  }
}

/// The caller's columns, kept within a matrix that has some.
template <class Index>
struct CheckedColumns {
  using Unsigned = std::conditional_t<sizeof(Index) <= 4, std::uint32_t, std::uint64_t>;

  View<const Index> columns;
  Unsigned last;
  mutable Unsigned highest = 0;

  CheckedColumns(View<const Index> all, std::int64_t count)
      : columns(all),
        last(static_cast<Unsigned>(
            std::min<std::uint64_t>(count - 1, std::numeric_limits<Index>::max()))) {}

  Unsigned operator[](std::int64_t index) const {
    const auto column = static_cast<Unsigned>(columns[index]);
    highest = std::max(highest, column);
    return std::min(column, last);
  }

  [[gnu::always_inline]] void require() const {
    kiln_require(highest <= last, "column {0} is outside a matrix of {1} columns",
                 static_cast<std::int64_t>(static_cast<Index>(highest)), std::int64_t{1} + last);
  }
};

template <class T, class Value, class Index, class Vector>
struct VectorTerms {
  View<const Value> values;
  CheckedColumns<Index> columns;
  Vector vector;

  std::int64_t size() const { return values.size(); }
  T operator[](std::int64_t index) const {
    return term<T>(values[index], vector[static_cast<std::int64_t>(columns[index])]);
  }
  [[gnu::always_inline]] void require_reads() const { columns.require(); }
};

/// A thread's neighbouring elements in a row of a dense matrix. It may use only the first.
template <class T>
struct Strip {
  static constexpr int widest = 4;

  T parts[widest]{};
};

template <class T>
struct AddStrips {
  Strip<T> operator()(Strip<T> left, const Strip<T>& right) const {
    for (int part = 0; part < left.widest; ++part) {
      left.parts[part] = Combine<T, std::plus<>>{}(left.parts[part], right.parts[part]);
    }
    return left;
  }
};

/// The strips of a dense matrix, as the lanes of a pyramid.
template <class T, class Value, class Index, class In, class Out>
struct DenseLanes {
  View<const Value> values;
  CheckedColumns<Index> columns;
  View2D<const In> in;
  View2D<Out> out;
  Specialized<std::int32_t> width;
  Specialized<std::int32_t> pitch;  ///< A factor of the step between rows, so that loads can merge.

  template <class Element>
  Element* strip_of(const View2D<Element>& table, std::int32_t lane, std::int32_t row) const {
    const std::int64_t step = table.stride().y & -pitch;
    return first_element<Element>(ViewAccess::origin(table)) + row * step +
           std::int64_t{lane * width} * table.stride().x;
  }

  struct Terms {
    DenseLanes lanes;
    std::int32_t lane;

    Strip<T> operator[](std::int64_t index) const {
      const In* strip =
          lanes.strip_of(lanes.in, lane, static_cast<std::int32_t>(lanes.columns[index]));
      Strip<T> terms;
      for (int part = 0; part < terms.widest; ++part) {
        if (part < lanes.width)
          terms.parts[part] = term<T>(lanes.values[index], strip[part * lanes.in.stride().x]);
      }
      return terms;
    }
    [[gnu::always_inline]] void require_reads() const { lanes.columns.require(); }
  };

  std::int32_t count() const { return in.extent().x / width; }
  std::int64_t size() const { return values.size(); }
  Terms source(std::int32_t lane) const { return {*this, lane}; }
  auto sink(std::int32_t lane) const {
    return [this, lane](std::int64_t row, const Strip<T>& sums) {
      Out* strip = strip_of(out, lane, static_cast<std::int32_t>(row));
      for (int part = 0; part < sums.widest; ++part) {
        if (part < width) strip[part * out.stride().x] = static_cast<Out>(sums.parts[part]);
      }
    };
  }
};

}  // namespace kiln::detail
