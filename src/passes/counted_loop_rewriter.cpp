#include "passes/counted_loop_rewriter.hpp"

#include <cstdlib>

namespace kiln::passes {

using namespace ir;

Value CountedLoopRewriter::surely_repeats(const CountedLoop& counted, std::int64_t times) {
  if (!counted.approach) {
    Value all = skip_iteration(counted);
    while (--times > 0) all = build.op(Op::bit_and, {all, skip_iteration(counted)});
    return all;
  }
  rewrite_region(counted.control);
  const auto [value, step, bound, must_meet] = *counted.approach;
  const Value distance =
      build.op(Op::sub, map(step > 0 ? Values{bound, value} : Values{value, bound}));
  const Value reach = build.constant(build.type(distance), (times - 1) * std::abs(step));
  const Value is_far = build.op(Op::ult, {reach, distance});
  return must_meet ? is_far : build.op(Op::bit_and, {goes_on(counted), is_far});
}

Value CountedLoopRewriter::skip_iteration(const CountedLoop& counted) {
  rewrite_region(counted.control);
  bind(counted.counters, map(counted.next_counters));
  return goes_on(counted);
}

Value CountedLoopRewriter::goes_on(const CountedLoop& counted) {
  return counted.goes_on_if ? map(counted.test) : build.logical_not(map(counted.test));
}

}  // namespace kiln::passes
