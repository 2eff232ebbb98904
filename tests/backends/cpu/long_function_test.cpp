// The CPU module cuts a function of this length into parts.
#include <gtest/gtest.h>

#include <cstdint>
#include <string>

#include "backends/cpu/module/abi.hpp"
#include "os/shared_library.hpp"
#include "support/format.hpp"

namespace kiln::cpu {
namespace {

constexpr std::uint32_t steps = 120;
constexpr std::uint32_t filler = 80;

/// Each step has a loop, a way out of the whole function, and a value from the function's start.
std::string long_function() {
  std::string start;
  std::string body;
  std::string results;
  for (std::uint32_t step = 1; step <= steps; ++step) {
    start += format("%key{0} = mul i32 %x0, {0}\n", step);
    body += format("step{0}:\n%sum{0}.0 = add i32 %x{1}, %key{0}\n", step, step - 1);
    for (std::uint32_t term = 1; term <= filler; ++term) {
      body += format("%sum{0}.{1} = add i32 %sum{0}.{2}, 1\n", step, term, term - 1);
    }
    body += format(R"(
        br label %loop{0}
      loop{0}:
        %rest{0} = phi i32 [%sum{0}.{1}, %step{0}], [%x{0}, %loop{0}]
        %x{0} = lshr i32 %rest{0}, 1
        %large{0} = icmp ugt i32 %x{0}, 1000
        br i1 %large{0}, label %loop{0}, label %test{0}
      test{0}:
        %last{0} = icmp eq i32 %stop, {0}
        br i1 %last{0}, label %end, label %step{2}
      )",
                   step, filler, step + 1);
    results += format(", [%x{0}, %test{0}]", step);
  }
  return format(R"(
      define i32 @f(i32 %x0, i32 %stop) {{
        {0} br label %step1
        {1}
      step{2}: br label %end
      end:
        %result = phi i32 [0, %step{2}]{3}
        ret i32 %result
      }})",
                start, body, steps + 1, results);
}

std::uint32_t expected(std::uint32_t first, std::uint32_t stop) {
  std::uint32_t x = first;
  for (std::uint32_t step = 1; step <= stop; ++step) {
    x = (x + first * step + filler) / 2;
    while (x > 1000) x /= 2;
  }
  return stop > steps ? 0 : x;
}

TEST(LongFunctions, GiveTheSameResultsInParts) {
  decltype(&kiln_cpu_module) describe = nullptr;
  os::SharedLibrary(CPU_MODULE, "the CPU module").find(describe, "kiln_cpu_module");
  const KilnCpuModule& compiler = *describe();
  const auto keep = [](void* text, const char* bytes, std::size_t size) {
    static_cast<std::string*>(text)->assign(bytes, size);
  };
  std::string object;
  ASSERT_TRUE(compiler.compile(long_function().c_str(), keep, &object)) << object;
  EXPECT_NE(object.find("f.step"), object.npos) << "a part is named after its first block";

  std::string reason;
  void* entry = nullptr;
  KilnCpuCode* code = compiler.load(object.data(), object.size(), "f", &entry, keep, &reason);
  ASSERT_NE(code, nullptr) << reason;
  const auto function = reinterpret_cast<decltype(&expected)>(entry);
  for (std::uint32_t stop = 1; stop <= steps + 1; ++stop) {
    EXPECT_EQ(function(77, stop), expected(77, stop)) << stop;
  }
  compiler.release(code);
}

}  // namespace
}  // namespace kiln::cpu
