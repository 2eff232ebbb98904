#include "passes/optimize/overfetch.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <ranges>
#include <utility>
#include <vector>

#include "passes/analysis/known_bits.hpp"
#include "passes/analysis/memory_location.hpp"
#include "passes/rewriter.hpp"
#include "support/bits.hpp"

namespace kiln::passes {

using namespace ir;

namespace {

constexpr std::uint32_t word_bytes = 4;
constexpr std::uint32_t vector_bytes = 16;
constexpr std::uint32_t run_bytes = 8;

/// One load that stands for several.
struct Fetch {
  SplitPointer start;
  std::uint32_t words;
  std::uint32_t alignment;
  Values loaded{};  ///< In the new code, from the first of them on.
};

struct Plan {
  std::vector<Fetch> fetches;
  std::map<InstructionId, std::size_t> fetch_of;
};

class Planner {
 public:
  Planner(const Module& module, const PointerRoots& roots, FunctionId id)
      : roots_(roots),
        id_(id),
        function_(module.functions[id]),
        known_(find_known_bits(module, function_)) {}

  Plan run() {
    plan_region(function_.body);
    return std::move(plan_);
  }

 private:
  using Loads = std::multimap<std::int64_t, const Instruction*>;  ///< By offset from one base.

  void plan_region(const Region& region) {
    std::map<Value, Loads> of_words;
    std::map<Value, Loads> of_bytes;
    for (const InstructionId id : region) {
      const Instruction& load = function_.instructions[id];
      for (const Region& inner : load.regions) plan_region(inner);
      if (!is_candidate(load)) continue;
      const auto [base, offset] = split_pointer(function_, load.operands[0]);
      (load.attributes.width == 0 ? of_words : of_bytes)[base].emplace(offset, &load);
    }
    for (const auto& [base, loads] : of_words) {
      if (known_[base].alignment() >= vector_bytes) plan_vectors(base, loads);
    }
    for (const auto& [base, loads] : of_bytes) {
      if (known_[base].alignment() < word_bytes) plan_runs(base, loads);
    }
  }

  bool is_candidate(const Instruction& load) const {
    return load.op == Op::load && load.attributes.read_only && is_plain_access(load) &&
           bit_width(function_.accessed_type(load)) == 32 &&
           roots_.space_of(id_, load.operands[0]) == Space::buffer;
  }

  void plan_vectors(Value base, const Loads& loads) {
    for (auto first = loads.begin(); first != loads.end();) {
      const std::int64_t start = first->first & -std::int64_t{vector_bytes};
      const auto last = loads.lower_bound(start + vector_bytes);
      std::uint64_t taken = 0;
      bool are_whole_words = true;
      for (const auto& [offset, load] : std::ranges::subrange(first, last)) {
        taken |= low_bits(function_.accessed_bytes(*load)) << (offset - start);
        are_whole_words &= offset % word_bytes == 0;
      }
      if (are_whole_words && taken <= low_bits(vector_bytes) &&
          std::popcount(taken) == 3 * word_bytes) {
        record({{base, start}, vector_bytes / word_bytes, vector_bytes}, first, last);
      }
      first = last;
    }
  }

  void plan_runs(Value base, const Loads& loads) {
    for (auto first = loads.begin(); first != loads.end();) {
      const std::int64_t start = first->first;
      const auto last = std::find_if(first, loads.end(), [&](const auto& entry) {
        const std::int64_t byte = entry.first - start;
        return byte >= run_bytes || byte % word_bytes + entry.second->attributes.width > word_bytes;
      });
      if (std::distance(first, last) >= 3) {
        const auto words =
            static_cast<std::uint32_t>((std::prev(last)->first - start) / word_bytes + 1);
        record({{base, start}, words, 1}, first, last);
      }
      first = last;
    }
  }

  void record(Fetch fetch, Loads::const_iterator first, Loads::const_iterator last) {
    for (; first != last; ++first) plan_.fetch_of[first->second->id] = plan_.fetches.size();
    plan_.fetches.push_back(std::move(fetch));
  }

  const PointerRoots& roots_;
  FunctionId id_;
  const Function& function_;
  Table<ValueInfo, KnownBits> known_;
  Plan plan_;
};

class Fetcher final : public Rewriter {
 public:
  Fetcher(const Function& function, Builder& builder, Plan& plan)
      : Rewriter(function, builder), plan_(plan) {}

 private:
  void rewrite(const Instruction& load) override {
    const auto found = plan_.fetch_of.find(load.id);
    if (found == plan_.fetch_of.end()) return void(copy(load));
    Fetch& fetch = plan_.fetches[found->second];
    if (fetch.loaded.empty()) {
      const Value pointer = build.offset(map(fetch.start.base), fetch.start.offset);
      const Attributes attributes{.alignment = fetch.alignment, .read_only = true};
      fetch.loaded =
          build.append({Op::load, {pointer}, 0, attributes}, Types(fetch.words, Type::i32)).results;
    }
    std::int64_t byte = split_pointer(source, load.operands[0]).offset - fetch.start.offset;
    for (const Value result : load.results) {
      Value bits = fetch.loaded[byte / word_bytes];
      if (const unsigned width = load.attributes.width) {
        bits = build.op(Op::lshr, {bits, build.i32(8 * (byte % word_bytes))});
        bits = build.op(Op::bit_and, {bits, build.constant(Type::i32, low_bits(8 * width))});
      }
      bind(result,
           source.type(result) == Type::i32 ? bits : build.convert(Op::bitcast, Type::f32, bits));
      byte += word_bytes;
    }
  }

  Plan& plan_;
};

}  // namespace

bool overfetch(Module& module) {
  const PointerRoots roots(module);
  bool changed = false;
  for (const FunctionId id : module.functions.handles()) {
    Plan plan = Planner(module, roots, id).run();
    if (plan.fetches.empty()) continue;
    rewrite_function<Fetcher>(module.functions[id], plan);
    changed = true;
  }
  return changed;
}

}  // namespace kiln::passes
