#include "passes/coarsen/coarsen.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <optional>
#include <random>

#include "image/launch_abi.hpp"
#include "ir/text.hpp"
#include "ir/validate.hpp"
#include "passes/lower/grid/launch_index.hpp"
#include "passes/optimize/delay_stores.hpp"
#include "passes/optimize/forward_loads.hpp"
#include "passes/optimize/merge_accesses.hpp"
#include "passes/optimize/optimize.hpp"
#include "passes/optimize/speculate_addresses.hpp"
#include "passes/optimize/widen_loads.hpp"
#include "support/bits.hpp"
#include "support/format.hpp"
#include "support/image_kernels.hpp"
#include "support/random_kernel.hpp"
#include "support/run_passes.hpp"

namespace kiln::passes {
namespace {

using namespace ir;
using testing::elementwise;
using testing::first_seed;
using testing::header;
using testing::Image;
using testing::kernel;
using testing::over;

constexpr std::uint32_t group_width = 4;

Coarseness coarsen_and_merge(Module& module, bool ignores_cost,
                             std::optional<std::array<std::int64_t, 3>> extent = {}) {
  testing::run_passes(optimize, module);
  std::array<std::uint32_t, 3> group{group_width, 1, 1};
  const Coarseness count = coarsen(module, group, {16, header, ignores_cost, 32, extent});
  testing::run_passes(clean_up, module);
  if (speculate_addresses(module)) testing::run_passes(clean_up, module);
  delay_stores(module);
  widen_loads(module);
  testing::run_passes(clean_up, module);
  forward_loads(module);
  merge_accesses(module, 16);
  merge_accesses(module, 16);
  validate(module);
  return count;
}

/// The buffers after a launch from `origin` to `extent`, with so many indices on each thread.
std::vector<std::string> launch(const Module& module, Coarseness coarseness, Image image,
                                LaunchHeader range) {
  if (coarseness.along_x == 1) return testing::run_over_extent(module, image, range);
  Module lowered = module;
  lower_launch_index_to_grid(lowered, {1, 1, 1}, header);
  range.extent[1] = divide_rounding_up<std::int64_t>(range.extent[1], coarseness.rows);
  return testing::run_in_groups(lowered, {group_width, 1, 1}, group_width * coarseness.along_x,
                                image, range);
}

/// Writes a kernel that mixes what it finds near its pixel, through every kind of test for an edge.
class ImageKernelWriter {
 public:
  explicit ImageKernelWriter(std::uint32_t seed) : random_(seed + 1) {}

  Module write() {
    text_ = "%x: i32 = launch_index x\n%y: i32 = launch_index y\n";
    std::string sum = emit("i32", format("load {} {}", element("%out", "%x", "%y"), attributes()));
    for (int left = 1 + pick(4); left > 0; --left) sum = mix(sum);
    if (pick(6) == 0) guard(pick(2) == 0 ? test(0) : is_odd(sum), "ret");
    const std::string store =
        format("store {}, {} {}\n", element("%out", "%x", "%y"), sum, attributes());
    pick(5) == 0 ? guard(test(pick(2)), store + "ret") : void(text_ += store);
    return kernel(text_);
  }

 private:
  int pick(int count) { return static_cast<int>(random_() / 16 % static_cast<unsigned>(count)); }
  std::string one_of(std::initializer_list<const char*> choices) {
    return choices.begin()[pick(static_cast<int>(choices.size()))];
  }

  std::string emit(std::string_view type, const std::string& operation) {
    std::string name = format("%v{}", ++names_);
    text_ += format("{}: {} = {}\n", name, type, operation);
    return name;
  }

  void guard(const std::string& condition, const std::string& body) {
    text_ += format("if_else ^g{0} {1} {{ {2} }} {{ exit ^g{0} }}\n", ++names_, condition, body);
  }

  std::string is_odd(const std::string& value) {
    return emit("bool", format("ne {}, i32 0", emit("i32", format("bit_and {}, i32 1", value))));
  }

  std::string nearby(int axis) {
    return emit("i32", format("add {}, i32 {} {}", axis == 0 ? "%x" : "%y", pick(7) - 3,
                              pick(2) == 0 ? "[no_signed_wrap]" : ""));
  }

  std::string bound(int axis) {
    if (pick(2) == 0) return format("i32 {}", pick(4) - 1);
    return emit("i32", format("add {}, i32 {}", axis == 0 ? "%width" : "%height", pick(4) - 2));
  }

  std::string operands(const std::string& value, int axis) {
    const std::string other = bound(axis);
    return pick(2) == 0 ? value + ", " + other : other + ", " + value;
  }

  std::string test(int axis) {
    const std::string both = operands(nearby(axis), axis);
    return emit("bool", one_of({"eq ", "ne ", "slt ", "sle ", "ult ", "ule "}) + both);
  }

