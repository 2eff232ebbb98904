#include "kilnc/page_compilers.hpp"

#include <llvm/Support/Base64.h>

#include <array>
#include <filesystem>

#include "kilnc/platforms/emscripten_options.hpp"
#include "kilnc/platforms/platform.hpp"
#include "support/files.hpp"
#include "support/format.hpp"

namespace kiln::kilnc {
namespace {

constexpr std::array backends{"webgpu", "webgl", "wasm"};

std::string file_for(const char* backend) { return format("for-{}.wasm", backend); }

std::string bytes_for(const char* backend) {
  return read_file(Library().part(file_for(backend))).value_or("");
}

}  // namespace

Words embedded_compilers(const CommandLine& command, const ScratchDirectory& scratch) {
  if (!turns_on(command, "SINGLE_FILE")) return {};
  const std::string members = join(backends, ",", [](const char* backend) {
    return format("{}: 'data:application/wasm;base64,{}'", backend,
                  llvm::encodeBase64(bytes_for(backend)));
  });
  const std::string library = scratch.file("embedded_compilers.js");
  write_file(library, format("const kilnEmbeddedCompilers = {{{}}};\n", members));
  return {"--js-library=" + library};
}

void copy_compilers(const CommandLine& command) {
  const std::filesystem::path output = command.output.empty() ? "a.out.js" : command.output;
  const auto beside = [&](const std::string& ending) {
    return std::filesystem::path(output).replace_extension(ending);
  };
  // Without JavaScript, it is one of kiln's own modules, which compile nothing.
  if (turns_on(command, "SINGLE_FILE") || output == beside("wasm")) return;
  if (!exists(beside("wasm"))) return;
  for (const char* backend : backends) write_file(beside(file_for(backend)), bytes_for(backend));
}

}  // namespace kiln::kilnc
