#include "planner/browser/planner.hpp"

namespace kiln::planner {

/// Algorithm 1 has values, of 32 bits. JavaScript sorts others through their indices.
void plan(Queue& on, const Call& call) {
  const auto order = static_cast<Order>(call.option);
  with_type(call.type, [&]<class T>(T /*tag*/) {
    if (call.algorithm == 0) return sort(on, call.view<T>(0), order);
    sort_by_key(on, call.view<T>(0), call.view<std::uint32_t>(1), order);
  });
}

}  // namespace kiln::planner