  std::string coordinate(int axis) {
    std::string value = nearby(axis);
    const std::string last =
        emit("i32", format("add {}, i32 -1", axis == 0 ? "%width" : "%height"));
    switch (pick(6)) {
      case 0:
        return emit("i32",
                    format("smin {}, {}", emit("i32", format("smax {}, i32 0", value)), last));
      case 1:
        return emit("i32", format("select {}, {}, i32 0",
                                  emit("bool", format("ult {}, {}", value, last)), value));
      case 2: {
        const std::string both = operands(value, axis);
        return emit("i32", one_of({"smin ", "smax ", "umin ", "umax "}) + both);
      }
      default: return value;
    }
  }

  std::string element(const char* buffer, const std::string& x, const std::string& y) {
    const std::string row = emit("i32", format("mul {}, %pitch [no_signed_wrap]", y));
    const std::string index = emit("i32", format("add {}, {} [no_signed_wrap]", row, x));
    const std::string wide = emit("i64", "sext " + index);
    return emit(
        "ptr", format("offset {}, {}", buffer, emit("i64", format("mul {}, i64 {}", wide, size_))));
  }

  std::string attributes() const {
    return size_ == 4 ? "[align 4]" : format("[align {0}, width {0}]", size_);
  }

  std::string neighbour(const char* extra) {
    const std::string x = emit("i32", format("add {}, {} [no_signed_wrap]", coordinate(0), extra));
    const std::string y = coordinate(1);
    return emit("i32", format("load {} {}", element("%in", x, y), attributes()));
  }

  std::string mix(const std::string& sum) {
    const std::string scaled = emit("i32", format("mul {}, i32 31", sum));
    const int label = ++names_;
    std::string result = format("%r{}", label);
    switch (pick(8)) {
      case 0:
      case 1: {
        const std::string condition = pick(4) == 0 ? is_odd(sum) : test(pick(2));
        text_ += format("{}: i32 = if_else ^b{} {} {{\n", result, label, condition);
        const std::string more = emit("i32", format("add {}, {}", scaled, neighbour("i32 0")));
        text_ += format("exit ^b{0} {1} }} {{ exit ^b{0} {2} }}\n", label, more, scaled);
        return result;
      }
      case 2: {
        text_ += format("{0}: i32 = loop ^b{1} i32 0, {2} (%n{1}: i32, %s{1}: i32) {{\n", result,
                        label, scaled);
        guard(emit("bool", format("slt %shift, %n{}", label)), format("exit ^b{0} %s{0}", label));
        const std::string more =
            emit("i32", format("add %s{}, {}", label, neighbour(format("%n{}", label).c_str())));
        text_ += format("repeat ^b{}  {}, {} }}\n", label,
                        emit("i32", format("add %n{}, i32 3", label)), more);
        return result;
      }
      case 3: {
        const std::string wide = emit("i64", "zext " + nearby(0));
        const std::string high =
            emit("i32", "low_word " + emit("i64", format("lshr {}, i32 31", wide)));
        return emit("i32", format("add {}, {}", scaled, high));
      }
      default:
        return emit("i32",
                    format("add {}, {}", scaled, neighbour(pick(6) == 0 ? "%shift" : "i32 0")));
    }
  }

