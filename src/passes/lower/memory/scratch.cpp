#include "passes/lower/memory/scratch.hpp"

#include <algorithm>
#include <optional>

#include "passes/analysis/float_sums.hpp"
#include "passes/analysis/variable_uses.hpp"
#include "passes/rewriter.hpp"
#include "support/insertion_sort.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

constexpr std::uint32_t word_bytes = 4;

struct Layout {
  Table<Variable, std::optional<std::uint32_t>> first_words;  ///< Among those of one thread.
  std::uint32_t words;
  std::uint32_t threads;
  VariableId scratch;
  VariableId start;  ///< A local that holds the index of the thread's first word.
};

class LocalMover final : public Rewriter {
 public:
  LocalMover(const Function& function, Builder& builder, const Layout& layout, bool is_entry)
      : Rewriter(function, builder), layout_(layout) {
    constexpr Attributes local{.space = Space::local};
    const Value cell =
        build.op(Op::word, {build.address(layout.start, Space::local), build.i32(0)});
    if (!is_entry) {
      start_ = build.load(Type::i32, cell, local);
      return;
    }
    const Value group = times(build.position(Op::group_index, 0), layout.words * layout.threads);
    start_ =
        add(add(group, build.position(Op::thread_index, 0)), build.i32(pool_bytes / word_bytes));
    build.store(cell, start_, local);
  }

 private:
  void rewrite(const Instruction& access) override {
    const std::optional<std::uint32_t> first =
        is_access(access.op) ? layout_.first_words[accessed_variable(source, access)]
                             : std::nullopt;
    if (!first) return void(copy(access));
    const Value own =
        add(map(source.definition(access.operands[0])->operands[1]), build.i32(*first));
    Instruction moved = mapped(access);
    moved.operands[0] = build.op(Op::word, {build.address(layout_.scratch, Space::buffer),
                                            add(times(own, layout_.threads), start_)});
    moved.attributes = {.alignment = word_bytes, .space = Space::buffer};
    emit(access, std::move(moved));
  }

  Value add(Value a, Value b) { return build.op(Op::add, {a, b}); }
  Value times(Value a, std::uint32_t b) { return build.op(Op::mul, {a, build.i32(b)}); }

  const Layout& layout_;
  Value start_;
};

}  // namespace

bool may_need_scratch(const Module& module) {
  return has_sum(module, Type::f64) || !locals_to_move(module, least_local_bytes_kept).empty();
}

VariableId scratch_of(Module& module) {
  const std::vector<KnownView>& views =
      module.variables[module.find_variable(Space::arguments)].views;
  for (const VariableId id : module.variables.handles()) {
    const bool is_buffer = module.variables[id].space == Space::buffer;
    if (is_buffer && std::ranges::count(views, id, &KnownView::buffer) == 0) return id;
  }
  return module.variables.add({"scratch", Space::buffer, 0, word_bytes});
}

std::vector<VariableId> locals_to_move(const Module& module, std::uint64_t bytes_kept) {
  std::vector<VariableId> locals;
  for (const VariableId id : module.variables.handles()) {
    if (module.variables[id].space == Space::local) locals.push_back(id);
  }
  insertion_sort(locals, [&](VariableId id) { return module.variables[id].size; });
  auto first = locals.begin();
  for (; first != locals.end() && module.variables[*first].size <= bytes_kept; ++first) {
    bytes_kept -= module.variables[*first].size;
  }
  return {first, locals.end()};
}

std::uint64_t move_locals_to_scratch(Module& module, std::uint64_t bytes_kept,
                                     std::uint32_t threads) {
  const std::vector<VariableId> moved = locals_to_move(module, bytes_kept);
  if (moved.empty()) return 0;
  const VariableId scratch = scratch_of(module);
  const VariableId start = module.variables.add({"start", Space::local, word_bytes, word_bytes});
  Layout layout{decltype(Layout::first_words)(module.variables), 0, threads, scratch, start};
  std::uint64_t bytes = 0;
  for (const VariableId id : moved) {
    layout.first_words[id] = bytes / word_bytes;
    bytes += module.variables[id].size;
  }
  layout.words = static_cast<std::uint32_t>(bytes / word_bytes);
  for (const FunctionId id : module.functions.handles()) {
    rewrite_function<LocalMover>(module.functions[id], layout, id == module.entry);
  }
  return bytes * threads;
}

}  // namespace kiln::passes
