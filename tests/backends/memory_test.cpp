#include <gmock/gmock.h>

#include <bit>
#include <cstring>
#include <numeric>
#include <span>

#include "backends/engine_test.hpp"
#include "support/format.hpp"

namespace kiln::testing {
namespace {

using ::testing::ElementsAre;

TEST_P(EngineTest, AccessesNeedOnlyTheAlignmentThatTheyState) {
  const ir::Module module = kernel_module(R"(
    %from: ptr = offset %data, i64 1
    %a: f64, %b: f64 = load %from [align 1]
    %half: i32 = load %from [align 1, width 2]
    %c: i32, %d: i32, %e: i32 = load %data [align 16, volatile]
    %0: ptr = offset %data, i64 26
    store %0, %a, %b [align 2]
    %1: ptr = offset %data, i64 43
    store %1, %half [align 1, width 2]
    %2: ptr = offset %data, i64 48
    store %2, %c, %d, %e [align 16]
    ret)");
  Words words(8);
  const auto bytes = std::span(reinterpret_cast<std::uint8_t*>(words.data()), 64);
  std::iota(bytes.begin(), bytes.end(), 150);
  const Words result = run(module, {1, 1, 1}, words);
  std::memcpy(&bytes[26], &bytes[1], 16);
  std::memcpy(&bytes[43], &bytes[1], 2);
  std::memcpy(&bytes[48], bytes.data(), 12);
  EXPECT_EQ(result, words);
}

TEST_P(EngineTest, ConstantsMayPointToEachOtherInACycle) {
  // Each node is a pointer to the next one's second word, and a number.
  const ir::Module module = kernel_module(R"(
    %steps: i64 = load %data [align 8]
    %a: ptr = address @a
    %start: ptr = offset %a, i64 8
    %digits: i64 = loop ^walk %steps, %start, i64 0 (%left: i64, %node: ptr, %sum: i64) {
      %done: bool = eq %left, i64 0
      if_else ^done %done { exit ^walk %sum } { exit ^done }
      %digit: i32 = load %node [align 1, width 1]
      %wide: i64 = zext %digit
      %shifted: i64 = mul %sum, i64 10
      %longer: i64 = add %shifted, %wide
      %link: ptr = offset %node, i64 -8
      %next: ptr = load %link [align 8]
      %less: i64 = sub %left, i64 1
      repeat ^walk %less, %next, %longer
    }
    store %data, %digits [align 8]
    ret)",
                                          R"(
    variable @a constant size 9 align 8 bytes "080000000000000001" pointer 0 @b
    variable @b constant size 9 align 8 bytes "080000000000000002" pointer 0 @c
    variable @c constant size 9 align 8 bytes "080000000000000003" pointer 0 @b)");
  EXPECT_THAT(run(module, {1, 1, 1}, {6}), ElementsAre(123232));
}

TEST_P(EngineTest, OnePointerMayReachEverySpace) {
  const ir::Module module = kernel_module(R"(
    %i: i32 = launch_index x
    %own: ptr = address @own
    store %own, i64 20 [align 8]
    %old: i64 = atomic add %own, i64 1 [align 8]
    %table: ptr = address @table
    %third: ptr = offset %arguments, i64 24
    %bytes: i64 = smul_wide %i, i32 8
    %word: ptr = offset %data, %bytes
    %p: ptr = switch_on ^s %i [case 0 0, case 1 1, case 2 2] {
      exit ^s %own
    } { exit ^s %table } { exit ^s %third } { exit ^s %word }
    %x: i64 = load %p [align 8]
    store %word, %x [align 8]
    ret)",
                                          R"(
    variable @own local size 8 align 8
    variable @table constant size 8 align 8 bytes "0700000000000000")");
  EXPECT_THAT(run(module, {4, 1, 1}, {0, 0, 0, 44}), ElementsAre(21, 7, 3, 44));
}

TEST_P(EngineTest, ArgumentsMayBeAnySize) {
  const ir::Module module = kernel_module(R"(
    %index: i64 = load %data [align 8]
    %bytes: i64 = mul %index, i64 8
    %p: ptr = offset %arguments, %bytes
    %x: i64 = load %p [align 8]
    store %data, %x, %x [align 8]
    ret)");
  for (const std::uint32_t words : {10'000U, 505U, 504U}) {
    argument_words = words;
    EXPECT_THAT(run(module, {1, 1, 1}, {words - 1, 0}), ElementsAre(words - 1, words - 1));
  }
}

TEST_P(EngineTest, EachThreadHasItsOwnLargeLocalArray) {
  // On cpu it is past any stack. Mesa's lavapipe takes minutes to compile a large one.
  const std::uint64_t size = GetParam() == Backend::cpu      ? 20'000'000
                             : GetParam() == Backend::webgpu ? 832
                                                             : 8000;
  const ir::Module module = kernel_module(format(R"(
    %i: i64 = launch_index x
    %bytes: i64 = mul %i, i64 8
    %word: ptr = offset %data, %bytes
    %array: ptr = address @array
    loop ^fill i64 0 (%at: i64) {{
      %element: ptr = offset %array, %at
      %value: i64 = add %at, %i
      store %element, %value [align 8]
      %next: i64 = add %at, i64 8
      %more: bool = ult %next, i64 {}
      if_else ^more %more {{ repeat ^fill %next }} {{ exit ^fill }}
      unreachable
    }}
    %wanted: i64 = load %word [align 8]
    %p: ptr = offset %array, %wanted
    %x: i64 = load %p [align 8]
    store %word, %x [align 8]
    ret)",
                                                 size),
                                          format("variable @array local size {} align 64", size));
  EXPECT_THAT(run(module, {3, 1, 1}, {0, 800, size - 8}), ElementsAre(0, 801, size - 6));
}