  std::minstd_rand random_;
  int size_ = 1 << pick(3);
  std::string text_;
  int names_ = 0;
};

TEST(Coarsen, KeepsWhatRandomImageKernelsDo) {
  constexpr std::uint32_t kernels = 60;
  const std::vector<std::pair<Image, LaunchHeader>> launches{
      {{80, 18, 80, 0}, over(80, 18)}, {{75, 17, 96, 16}, over(75, 17)},
      {{77, 3, 77, 1}, over(77, 3)},   {{64, 16, 80, 0}, over(71, 19)},
      {{20, 9, 80, 16}, over(70, 9)},  {{1, 1, 16, 0}, over(1, 1)}};
  for (std::uint32_t seed = first_seed(kernels); seed < first_seed(kernels) + kernels; ++seed) {
    const Module plain = ImageKernelWriter(seed).write();
    Module coarse = plain;
    const Coarseness count = coarsen_and_merge(coarse, true);
    ASSERT_GT(count.along_x, 1);
    for (const auto& [image, range] : launches) {
      ASSERT_TRUE(launch(coarse, count, image, range) == launch(plain, {}, image, range))
          << "width " << image.width << "\n"
          << print(plain) << "became\n"
          << print(coarse);
    }
  }
}

TEST(Coarsen, KeepsWhatRandomImageKernelsDoInTilesOfRows) {
  constexpr std::uint32_t kernels = 30;
  for (std::uint32_t seed = first_seed(kernels); seed < first_seed(kernels) + kernels; ++seed) {
    const Module plain = ImageKernelWriter(seed).write();
    for (const auto& [image, range] : {std::pair(Image{64, 24, 80, 0}, over(64, 24)),
                                       std::pair(Image{45, 21, 47, 1}, over(47, 23))}) {
      Module coarse = plain;
      const Coarseness count = coarsen_and_merge(coarse, true, range.extent);
      ASSERT_GT(count.rows, 1);
      ASSERT_TRUE(launch(coarse, count, image, range) == launch(plain, {}, image, range))
          << print(plain) << "became\n"
          << print(coarse);
    }
  }
}

/// `out[y][x]` is a sum over k of `in[y][k]` times `in[second_row][x]`.
Module product(std::string_view second_row) {
  const auto item = [](char name, std::string_view row, std::string_view column) {
    return format(R"(
        %{0}_1: i32 = mul {1}, %pitch [no_signed_wrap]
        %{0}_2: i32 = add %{0}_1, {2} [no_signed_wrap]
        %{0}_3: i64 = sext %{0}_2
        %{0}_4: i64 = mul %{0}_3, i64 4
        %{0}: ptr = offset {3}, %{0}_4)",
                  name, row, column, name == 'c' ? "%out" : "%in");
  };
  return kernel(format(R"(
      %x: i32 = launch_index x
      %y: i32 = launch_index y
      %total: i32 = loop ^l i32 0, i32 0 (%k: i32, %sum: i32) {{
        %row: i32 = add %y, %k [no_signed_wrap]
        %far: i32 = mul %row, i32 7 [no_signed_wrap]
        %own: i32 = add %far, %y [no_signed_wrap]
        {}
        {}
        %left: i32 = load %a [align 4]
        %right: i32 = load %b [align 4]
        %term: i32 = mul %left, %right
        %more: i32 = add %sum, %term
        %next: i32 = add %k, i32 1 [no_signed_wrap]
        %goes_on: bool = slt %next, %shift
        if_else ^g %goes_on {{ repeat ^l %next, %more }} {{ exit ^g }}
        exit ^l %more
      }}
      {}
      %before: i32 = load %c [align 4]
      %after: i32 = add %before, %total
      store %c, %after [align 4])",
                       item('a', "%y", "%k"), item('b', second_row, "%x"), item('c', "%y", "%x")));
}

TEST(Coarsen, TakesRowsThatShareTheirLoads) {
  const auto rows_of = [](Module module, std::int64_t height) {
    return coarsen_and_merge(module, false, {{512, height, 1}}).rows;
  };
  EXPECT_EQ(rows_of(product("%k"), 512), 4);
  EXPECT_EQ(rows_of(product("%own"), 512), 1);
  EXPECT_EQ(rows_of(product("%k"), 6), 1);
}

TEST(Coarsen, MovesTilesBackInsideTheExtent) {
  const Module plain = product("%k");
  for (const LaunchHeader& range :
       {over(16, 8), over(37, 9), over(20, 3), over(9, 7), over(31, 6)}) {
    Module coarse = plain;
    const Coarseness count = coarsen_and_merge(coarse, true, range.extent);
    const Image image{0, 0, 40, 5};
    EXPECT_TRUE(launch(coarse, count, image, range) == launch(plain, {}, image, range))
        << print(coarse);
  }
}

TEST(Coarsen, KeepsWhatRandomProgramsDo) {
  constexpr std::uint32_t kernels = 150;
  std::uint32_t coarsened = 0;
  for (std::uint32_t seed = first_seed(kernels); seed < first_seed(kernels) + kernels; ++seed) {
    const Module plain = testing::random_kernel(seed);
    Module coarse = plain;
    const Coarseness count = coarsen_and_merge(coarse, true);
    if (count.along_x == 1) continue;
    ++coarsened;
    ASSERT_TRUE(launch(coarse, count, {}, over(29, 1)) == launch(plain, {}, {}, over(29, 1)))
        << print(plain) << "became\n"
        << print(coarse);
  }
  EXPECT_GT(coarsened, kernels / 5);
}

TEST(Coarsen, CountsLongIndicesFromTheGridsOrigin) {
  constexpr std::int64_t origin = std::int64_t{3} << 31;
  const Module plain = kernel(format(R"(
      %x: i64 = launch_index x
      %place: i64 = add %x, i64 {}
      %bytes: i64 = mul %place, i64 8
      %to: ptr = offset %out, %bytes
      store %to, %x [align 8])",
                                     -origin));
  Module coarse = plain;
  const Coarseness count = coarsen_and_merge(coarse, false);
  ASSERT_EQ(count.along_x, 2);
  const LaunchHeader range{{origin + 21, 1, 1}, {origin, 0, 0}, 0, 0, 0};
  EXPECT_TRUE(launch(coarse, count, {}, range) == launch(plain, {}, {}, range));
}

