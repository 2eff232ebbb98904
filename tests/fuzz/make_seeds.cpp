// Fills a folder for each fuzzer, in the current one, with inputs to start from: random modules,
// and those that the given source files of tests hold as text.
#include <filesystem>
#include <span>

#include "fuzz/cache_entry.hpp"
#include "image/kernel_image.hpp"
#include "ir/binary.hpp"
#include "ir/text.hpp"
#include "support/files.hpp"
#include "support/random_ir.hpp"

namespace kiln::testing {
namespace {

void add_seed(const std::filesystem::path& fuzzer, const std::string& bytes) {
  std::filesystem::create_directories(fuzzer);
  write_file(fuzzer / std::to_string(std::hash<std::string>()(bytes)), bytes);
}

void add_seeds(const ir::Module& module) {
  const std::string binary = ir::encode(module);
  add_seed("ir_text", ir::print(module));
  add_seed("ir_binary", binary);
  add_seed("kernel_table",
           encode(KernelTable{
               "lib", {{"type", "unit", "name", {16, 8, {0}, {8}, {{12, 4}}}, binary, ""}}}));
  add_seed("cache_entry", CacheEntry::write({runtime::share(
                              webgl::Code{{"name", "source", targets::sites_of(module)}, {}})}));
}

void add_raw_strings(std::string_view source) {
  constexpr std::string_view opening = "R\"(";
  for (std::size_t at = 0; (at = source.find(opening, at)) != std::string_view::npos;) {
    at += opening.size();
    const std::string text(source.substr(at, source.find(")\"", at) - at));
    try {
      add_seeds(ir::parse(text));
    } catch (const MalformedInput&) {
      add_seed("ir_text", text);
    }
  }
}

}  // namespace
}  // namespace kiln::testing

int main(int count, char** arguments) {
  using namespace kiln;
  for (std::uint32_t seed = 0; seed < 10; ++seed) testing::add_seeds(testing::random_module(seed));
  for (const char* path : std::span(arguments, count).subspan(1)) {
    testing::add_raw_strings(read_file(path).value_or(""));
  }
}
