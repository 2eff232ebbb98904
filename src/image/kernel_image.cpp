#include "image/kernel_image.hpp"

#include <cstring>

#include "image/divisors.hpp"
#include "kiln/detail/intrinsics.hpp"
#include "support/bytes.hpp"

namespace kiln {
namespace {

// kilnc links the library of its own build, so a mismatch means that two installations were mixed.
constexpr std::string_view format_mark = "kiln IR " KILN_VERSION "\n";
constexpr std::size_t header_size = format_mark.size() + sizeof(std::uint64_t);

void write_layout(ByteWriter& out, const ArgumentLayout& layout) {
  out.number(layout.size);
  out.number(layout.alignment);
  out.list(layout.views, [&](std::uint32_t offset) { out.number(offset); });
  out.list(layout.strides, [&](std::uint32_t offset) { out.number(offset); });
  out.list(layout.specialized, [&](ByteRange range) {
    out.number(range.offset);
    out.number(range.size);
  });
  out.number(layout.held_bytes ? *layout.held_bytes + 1 : 0);
  out.number(layout.divisor_bytes);
  out.number(layout.shader.may_have_scratch ? 1 : 0);
  out.number(layout.shader.picks_views ? 1 : 0);
  out.list(layout.mirrors, [&](std::uint32_t offset) { out.number(offset); });
  out.number(layout.given_size);
  out.number(layout.symbols.offset);
  out.number(layout.symbols.size);
  out.number(layout.has_scratch ? 1 : 0);
}

ArgumentLayout read_layout(ByteReader& in) {
  ArgumentLayout layout{in.word(), in.word()};
  in.list([&] { layout.views.push_back(in.up_to(layout.size)); });
  in.list([&] { layout.strides.push_back(in.up_to(layout.size)); });
  in.list([&] { layout.specialized.push_back({in.up_to(layout.size), in.up_to(layout.size)}); });
  if (const std::uint32_t held = in.up_to(layout.size)) layout.held_bytes = held - 1;
  layout.divisor_bytes = in.up_to(room_for_divisors);
  layout.shader = {in.up_to(1) != 0, in.up_to(1) != 0};
  in.list([&] { layout.mirrors.push_back(in.up_to(layout.size)); });
  layout.given_size = in.up_to(layout.size);
  layout.symbols = {in.up_to(layout.size), in.up_to(layout.size)};
  layout.has_scratch = in.up_to(1) != 0;
  return layout;
}

}  // namespace

ByteRange ArgumentLayout::append(std::size_t bytes) {
  const ByteRange added{round_up<std::uint32_t>(size, sizeof(std::uint64_t)),
                        static_cast<std::uint32_t>(bytes)};
  size = added.offset + added.size;
  return added;
}

void ArgumentLayout::add_scratch() {
  views.push_back(append(sizeof(detail::ViewOrigin)).offset);
  has_scratch = true;
}

ByteRange size_of_constants(std::uint32_t mirror) {
  using detail::MirrorOrigin, detail::MirrorWindow;
  constexpr std::uint32_t place = offsetof(MirrorOrigin, constants) + offsetof(MirrorWindow, size);
  return {mirror + place, sizeof(MirrorWindow::size)};
}

std::uint32_t LanguageUse::bits() const {
  return (stack ? 1 : 0) | (heap ? 2 : 0) | (indirect_calls ? 4 : 0) | (thread_locals ? 8 : 0) |
         (writes_mirrors ? 16 : 0);
}

LanguageUse LanguageUse::from_bits(std::uint32_t bits) {
  const auto has = [&](std::uint32_t bit) { return (bits & bit) != 0; };
  return {has(1), has(2), has(4), has(8), has(16)};
}

std::string encode(const KernelTable& table) {
  ByteWriter out;
  out.text(table.library_directory);
  out.list(table.kernels, [&](const KernelImage& kernel) {
    out.text(kernel.type_name);
    out.text(kernel.unit);
    out.text(kernel.name);
    write_layout(out, kernel.layout);
    out.text(kernel.ir);
    out.text(kernel.checked_ir);
    out.text(kernel.accesses);
    out.text(kernel.function_out_of_place);
    out.number(kernel.uses.bits());
    out.number(kernel.first_symbol);
    out.number(kernel.needs.features);
    out.number(kernel.needs.shared_bytes);
    out.number(kernel.needs.shared_array_bytes);
    out.number(kernel.needs.specialized_values ? 1 : 0);
  });
  out.text(table.builtins);
  out.list(table.ready_made, [&](const ReadyMade& code) {
    out.text(code.key);
    out.text(code.product);
  });
  const std::string body = out.take();
  const std::uint64_t size = header_size + body.size();
  return std::string(format_mark).append(reinterpret_cast<const char*>(&size), sizeof size) + body;
}

std::string_view table_bytes(const char* start) {
  if (std::strncmp(start, format_mark.data(), format_mark.size()) != 0) {
    throw MalformedInput("the kernels were embedded by another version of kilnc");
  }
  std::uint64_t size = 0;
  std::memcpy(&size, start + format_mark.size(), sizeof size);
  return {start, static_cast<std::size_t>(size)};
}

std::optional<KernelTable> find_table(std::string_view program) {
  for (std::size_t at = 0; (at = program.find(format_mark, at)) != std::string_view::npos; ++at) {
    const std::string_view rest = program.substr(at);
    if (rest.size() < header_size) break;
    try {
      return decode_table(rest.substr(0, table_bytes(&rest.front()).size()));
    } catch (const MalformedInput&) {
      continue;  // The run time has the mark too, to compare with.
    }
  }
  return {};
}

KernelTable decode_table(std::string_view bytes) {
  if (bytes.size() < header_size || table_bytes(&bytes.front()).size() != bytes.size()) {
    throw MalformedInput("the table of kernels is cut short");
  }
  ByteReader in(bytes.substr(header_size));
  const auto text = [&] { return std::string(in.text()); };
  KernelTable table{text(), {}};
  in.list([&] {
    table.kernels.push_back({text(),
                             text(),
                             text(),
                             read_layout(in),
                             text(),
                             text(),
                             text(),
                             text(),
                             LanguageUse::from_bits(in.word()),
                             in.word(),
                             {in.word(), in.number(), in.number(), in.flag()}});
  });
  table.builtins = text();
  in.list([&] { table.ready_made.push_back({text(), text()}); });
  if (!in.at_end()) throw MalformedInput("bytes follow the table of kernels");
  return table;
}

}  // namespace kiln
