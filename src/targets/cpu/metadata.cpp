#include "targets/cpu/metadata.hpp"

#include <algorithm>
#include <utility>

namespace kiln::cpu {

using namespace ir;

Metadata::Metadata(const Module& module) : roots_(module), scope_of_(module.variables) {
  const std::size_t domain = add("distinct !{!0}");
  const std::size_t everything_else = add_scope(domain, "no buffer");
  for (const VariableId id : module.variables.handles()) {
    const Variable& variable = module.variables[id];
    scope_of_[id] = variable.space == Space::buffer ? add_scope(domain, identifier(variable.name))
                                                    : everything_else;
  }
}

std::string Metadata::alias_scopes(FunctionId function, Value pointer) {
  const passes::PointerRoots::Roots& roots = roots_.of(function, pointer);
  if (roots.empty()) return "";
  std::string& attachment = attachments_[roots];
  if (!attachment.empty()) return attachment;

  std::vector<std::string> inside;
  std::vector<std::string> outside;
  for (const std::size_t scope : scopes_) {
    const bool reached =
        std::ranges::any_of(roots, [&](VariableId root) { return scope_of_[root] == scope; });
    (reached ? inside : outside).push_back(format("!{}", scope));
  }
  attachment = format(", !alias.scope !{}", add(format("!{{{}}}", join(inside, ", "))));
  attachment += format(", !noalias !{}", add(format("!{{{}}}", join(outside, ", "))));
  return attachment;
}

std::string Metadata::keep_rolled() {
  return format(
      ", !llvm.loop !{}",
      add(format("distinct !{{!{}, !{{!\"llvm.loop.unroll.disable\"}}}}", nodes_.size())));
}

void Metadata::print(CodeWriter& out) const {
  for (std::size_t index = 0; index < nodes_.size(); ++index) {
    out.line("!{} = {}", index, nodes_[index]);
  }
}

std::size_t Metadata::add(std::string node) {
  nodes_.push_back(std::move(node));
  return nodes_.size() - 1;
}

std::size_t Metadata::add_scope(std::size_t domain, std::string_view name) {
  return scopes_.emplace_back(
      add(format("distinct !{{!{}, !{}, !\"{}\"}}", nodes_.size(), domain, name)));
}

}  // namespace kiln::cpu