TEST_P(EngineTest, AtomicsWorkUnderContention) {
  KILN_NOT_ON_SHADERS("they lack most atomics of 64 bits");
  struct Case {
    std::string_view instruction;
    std::uint64_t before;
    std::uint64_t after;
  };
  const auto f32 = [](float x) { return std::uint64_t{std::bit_cast<std::uint32_t>(x)}; };
  const auto f64 = [](double x) { return std::bit_cast<std::uint64_t>(x); };
  // %w, %l, %f and %d are the index less 100, as each type.
  const std::vector<Case> cases{{"i32 = atomic add {}, i32 3", 1, 3001},
                                {"i64 = atomic add {}, %l", 0, 399'500},
                                {"i32 = atomic bit_and {}, %w", 0xFF, 0},
                                {"i64 = atomic bit_or {}, %l", 0, ~0ULL},
                                {"i32 = atomic bit_xor {}, i32 5", 9, 9},
                                {"i32 = atomic smin {}, %w", 0, 0xFFFF'FF9C},
                                {"i64 = atomic smax {}, %l", 0, 899},
                                {"i64 = atomic umin {}, %l", 50, 0},
                                {"i32 = atomic umax {}, %w", 0, 0xFFFF'FFFF},
                                {"i64 = atomic exchange {}, i64 6", 0, 6},
                                {"i32 = atomic read {}, i32 0", 8, 8},
                                {"f32 = atomic fadd {}, %f", 0, f32(399'500)},
                                {"f64 = atomic fadd {}, %d", 0, f64(399'500)},
                                {"f32 = atomic fmin {}, %f", 0, f32(-100)},
                                {"f64 = atomic fmax {}, %d", 0, f64(899)},
                                {"i64 = compare_exchange {}, i64 4, i64 5", 4, 5},
                                {"i32 = compare_exchange {}, i32 4, i32 5", 3, 3}};
  std::string body = R"(
    %i: i32 = launch_index x
    %w: i32 = sub %i, i32 100
    %l: i64 = sext %w
    %f: f32 = signed_to_float %w
    %d: f64 = signed_to_float %w
  )";
  Words before;
  Words after;
  for (const std::string_view order : ir::order_names) {
    for (const Case& each : cases) {
      const std::string pointer = format("%p{}", before.size());
      body += format("{0}: ptr = offset %data, i64 {1}\n{0}_old: {2} [align 8, {3}]\n", pointer,
                     8 * before.size(), format(fmt::runtime(each.instruction), pointer), order);
      before.push_back(each.before);
      after.push_back(each.after);
    }
  }
  EXPECT_EQ(run(kernel_module(body + "ret"), {1000, 1, 1}, before), after);
}

TEST_P(EngineTest, PitchedCopiesTouchOnlyTheirRuns) {
  constexpr std::size_t count = 100'001;
  const auto queue = engine().create_queue();
  const auto first = engine().allocate(7 * count + 1);
  const auto second = engine().allocate(11 * count + 2);
  std::vector<std::byte> source(5 * count);
  std::vector<std::byte> expected(11 * count + 2);
  std::vector<std::byte> packed;
  for (std::size_t at = 0; at < source.size(); ++at) {
    source[at] = static_cast<std::byte>(at % 251);
    if (at % 5 < 3) expected[2 + at / 5 * 11 + at % 5] = packed.emplace_back(source[at]);
  }

  std::vector<std::byte> whole(expected.size());
  std::vector<std::byte> gathered(packed.size());
  queue->zero(*second, 0, whole.size());
  queue->write(*first, 1, source.data(), {3, count, 7, 5});
  queue->copy(*second, 2, *first, 1, {3, count, 11, 7});
  queue->read(whole.data(), *second, 0, {whole.size()});
  queue->read(gathered.data(), *second, 2, {3, count, 3, 11});
  queue->wait();
  EXPECT_TRUE(whole == expected);
  EXPECT_TRUE(gathered == packed);
}

}  // namespace
}  // namespace kiln::testing
