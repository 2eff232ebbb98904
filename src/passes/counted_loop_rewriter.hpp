#pragma once

#include <cstdint>

#include "passes/analysis/counted_loop.hpp"
#include "passes/rewriter.hpp"

namespace kiln::passes {

/// For passes that have a counted loop do several iterations at a time.
class CountedLoopRewriter : public Rewriter {
 public:
  using Rewriter::Rewriter;

 protected:
  /// A test that the loop goes on that many times, from the counters as they are bound. It may
  /// leave them bound to those of a later iteration.
  ir::Value surely_repeats(const CountedLoop& counted, std::int64_t times);

  /// Binds the counters to those of the next iteration, and gives whether there is one.
  ir::Value skip_iteration(const CountedLoop& counted);

 private:
  ir::Value goes_on(const CountedLoop& counted);
};

}  // namespace kiln::passes
