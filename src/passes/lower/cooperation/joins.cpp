#include "passes/lower/cooperation/joins.hpp"

#include <map>
#include <set>

#include "passes/analysis/uniformity.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {
namespace {

using namespace ir;

/// A wait costs its saves and loads, so a few copies of some code are better.
constexpr std::size_t most_copies = 4;

bool is_wait(Op op) { return op == Op::barrier || op == Op::warp_barrier; }

class JoinAdder final : public Rewriter {
 public:
  JoinAdder(const Function& entry, Builder& builder, const Uniformity& uniformity)
      : Rewriter(entry, builder), uniformity_(uniformity) {
    entry.walk([&](const Instruction& instruction) {
      uses_warps_ |= is_meeting(instruction.op) && instruction.op != Op::barrier;
    });
  }

 private:
  /// The waits that a thread may have been resumed from, with no handle for the start.
  using Origins = std::set<InstructionId>;

  void rewrite(const Instruction& instruction) override {
    if (origins_.size() > most_copies && may_stop_before(instruction)) {
      build.append({Op::warp_barrier});
      origins_ = {instruction.id};
    }
    if (is_construct(instruction.op)) return copy_construct(instruction);
    copy(instruction);
    if (is_wait(instruction.op)) origins_ = {instruction.id};
    // Those that repeat a loop may leave it later.
    if (is_jump(instruction.op)) add_to(leaving_[instruction.target()]);
    if (is_terminator(instruction.op) && !entering_.empty()) origins_ = entering_.back();
  }

  void copy_construct(const Instruction& construct) {
    entering_.push_back(origins_);
    copy(construct);
    entering_.pop_back();
    origins_ = std::move(leaving_[construct.id]);
    leaving_.erase(construct.id);
  }

  /// Only whether there are too many matters.
  void add_to(Origins& others) const {
    if (others.size() <= most_copies) others.insert(origins_.begin(), origins_.end());
  }

  /// Lanes that stopped without the rest of their warp would be out of step with it afterwards.
  bool may_stop_before(const Instruction& instruction) const {
    if (is_wait(instruction.op) || is_terminator(instruction.op)) return false;
    return !uses_warps_ || uniformity_.reach(instruction.id) != Reach::some;
  }

  const Uniformity& uniformity_;
  bool uses_warps_ = false;
  Origins origins_{InstructionId{}};
  std::vector<Origins> entering_;  ///< For each construct around this place.
  std::map<InstructionId, Origins> leaving_;
};

}  // namespace

void add_waits_at_joins(Module& module) {
  Function& entry = module.functions[module.entry];
  std::size_t waits = 0;
  entry.walk([&](const Instruction& instruction) { waits += is_wait(instruction.op) ? 1 : 0; });
  if (waits < most_copies) return;
  rewrite_function<JoinAdder>(entry, Uniformity(module));
}

}  // namespace kiln::passes
