#include "targets/cpu/printer.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "targets/cpu/function_printer.hpp"
#include "targets/cpu/spelling.hpp"

namespace kiln::cpu {
namespace {

using namespace ir;

/// A constant is a packed struct of runs of bytes and of the pointers between them.
void print_constant(CodeWriter& out, const Module& module, VariableId id) {
  const Variable& constant = module.variables[id];
  std::vector<std::string> types;
  std::vector<std::string> members;
  const auto add_bytes = [&](std::uint64_t begin, std::uint64_t end) {
    const std::string_view bytes = std::string_view(constant.bytes).substr(begin, end - begin);
    types.push_back(format("[{} x i8]", bytes.size()));
    members.push_back(format("{} c\"{}\"", types.back(), join(bytes, "", [](char byte) {
                               return format("\\{:02X}", static_cast<std::uint8_t>(byte));
                             })));
  };

  std::vector<Relocation> relocations = constant.relocations;
  std::ranges::sort(relocations, {}, &Relocation::position);
  std::uint64_t done = 0;
  for (const auto& [position, target] : relocations) {
    if (done < position) add_bytes(done, position);
    std::int64_t offset = 0;
    std::memcpy(&offset, &constant.bytes[position], sizeof offset);
    types.emplace_back("ptr");
    members.push_back(
        format("ptr getelementptr (i8, ptr {}, i64 {})", symbol(module, target), offset));
    done = position + sizeof offset;
  }
  if (done < constant.size) add_bytes(done, constant.size);
  out.line("{} = internal constant <{{{}}}> <{{{}}}>, align {}", symbol(module, id),
           join(types, ", "), join(members, ", "), constant.alignment);
}

void print_attributes(CodeWriter& out, const Target& target) {
  // With probes, a frame that is too large after all hits the guard page and cannot leap over it.
  std::string attributes = R"(nounwind "probe-stack"="inline-asm")";
  if (!target.processor.empty()) {  // Naming any feature keeps the host's own list out.
    attributes += format(R"( "target-cpu"="{}" "target-features"="+sse4.2")", target.processor);
  }
  out.line("attributes #0 = {{ {} }}", attributes);
}

}  // namespace

std::string print_llvm(const Module& module, const Target& target) {
  CodeWriter out;
  for (const VariableId id : module.variables.handles()) {
    if (module.variables[id].space == Space::constant) print_constant(out, module, id);
  }
  const LocalLayout locals = lay_out_locals(module);
  Metadata metadata(module);
  for (const FunctionId id : module.callees_first(module.entry)) {
    print_function(out, module, id, locals, metadata);
    out.line("");
  }
  print_attributes(out, target);
  metadata.print(out);
  return out.take();
}

}  // namespace kiln::cpu
