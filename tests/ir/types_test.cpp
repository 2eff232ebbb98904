#include <gmock/gmock.h>
#include "ir/binary.hpp"
#include "ir/text.hpp"
#include "support/bytes.hpp"
#include "support/format.hpp"

namespace kiln::ir {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(Types, HaveAnElementRowsAndLanes) {
  constexpr Type tile = tile_of(Type::f16, 16, 8);
  EXPECT_EQ(name(tile), "f16x16x8");
  EXPECT_EQ(element_of(tile), Type::f16);
  EXPECT_EQ(rows_of(tile), 16U);
  EXPECT_EQ(lanes_of(tile), 8U);
  EXPECT_EQ(byte_size(tile), 2U);
  EXPECT_TRUE(is_tile(tile) && !is_vector(tile) && !is_scalar(tile));
  EXPECT_EQ(name(with_lanes(tile, 4)), "f16x4");
  EXPECT_TRUE(is_vector(with_lanes(tile, 4)));
  EXPECT_EQ(with_lanes(tile, 1), Type::f16);
}

TEST(Types, EachHasANameOfItsOwn) {
  int count = 0;
  for (std::uint32_t bits = 0; bits <= UINT16_MAX; ++bits) {
    const auto type = static_cast<Type>(bits);
    if (!is_valid(type)) continue;
    ++count;
    EXPECT_EQ(type_named(name(type)), type);
  }
  EXPECT_EQ(count, 7 * 6 * 9);  // Elements, lanes up to 32, and rows up to 256.
  for (const char* text : {"", "f8", "f32x", "f32x1", "f32x3", "f32x64", "f32x1x8", "f16x512x8"}) {
    EXPECT_FALSE(type_named(text)) << text;
  }
}

std::string passing_along(std::string_view type) {
  return format(R"(
    function @same(%x: {0}) -> ({0}) {{ ret %x }}
    entry function @f(%c: bool, %n: i32, %a: {0}) -> ({0}) {{
      %b: {0} = call @same %a
      %d: {0} = if_else ^if %c {{ exit ^if %a }} {{ exit ^if %b }}
      %e: {0} = switch_on ^s %n [case 1 0] {{ exit ^s %d }} {{ exit ^s %a }}
      %r: {0} = loop ^l %e (%p: {0}) {{
        if_else ^more %c {{ repeat ^l %b }} {{ exit ^more }}
        exit ^l %p
      }}
      ret %r
    }})",
                type);
}

TEST(Types, PassThroughConstructsAndSurviveTheTextAndBinaryForms) {
  for (const char* type : {"f16", "f16x8", "i32x32", "f16x16x8", "f32x256x32", "f64x2x1"}) {
    const std::string text = print(parse(passing_along(type)));
    EXPECT_THAT(text, HasSubstr(format("-> ({})", type)));
    EXPECT_EQ(print(parse(text)), text);
    EXPECT_EQ(print(decode(encode(parse(text)))), text);
  }
}

TEST(Types, NoOperationComputesWithAHalfOrATile) {
  for (const char* type : {"f16", "f16x8", "f16x16x8", "f32x16x8", "i32x2x1"}) {
    for (const char* operation :
         {"%r: {0} = fadd %a, %a", "%r: {0} = add %a, %a", "%r: {0} = fneg %a",
          "%r: bool = feq %a, %a", "%r: f32 = fconvert %a", "%r: {0} = fconvert %x",
          "%r: i32 = bitcast %a", "%r: {0} = bitcast %x", "%r: {0} = load %p [align 4]",
          "store %p, %a [align 4]", "%r: {0} = atomic fadd %p, %a [align 4]"}) {
      std::string line = operation;
      if (const std::size_t place = line.find("{0}"); place != line.npos)
        line.replace(place, 3, type);
      const std::string text =
          format("function @f(%a: {}, %x: f32, %p: ptr) {{ {}\n ret }}", type, line);
      EXPECT_THAT([&] { parse(text); },
                  ThrowsMessage<MalformedInput>(HasSubstr("at instruction 1")))
          << text;
    }
  }
}

}  // namespace
}  // namespace kiln::ir
