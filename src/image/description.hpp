// What another language must know to call a module's kernels. It says nothing of any one language.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace kiln::description {

/// A template only so that a Type can have some.
template <class Its>
struct FieldOf {
  std::string name;
  std::uint32_t offset;
  Its type;
};
using Field = FieldOf<struct Type>;

struct Type {
  enum class Kind : std::uint8_t {
    number,  ///< `name` is bool, i8 to i64, u8 to u64, f16, bf16, f32 or f64.
    named,   ///< One of the module's `types`.
    record,  ///< Its parts are its fields.
    array,   ///< `count` of its one part.
    bytes,   ///< What has no meaning outside C++, such as a union or a pointer.

    // Their one part is the element. bindings/c_interface.h gives their layouts.
    view,          ///< Of `count` dimensions.
    strided_view,  ///< Of one.
    pointer,       ///< To the first of some elements that lie side by side.
  };

  Kind kind;
  std::uint32_t size = 0;  ///< In bytes.
  std::string name{};
  std::vector<Field> parts{};
  std::uint32_t count = 0;
  bool is_const = false;  ///< Of a view's elements.

  bool has_elements() const { return kind >= Kind::view; }
};

struct Enumeration {
  std::string name;
  std::vector<std::pair<std::string, std::int64_t>> values;
};

struct Kernel {
  std::string name;
  int rank = 0;  ///< Of its index. Zero if it is launched over groups.
  bool has_long_index = false;
  std::uint32_t argument_bytes = 0;
  std::vector<Field> parameters{};  ///< Without the index.
};

/// Each name is an identifier, and no two are alike.
struct Module {
  std::vector<Kernel> kernels;
  std::vector<Field> types;  ///< Each after those that it uses.
  std::vector<Enumeration> enumerations;
};

}  // namespace kiln::description
