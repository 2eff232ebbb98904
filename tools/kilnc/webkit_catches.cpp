#include "kilnc/webkit_catches.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Base64.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/LEB128.h>

#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

#include "kilnc/platforms/emscripten_options.hpp"
#include "kilnc/wasm_reader.hpp"
#include "support/files.hpp"
#include "support/format.hpp"

namespace kiln::kilnc {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view header = "\0asm\1\0\0\0"sv;
constexpr std::string_view header_in_base64 = "AGFzbQEAAAA";
constexpr char nop = 0x01;
constexpr char end = 0x0b;
constexpr char call_indirect = 0x11;
constexpr char try_table = 0x1f;
constexpr std::uint8_t custom_section = 0;
constexpr std::uint8_t code_section = 10;

/// try, catch, delegate, catch_all and try_table do. An `end` does if it closes a try_table.
bool may_change_handler(char opcode, bool has_try_table) {
  return "\x06\x07\x18\x19\x1f"sv.find(opcode) != std::string::npos ||
         (has_try_table && opcode == end);
}

/// In LEB128, padded to at least `width` bytes.
std::string encoded(std::uint64_t number, std::size_t width = 0) {
  std::string bytes;
  llvm::raw_string_ostream out(bytes);
  llvm::encodeULEB128(number, out, width);
  return bytes;
}

/// Replaces the next part that starts with its size. The size keeps its padding.
std::string rewrite_sized(WasmReader& reader, std::string (*rewrite)(WasmReader)) {
  const std::size_t before = reader.rest().size();
  const std::string_view part = reader.sized();
  const std::string result = rewrite(WasmReader(part));
  return encoded(result.size(), before - reader.rest().size() - part.size()) + result;
}

/// The linker pads a call's indices. Unless an optimiser has run, the `nop` fits in that room.
std::string with_nop(std::string_view call) {
  WasmReader indices(call.substr(1));
  const std::string type = encoded(indices.number());
  std::string result = call_indirect + type + encoded(indices.number()) + nop;
  if (result.size() < call.size()) result.resize(call.size(), nop);
  return result;
}

std::string fixed_function(WasmReader function) {
  std::string result(function.locals());
  bool has_try_table = false;
  while (!function.is_done()) {
    const std::string_view instruction = function.instruction();
    has_try_table |= instruction.front() == try_table;
    if (instruction.front() == call_indirect &&
        may_change_handler(WasmReader(function).bytes(1)[0], has_try_table)) {
      result += with_nop(instruction);
    } else {
      result += instruction;
    }
  }
  return result;
}

std::string fixed_code(WasmReader section) {
  const std::string_view whole = section.rest();
  section.number();
  std::string result(whole.substr(0, whole.size() - section.rest().size()));
  while (!section.is_done()) result += rewrite_sized(section, fixed_function);
  return result;
}

bool refers_to_offsets_in_code(std::string_view section) {
  return section == ".debug_line" || section == "external_debug_info" ||
         section == "sourceMappingURL";
}

std::string fixed_module(std::string_view module, const std::string& name) try {
  if (!module.starts_with(header)) throw std::runtime_error("it is no Wasm module");
  std::string result(header);
  bool must_keep_offsets = false;
  for (WasmReader reader(module.substr(header.size())); !reader.is_done();) {
    const std::uint8_t id = reader.byte();
    result += static_cast<char>(id);
    if (id == custom_section) {
      const std::string_view section = WasmReader(WasmReader(reader).sized()).sized();
      if (section == "linking")
        return std::string(module);  // An object is fixed once it is linked.
      must_keep_offsets |= refers_to_offsets_in_code(section);
    }
    const auto unchanged = [](WasmReader section) { return std::string(section.rest()); };
    result += rewrite_sized(reader, id == code_section ? fixed_code : unchanged);
  }
  if (!must_keep_offsets || result.size() == module.size()) return result;
  std::cerr << format(
      "kilnc: warning: {} may miss exceptions in WebKit, since the cure would spoil its debug "
      "information. Link with -O0, or with -g2 in place of -g and -gsource-map.\n",
      name);
  return std::string(module);
} catch (const std::runtime_error& error) {
  throw std::runtime_error(format("cannot read the code of {}: {}", name, error.what()));
}

/// With -sSINGLE_FILE, the module is a string in the script or the page.
void fix_embedded_module(const std::filesystem::path& file) {
  std::string text = read_file(file).value_or("");
  const auto is_digit = [](char letter) {
    return llvm::isAlnum(letter) || letter == '+' || letter == '/' || letter == '=';
  };
  llvm::StringRef longest;
  for (std::size_t at = 0; (at = text.find(header_in_base64, at)) != std::string::npos; ++at) {
    const llvm::StringRef found = llvm::StringRef(text).drop_front(at).take_while(is_digit);
    if (found.size() > longest.size()) longest = found;
  }
  std::vector<char> module;
  if (longest.empty() || llvm::errorToBool(llvm::decodeBase64(longest, module))) return;
  const std::string fixed = fixed_module({module.data(), module.size()}, file.string());
  text.replace(longest.begin() - text.data(), longest.size(), llvm::encodeBase64(fixed));
  write_file(file, text);
}

}  // namespace

void fix_catches_for_webkit(const std::filesystem::path& module) {
  const auto bytes = read_file(module);
  if (!bytes) throw std::runtime_error(format("cannot read {}", module.string()));
  const std::string fixed = fixed_module(*bytes, module.string());
  if (fixed != *bytes) write_file(module, fixed);
}

void fix_catches_for_webkit(const CommandLine& link) {
  const std::filesystem::path output = link.output.empty() ? "a.out.js" : link.output;
  if (turns_on(link, "SINGLE_FILE")) return fix_embedded_module(output);
  const auto module = std::filesystem::path(output).replace_extension(".wasm");
  if (is_regular_file(module)) fix_catches_for_webkit(module);
}

}  // namespace kiln::kilnc
