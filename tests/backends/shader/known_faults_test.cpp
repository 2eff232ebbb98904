// What the compilers behind browsers on Windows and on Apple's systems, and NVIDIA's, get wrong,
// and which no test here can run. So the printed text is searched for it.
#include <gmock/gmock.h>

#include <regex>
#include <sstream>
#include <string>
#include <vector>

#include "backends/engine_test.hpp"
#include "support/format.hpp"
#include "support/random_kernel.hpp"
#include "targets/webgl/pipeline.hpp"
#include "targets/webgpu/pipeline.hpp"

namespace kiln::shader {
namespace {

std::vector<std::string> known_faults_in(const std::string& source, bool is_glsl) {
  static const std::regex signed_remainder(R"((int|i32)\(\w+\) %)");
  static const std::regex division_by_zero(R"([/%] 0u)");
  static const std::regex component_store(R"(^\s*\w+\[[^\]]*\]\[[^\]]*\] =)");
  std::vector<std::string> faults;
  std::string open;  // For each brace: 's' of a switch, 'l' of a loop, and else ' '.
  std::string previous;
  std::istringstream lines(source);
  for (std::string line; std::getline(lines, line); previous = line) {
    const auto has = [](const std::string& text, const char* part) {
      return text.find(part) != std::string::npos;
    };
    const auto note = [&](bool is_found, const char* fault) {
      if (is_found) faults.push_back(fault + (": " + line));
    };
    const std::size_t breakable = open.find_last_not_of(' ');
    const bool in_switch = breakable != std::string::npos && open[breakable] == 's';
    note(has(line, "continue;") && in_switch, "FXC refuses continue in a switch");
    // Tint and naga rewrite these for FXC, and ANGLE does not.
    note(is_glsl && has(line, "default:") && (has(line, "switch") || has(previous, "switch")),
         "FXC drops the body of a switch with only a default");
    note(has(line, "%") && std::regex_search(line, signed_remainder), "Metal's signed remainder");
    note(has(line, " 0u") && std::regex_search(line, division_by_zero),
         "FXC refuses a division by zero");
    note(has(line, "][") && std::regex_search(line, component_store),
         "FXC cannot store to a chosen component");
    note(has(line, "while (false)"), "NVIDIA's compiler is slow to unroll it");
    note(has(line, "isnan") || has(line, "isinf"), "fast maths folds the test");

    char kind = has(line, "switch (") ? 's' : ' ';
    if (has(line, "for (") || has(line, "loop {")) kind = 'l';
    for (const char each : line) {
      if (each == '{') open.push_back(std::exchange(kind, ' '));
      if (each == '}') open.pop_back();
    }
    note(open.size() > 64, "FXC takes 64 levels");
  }
  return faults;
}

TEST(KnownFaults, AreFoundInText) {
  EXPECT_THAT(known_faults_in("for (;;) {\nswitch (0u) {\ndefault: {\ncontinue;\n}\n}\n}", true),
              ::testing::SizeIs(2));
}

TEST(KnownFaults, AreInNoShaderOfARandomKernel) {
  for (std::uint32_t seed = 0; seed < 12; ++seed) {
    const testing::TestKernel code(testing::random_kernel(seed));
    EXPECT_THAT(known_faults_in(code.compiled_for(webgl::Target{}).source, true),
                ::testing::IsEmpty())
        << seed;
    EXPECT_THAT(known_faults_in(code.compiled_for(webgpu::Target{}).source, false),
                ::testing::IsEmpty())
        << seed;
  }
}

TEST(KnownFaults, NvidiaIsToldNotToUnrollHundredsOfLoops) {
  const auto source_with = [](int loops) {
    std::string body;
    for (int n = 0; n < loops; ++n) {
      body += format(R"(
        loop ^again{0} {{
          %old{0}: i32 = load %data [align 4]
          %new{0}: i32 = mul %old{0}, %old{0}
          store %data, %new{0} [align 4]
          %more{0}: bool = ult %new{0}, i32 {0}00
          if_else ^test{0} %more{0} {{ repeat ^again{0} }} {{ exit ^again{0} }}
          unreachable
        }})",
                     n + 1);
    }
    return testing::TestKernel(testing::kernel_module(body + "\nret"))
        .compiled_for(webgl::Target{})
        .source;
  };
  EXPECT_THAT(source_with(3), ::testing::Not(::testing::HasSubstr("#pragma")));
  EXPECT_THAT(source_with(100), ::testing::HasSubstr("#pragma optionNV(unroll none)"));
}

}  // namespace
}  // namespace kiln::shader
