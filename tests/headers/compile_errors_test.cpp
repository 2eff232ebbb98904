// Each mistake that the headers can see gets one error, in words.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

namespace {

struct Mistake {
  const char* code;
  const char* message;
};

constexpr const char* prelude = R"(
#include <kiln/kiln.hpp>
#include <kiln/recording.hpp>
#include <string>
#include <string_view>
using namespace kiln;
extern Accelerator gpu;
extern Buffer<int> ints;
extern const Buffer<int> constant;
void fill(Index1D, View<int>);
)";

const std::vector<Mistake> mistakes{
    {"gpu.launch<fill>(Index2D{1, 1}, ints)", "different numbers of dimensions"},
    {"auto any = Context().create_accelerator({})", "ambiguous"},
    {"gpu.launch<fill>(1)", "one argument for each"},
    {"gpu.launch<fill>(1, 2.5)", "does not convert"},
    {"gpu.launch<fill>(1, constant)", "does not convert"},
    {"gpu.launch<fill>(1e6, ints)", "starts with its extent"},
    {"gpu.launch<fill>(ints)", "starts with its extent"},
    {"gpu.launch<fill>(Groups{}, ints)", "passes no index"},
    {"gpu.launch(Groups{}, [](auto, auto) {}, ints)", "gets no index"},
    {"gpu.launch(1, fill, ints)", "launch<f>"},
    {"gpu.launch(1, &fill, ints)", "launch<f>"},
    {"gpu.launch(1, 2)", "a lambda or functor must follow"},
    {"gpu.launch(1, [] {})", "needs a first parameter"},
    {"gpu.launch(1, [](float) {})", "first parameter is its index"},
    {"int n = 0; gpu.launch(1, [](int, int&) {}, n)", "non-const reference"},
    {"gpu.launch(1, [](int, const std::string&) {}, \"\")", "host memory"},
    {"gpu.launch(1, [v = std::vector<int>()](int) {})", "host memory"},
    {"gpu.launch(1, [b = gpu.allocate<int>(1)](int) {})", "host memory"},
    {"gpu.launch(1, [](auto, auto) {})", "cannot be called with"},
    {"(void)record(gpu, [](Parameter<int> n) { gpu.launch(1, [](int, Specialized<int>) {}, n); })",
     "a replay cannot change it"},
    {"(void)record(gpu, [](Parameter<int> n) { gpu.launch<fill>(1, n); })", "does not convert"},
    {"(void)record(gpu, [](Parameter<Specialized<int>>) {})", "cannot be a Parameter"},
    {"(void)record(gpu, [](Parameter<View<int>>) {})", "cannot be a view"},
    {"(void)record(gpu, [](float) {})", "takes only kiln::Parameters"},
    {"(void)record(gpu, [](auto) {})", "must name its parameters' types"},
    {"(void)gpu.load(fill)", "load<f>"},
    {"(void)gpu.load([](auto) {}).source()", "source(extent"},
    {"(void)gpu.allocate<std::string>(1)", "host memory"},
    {"(void)gpu.allocate<View<int>>(1)", "cannot hold views"},
    {"gpu.copy(std::vector<float>(), ints)", "same element type"},
    {"gpu.copy(ints, constant)", "destination of a copy is const"},
    {"constant.view().cast<char>()", "cannot remove const"},
    {"gpu.allocate<int>(1).view()", "deleted"},
};

/// Compiles all the mistakes in one file, since the headers take longer than any of them.
std::vector<std::string> compiler_errors() {
  const std::string path =
      ::testing::TempDir() + "kiln_mistakes_" + std::to_string(getpid()) + ".cpp";
  std::ofstream file(path);
  file << prelude;
  for (std::size_t index = 0; index < mistakes.size(); ++index) {
    file << "void mistake" << index << "() { " << mistakes[index].code << "; }\n";
  }
  file.close();

  const std::string command =
      "'" KILN_COMPILER "' -std=c++20 -fsyntax-only -ferror-limit=0 -I'" KILN_INCLUDE_DIR "' '" +
      path + "' 2>&1";
  std::FILE* output = popen(command.c_str(), "r");  // NOLINT(bugprone-command-processor)
  std::vector<std::string> errors;
  for (std::array<char, 4096> line{}; std::fgets(line.data(), line.size(), output) != nullptr;) {
    if (std::string_view(line.data()).find(" error: ") != std::string_view::npos)
      errors.emplace_back(line.data());
  }
  pclose(output);
  std::remove(path.c_str());
  return errors;
}

TEST(CompileErrors, AreOneForEachMistake) {
  std::vector<::testing::Matcher<std::string>> expected;
  expected.reserve(mistakes.size());
  for (const Mistake& mistake : mistakes) expected.push_back(::testing::HasSubstr(mistake.message));
  EXPECT_THAT(compiler_errors(), ::testing::UnorderedElementsAreArray(expected));
}

}  // namespace
