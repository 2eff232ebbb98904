#include <llvm/BinaryFormat/Wasm.h>
#include <llvm/Support/DataExtractor.h>
#include <llvm/Support/LEB128.h>

#include "kilnc/objects/format.hpp"

namespace kiln::kilnc {
namespace {

using namespace llvm;

/// objcopy cannot change the symbols of Wasm. They are in a part of the custom section "linking",
/// and nothing refers to positions in that.
class WasmRewriter {
 public:
  WasmRewriter(MemoryBufferRef object, const Renamings& renamings)
      : data_(object.getBuffer(), /*IsLittleEndian=*/true, 0), renamings_(renamings) {}

  std::string run() {
    constexpr std::uint64_t header_bytes = 8;
    const std::string header = data_.getBytes(&at_, header_bytes).str();
    return header + parts(data_.size(), wasm::WASM_SEC_CUSTOM, [&](std::uint64_t end) {
             const StringRef name = data_.getBytes(&at_, number());
             if (name != "linking") return sized(name) + data_.getBytes(&at_, end - at_).str();
             const std::string version = encoded(number());
             return sized(name) + version +
                    parts(end, wasm::WASM_SYMBOL_TABLE, [&](std::uint64_t) { return symbols(); });
           });
  }

 private:
  std::uint64_t number() { return data_.getULEB128(&at_); }

  static std::string encoded(std::uint64_t value) {
    std::string bytes;
    raw_string_ostream out(bytes);
    encodeULEB128(value, out);
    return bytes;
  }
  static std::string sized(StringRef bytes) { return encoded(bytes.size()) + bytes.str(); }

  /// Copies the parts up to `end`, each a kind and its sized contents, but for those of one kind.
  std::string parts(std::uint64_t end, std::uint8_t wanted,
                    function_ref<std::string(std::uint64_t)> rewrite) {
    std::string bytes;
    while (at_ < end) {
      const std::uint8_t kind = data_.getU8(&at_);
      const std::uint64_t size = number();
      bytes += static_cast<char>(kind);
      bytes += kind == wanted ? sized(rewrite(at_ + size)) : sized(data_.getBytes(&at_, size));
    }
    return bytes;
  }

  std::string symbols() {
    const std::uint64_t count = number();
    std::string bytes = encoded(count);
    for (std::uint64_t index = 0; index < count; ++index) bytes += symbol();
    return bytes;
  }

  std::string symbol() {
    const std::uint8_t kind = data_.getU8(&at_);
    std::uint64_t flags = number();
    const bool is_data = kind == wasm::WASM_SYMBOL_TYPE_DATA;
    const bool is_defined = (flags & wasm::WASM_SYMBOL_UNDEFINED) == 0;
    std::string rest = is_data ? "" : encoded(number());
    if (kind != wasm::WASM_SYMBOL_TYPE_SECTION &&
        (is_data || is_defined || (flags & wasm::WASM_SYMBOL_EXPLICIT_NAME) != 0)) {
      StringRef name = data_.getBytes(&at_, number());
      if (const auto found = renamings_.find(std::string_view(name)); found != renamings_.end()) {
        name = found->second;
        flags = (flags & ~std::uint64_t{wasm::WASM_SYMBOL_BINDING_MASK}) |
                wasm::WASM_SYMBOL_VISIBILITY_HIDDEN;
      }
      rest += sized(name);
    }
    // Its segment, offset and size.
    for (int field = 0; is_data && is_defined && field < 3; ++field) rest += encoded(number());
    return static_cast<char>(kind) + encoded(flags) + rest;
  }

  DataExtractor data_;
  std::uint64_t at_ = 0;
  const Renamings& renamings_;
};

std::string globalize(MemoryBufferRef object, const Renamings& renamings) {
  return WasmRewriter(object, renamings).run();
}

}  // namespace

const ObjectFormat wasm_format{file_magic::wasm_object, nullptr, globalize};

}  // namespace kiln::kilnc
