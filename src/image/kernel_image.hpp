// What kilnc embeds in a program for the run time.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "image/launch_abi.hpp"

namespace kiln {

struct ByteRange {
  std::uint32_t offset;
  std::uint32_t size;

  bool operator==(const ByteRange&) const = default;
};

/// What a launch must know to arrange its buffers for a shader, which is compiled only then.
struct ShaderNeeds {
  /// An access to one of several buffers takes a branch for each. So many are cheap enough.
  static constexpr std::size_t few_buffers = 4;

  bool may_have_scratch = false;  ///< Which is one more buffer.
  bool picks_views = false;       ///< Among more than a few, while it runs.

  bool operator==(const ShaderNeeds&) const = default;
};

/// Where the run time finds what it must patch or specialise in a kernel's arguments.
struct ArgumentLayout {
  std::uint32_t size = 0;
  std::uint32_t alignment = 1;
  std::vector<std::uint32_t> views{};    ///< The offset of each detail::ViewOrigin, ascending.
  std::vector<std::uint32_t> strides{};  ///< The offset of each detail::Stride, ascending.
  std::vector<ByteRange> specialized{};  ///< The bytes of Specialized values, less their padding.
  /// In a launch over a share, the offset of an array with a detail::HeldBytes for each view.
  std::optional<std::uint32_t> held_bytes{};
  /// Room after the arguments, for what the host works out about the kernel's divisors.
  std::uint32_t divisor_bytes = 0;
  ShaderNeeds shader{};
  std::vector<std::uint32_t> mirrors{};  ///< The offset of each detail::MirrorOrigin.

  // The run time adds these to the bytes that a launch is given.
  std::uint32_t given_size = size;
  ByteRange symbols{};  ///< The host's address of each of the kernel's symbols, in 64 bits.
  /// Whether the last view is of a buffer for the threads' stacks and heaps, where a device wants
  /// one.
  bool has_scratch = false;

  /// Makes room after all else, at a multiple of 8.
  ByteRange append(std::size_t bytes);
  void add_scratch();
  bool has_host_addresses() const { return !mirrors.empty() || symbols.size != 0; }
  std::size_t given_views() const { return views.size() - (has_scratch ? 1 : 0); }

  ByteRange divisor_room() const { return {kiln::header_offset(size), divisor_bytes}; }
  std::uint32_t header_offset() const { return kiln::header_offset(size + divisor_bytes); }

  bool operator==(const ArgumentLayout&) const = default;
};

/// The bytes of the mirror at that offset which tell how much of the program's constants it has.
/// Most have none, and kernels are compiled apart for that.
ByteRange size_of_constants(std::uint32_t mirror);

/// What stands for the address of a kernel's symbol where the host has none, or need not know.
constexpr std::uint32_t made_up_address(std::uint32_t symbol) {
  return 0x7000'0000 + (symbol << 16);
}

/// The parts of C++ that cost a kernel something.
struct LanguageUse {
  bool stack = false;
  bool heap = false;
  bool indirect_calls = false;
  bool thread_locals = false;
  bool writes_mirrors = false;

  std::uint32_t bits() const;
  static LanguageUse from_bits(std::uint32_t bits);
  void operator|=(LanguageUse other) { *this = from_bits(bits() | other.bits()); }
  bool operator==(const LanguageUse&) const = default;
};

/// What a device must have for a kernel. With this, the run time need not read the IR.
struct DeviceNeeds {
  std::uint32_t features = 0;            ///< A bit for each kiln::Feature.
  std::uint64_t shared_bytes = 0;        ///< With padding.
  std::uint64_t shared_array_bytes = 0;  ///< Without.
  /// Whether arguments decide the size of its tiles, so that it has no general variant.
  bool specialized_values = false;

  bool operator==(const DeviceNeeds&) const = default;
};

struct KernelImage {
  std::string type_name;  ///< The `typeid` name in its record.
  std::string unit;       ///< The unit in its record. Empty for a kernel that units may share.
  std::string name;       ///< For people: "saxpy", or "lambda at app.cpp:12".
  ArgumentLayout layout;

  /// Binary IR. The entry has no parameters, and one variable of the arguments' space holds the
  /// launch's bytes. Builtins are declared, not defined.
  std::string ir;
  std::string checked_ir;  ///< The same with a trap for each check.
  std::string accesses{};  ///< An encoded AccessSummary.

  /// If any, one that leads to a shared array, and whose copy for the host was optimised.
  std::string function_out_of_place{};
  LanguageUse uses{};
  std::uint32_t first_symbol = 0;  ///< In `kiln_embedded_symbols`.
  DeviceNeeds needs{};

  bool operator==(const KernelImage&) const = default;
};

/// Code that was generated ahead of time. See targets/common/order.hpp.
struct ReadyMade {
  std::string key;      ///< Of the order.
  std::string product;  ///< Archived.

  bool operator==(const ReadyMade&) const = default;
};

/// The contents of `kiln_embedded_kernels`.
struct KernelTable {
  std::string library_directory;  ///< Where kilnc's own kiln keeps its loadable modules.
  std::vector<KernelImage> kernels;

  /// For a page, whose compilers have none: the builtins that these kernels can reach, as binary
  /// IR.
  std::string builtins{};
  std::vector<ReadyMade> ready_made{};

  bool operator==(const KernelTable&) const = default;
};

/// The bytes start with a mark of the format and their own count.
std::string encode(const KernelTable& table);

/// The extent of the encoded table at `start`. Throws MalformedInput for another format.
std::string_view table_bytes(const char* start);

/// Throws MalformedInput for anything that `encode` did not write.
KernelTable decode_table(std::string_view bytes);

/// The table among the bytes of a program, if it has one of this format.
std::optional<KernelTable> find_table(std::string_view program);

}  // namespace kiln