/// The indices on each thread, and the bytes that the widest load and the widest store move.
std::array<std::uint32_t, 3> outcome(Module module, bool ignores_cost = false) {
  std::array<std::uint32_t, 3> found{coarsen_and_merge(module, ignores_cost).along_x, 0, 0};
  const Function& entry = module.functions[module.entry];
  entry.walk([&](const Instruction& access) {
    if (!is_access(access.op) || entry.accessed_type(access) == Type::ptr) return;
    std::uint32_t& widest = found[access.op == Op::load ? 1 : 2];
    widest = std::max(widest, entry.accessed_bytes(access));
  });
  return found;
}

constexpr std::string_view copy_word = "%v: i32 = load %from [align 4]\nstore %to, %v [align 4]";

TEST(Coarsen, TakesNeighboursWhoseAccessesMerge) {
  EXPECT_EQ(outcome(elementwise(4, copy_word)), (std::array{4U, 16U, 16U}));
  EXPECT_EQ(outcome(elementwise(1, R"(
      %v: i32 = load %from [align 1, width 1]
      store %to, %v [align 1, width 1])")),
            (std::array{16U, 16U, 16U}));
}

TEST(Coarsen, SpacesIndicesWhoseAccessesWouldNot) {
  EXPECT_EQ(outcome(elementwise(4, copy_word, 4)), (std::array{4U, 4U, 4U}));
  EXPECT_EQ(outcome(elementwise(8, copy_word)), (std::array{4U, 4U, 4U}));  // Every other word.
}

TEST(Coarsen, LeavesAKernelThatComputes) {
  const Module counts_up = elementwise(4, R"(
      %v: i32 = load %from [align 4]
      %steps: i32 = loop ^l %v, i32 0 (%left: i32, %n: i32) {
        %done: bool = eq %left, i32 0
        if_else ^g %done { exit ^l %n } { exit ^g }
        %half: i32 = lshr %left, i32 1
        %next: i32 = add %n, i32 1
        repeat ^l %half, %next
      }
      store %to, %steps [align 4])");
  EXPECT_EQ(outcome(counts_up)[0], 1);
  EXPECT_EQ(outcome(counts_up, true)[0], 4);
}

TEST(Coarsen, TakesALightKernelWhoseIndicesMayReturnEarly) {
  EXPECT_EQ(outcome(elementwise(4, format(R"(
      %column: i32 = srem %x, %width
      %is_edge: bool = eq %column, i32 0
      if_else ^g %is_edge {{ ret }} {{ exit ^g }}
      {})",
                                          copy_word)))[0],
            4);
}

TEST(Coarsen, TellsTheRowOfAFlatIndexFromItsColumn) {
  const auto with_row_by = [](std::string_view division) {
    return outcome(elementwise(4, format(R"(
        %row: i32 = {} %x, %width
        %start: i32 = mul %row, %pitch [no_signed_wrap]
        %far: i64 = sext %start
        %place: ptr = offset %in, %far
        %v: i32 = load %place [align 1, width 1]
        store %to, %v [align 4])",
                                         division)))[0];
  };
  EXPECT_EQ(with_row_by("sdiv"), 4);
  EXPECT_EQ(with_row_by("srem"), 1);
}

TEST(Coarsen, LeavesAKernelThatStoresWideElements) {
  EXPECT_EQ(outcome(elementwise(4, R"(
      %v: i32 = load %from [align 4]
      %far: i64 = mul %wide, i64 12
      %point: ptr = offset %out, %far
      store %point, %v [align 4])"))[0],
            1);
}

TEST(Coarsen, NeverSharesAThreadWhereThatCouldBeSeen) {
  for (const std::string_view body :
       {// The holder of this lock must not have to wait for the others to get it.
        R"(loop ^l {
                %old: i32 = atomic exchange %out, i32 1 [align 4]
                %taken: bool = ne %old, i32 0
                if_else ^g %taken { repeat ^l } { exit ^l }
                unreachable
              }
              %mine: i32 = atomic exchange %out, i32 0 [align 4])",
        "store %to, %x [align 4, volatile]", "%lane: i32 = lane\nstore %to, %lane [align 4]",
        "%group: i32 = group_index x\nstore %to, %group [align 4]",
        "%other: i32 = shuffle_xor %x, i32 1, i32 32\nstore %to, %other [align 4]",
        "barrier\nstore %to, %x [align 4]",
        R"(%local: ptr = address @local
              %slot: ptr = offset %local, %bytes
              store %slot, %x [align 4]
              %v: i32 = load %local [align 4]
              store %to, %v [align 4])"}) {
    EXPECT_EQ(outcome(elementwise(4, body), true)[0], 1) << body;
  }
}

}  // namespace
}  // namespace kiln::passes
