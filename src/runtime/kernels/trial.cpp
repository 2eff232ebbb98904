#include "runtime/kernels/trial.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "kiln/error.hpp"
#include "runtime/kernels/fault.hpp"
#include "runtime/regions/extents.hpp"
#include "support/bits.hpp"
#include "support/format.hpp"

namespace kiln::runtime {
namespace {

using detail::HeldBytes;
using detail::KernelCall;
using ir::Op;
using Kind = Action::Kind;

template <class T>
T argument_at(const KernelCall& call, std::size_t offset, std::size_t bytes = sizeof(T)) {
  T value{};
  std::memcpy(&value, static_cast<const std::byte*>(call.arguments) + offset, bytes);
  return value;
}

Extent group_of(const KernelCall& call) {
  return call.groups != nullptr ? detail::shape_of(call.groups->size).axes : Extent{1, 1, 1};
}

/// The values of a summary's formulas, for a few threads at a time.
class Trial {
 public:
  Trial(const AccessSummary& summary, const KernelCall& call)
      : summary_(summary), call_(call), group_(group_of(call)) {
    for (std::size_t axis = 0; axis < threads_.size(); ++axis) {
      threads_[axis] = call.extent.axes[axis] * group_[axis];
    }
    for (std::size_t number = 0; number < summary.shared_formulas; ++number) {
      evaluate(number, 1);
      std::fill_n(&bits_[number * batch_size], batch_size, bits_[number * batch_size]);
    }
  }

  const Extent& threads() const { return threads_; }
  const Extent& thread() const { return batch_[column_]; }
  std::int64_t operator[](Formula::Number number) const {
    const std::uint64_t bits = bits_[number * batch_size + column_];
    const ir::Type type = summary_.formulas[number].type;
    return type == ir::Type::i64 ? static_cast<std::int64_t>(bits)
                                 : ir::Constant{type, bits}.as_signed();
  }

  /// Calls `visit` with each action of each thread that is tried.
  void for_each_action(auto visit) {
    std::size_t count = 0;
    const auto try_batch = [&] {
      for (std::size_t number = summary_.shared_formulas; number < summary_.formulas.size();
           ++number) {
        evaluate(number, count);
      }
      for (column_ = 0; column_ < count; ++column_) {
        for (const Action& action : summary_.actions) {
          if (bits_[action.condition * batch_size + column_] != 0) visit(action);
        }
      }
      column_ = count = 0;
    };
    choose_threads([&](const Extent& thread) {
      batch_[count++] = thread;
      if (count == batch_size) try_batch();
    });
    if (count > 0) try_batch();
  }

 private:
  static constexpr std::uint64_t samples = 16;
  static constexpr std::size_t batch_size = 6;

  /// A position that rises or falls with the index is furthest out in a corner, or else beside a
  /// turning point. For any other, some threads are sampled too.
  void choose_threads(auto try_thread) const {
    const auto last = [&](std::size_t axis) { return threads_[axis] - 1; };
    const auto past = [&](std::size_t axis) { return std::max<std::int64_t>(last(axis), 1); };
    for (std::int64_t z = 0; z <= last(2); z += past(2)) {
      for (std::int64_t y = 0; y <= last(1); y += past(1)) {
        for (std::int64_t x = 0; x <= last(0); x += past(0)) try_thread({x, y, z});
      }
    }
    for (const auto& [axis, index] : summary_.turning_points) {
      for (std::int64_t side = -1; side <= 1; ++side) {
        Extent thread{last(0) / 2, last(1) / 2, last(2) / 2};
        if (__builtin_add_overflow((*this)[index], side, &thread[axis])) continue;
        const bool is_corner = call_.extent.rank == 1 && thread[0] % past(0) == 0;
        if (thread[axis] >= 0 && thread[axis] <= last(axis) && !is_corner) try_thread(thread);
      }
    }
    for (std::uint64_t sample = 1; summary_.is_erratic && sample <= samples; ++sample) {
      const auto along = [&](std::size_t axis) {
        const std::uint64_t random = mixed(mixed(sample, axis), sample);
        return static_cast<std::int64_t>(random % static_cast<std::uint64_t>(threads_[axis]));
      };
      try_thread({along(0), along(1), along(2)});
    }
  }

  void evaluate(std::size_t number, std::size_t columns) {
    const Formula& formula = summary_.formulas[number];
    const FormulaTable table{bits_.data(), batch_size, columns};
    if (info(formula.op).immediate != ir::Immediate::axis) {
      return kiln::evaluate(summary_.formulas, number, table, call_.arguments);
    }
    for (std::size_t column = 0; column < columns; ++column) {
      const auto place =
          static_cast<std::uint64_t>(place_of(batch_[column], formula.op, formula.immediate));
      table[number][column] = place & low_bits(bit_width(formula.type));
    }
  }

  std::int64_t place_of(const Extent& thread, Op op, std::size_t axis) const {
    switch (op) {
      case Op::thread_index: return thread[axis] % group_[axis];
      case Op::group_index: return thread[axis] / group_[axis];
      case Op::group_size: return group_[axis];
      case Op::group_count: return call_.extent.axes[axis];
      default: return thread[axis];
    }
  }

  const AccessSummary& summary_;
  const KernelCall& call_;
  Extent group_;
  Extent threads_{};
  std::array<Extent, batch_size> batch_{};
  std::size_t column_ = 0;
  std::array<std::uint64_t, AccessSummary::most_formulas * batch_size> bits_;
};

/// A digest of everything that decides whether a launch passes.
std::uint64_t fingerprint(const RegisteredKernel& kernel, const KernelCall& call,
                          const LaunchArguments& arguments) {
  std::uint64_t digest = 1;
  const auto add = [&](auto value) { digest = mixed(digest, static_cast<std::uint64_t>(value)); };
  for (const ByteRange range : kernel.steering_arguments) {
    add(argument_at<std::uint64_t>(call, range.offset, range.size));
  }
  for (std::size_t view = 0; view < kernel.image.layout.views.size(); ++view) {
    add(arguments.bytes_in_buffer(view));
  }
  std::ranges::for_each(call.extent.axes, add);
  if (call.groups != nullptr) std::ranges::for_each(group_of(call), add);
  return digest;
}

[[noreturn]] void refuse(const KernelCall& call, const Extent& thread, const std::string& cause) {
  const int rank = call.groups != nullptr ? std::max(call.extent.rank, call.groups->size.rank)
                                          : call.extent.rank;
  throw InvalidArgument(format("in thread {}, {}", describe_index(thread, rank), cause));
}

ir::Site with_message(ir::Site site, std::string message) {
  site.message = std::move(message);
  return site;
}

detail::Region run_of_bytes(std::uint64_t handle, std::int64_t first, std::int64_t end) {
  return {{handle, first}, {{end - first, 1, 1}, 1}, {1, 1, 1}, 1};
}

}  // namespace

void check_accesses(const RegisteredKernel& kernel, const KernelCall& call,
                    const LaunchArguments& arguments) {
  if (kernel.accesses.actions.empty()) return;
  const std::uint64_t digest = fingerprint(kernel, call, arguments);
  std::atomic<std::uint64_t>& passed = kernel.passed_trials[digest % kernel.passed_trials.size()];
  if (passed.load(std::memory_order_relaxed) == digest) return;

  Trial trial(kernel.accesses, call);
  trial.for_each_action([&](const Action& action) {
    if (action.kind == Kind::failed_check) {
      const Operands numbers{trial[action.operands[0]], trial[action.operands[1]]};
      if (action.may_take_address && numbers[0] == numbers[1]) return;
      refuse(call, trial.thread(), describe_site(action.site, numbers));
    }
    const Operands numbers{trial[action.position], arguments.bytes_in_buffer(action.view)};
    if (!action.is_certain || (numbers[0] >= 0 && numbers[0] <= numbers[1] - action.bytes)) return;
    refuse(call, trial.thread(),
           describe_site(with_message(action.site,
                                      "an access at byte {0} does not fit in a "
                                      "buffer of {1} bytes"),
                         numbers));
  });
  passed.store(digest, std::memory_order_relaxed);
}

void check_halos(const RegisteredKernel& kernel, const KernelCall& call, std::int64_t first) {
  const ArgumentLayout& layout = kernel.image.layout;
  if (!layout.held_bytes) return;
  Trial trial(kernel.accesses, call);
  const Extent none{-1, -1, -1};
  Extent outside_view = none;  // That is the mistake to name, and the launch itself does.
  trial.for_each_action([&](const Action& action) {
    if (action.kind == Kind::failed_check) outside_view = trial.thread();
    if (!action.is_certain || outside_view == trial.thread()) return;
    const auto held =
        argument_at<HeldBytes>(call, *layout.held_bytes + action.view * sizeof(HeldBytes));
    const std::int64_t position =
        trial[action.position] -
        argument_at<detail::ViewOrigin>(call, layout.views[action.view]).offset;
    const bool reads = action.kind == Kind::read;
    if (position >= (reads ? held.first : held.first_owned) &&
        position < (reads ? held.end : held.end_of_owned)) {
      return;
    }
    Extent thread = trial.thread();
    thread.at(static_cast<std::size_t>(call.extent.rank - 1)) += first;
    const char* cause = reads ? detail::beyond_the_halo
                              : "a slice of a split buffer is written that another rank owns";
    refuse(call, thread, describe_site(with_message(action.site, cause), {}));
  });
}

std::vector<Touch> find_touches(const RegisteredKernel& kernel, const KernelCall& call) {
  const std::vector<Action>& actions = kernel.accesses.actions;
  std::vector<std::vector<std::int64_t>> positions(actions.size());
  Trial trial(kernel.accesses, call);
  trial.for_each_action([&](const Action& action) {
    if (action.kind == Kind::failed_check) return;
    positions[static_cast<std::size_t>(&action - actions.data())].push_back(trial[action.position]);
  });

  const auto [x, y, z] = trial.threads();
  const double threads = static_cast<double>(x) * static_cast<double>(y) * static_cast<double>(z);
  std::vector<Touch> touches;
  for (std::size_t index = 0; index < actions.size(); ++index) {
    if (positions[index].empty()) continue;
    const Action& action = actions[index];
    const auto add = [&](std::int64_t first, std::int64_t last) {
      const auto handle = argument_at<std::uint64_t>(call, kernel.image.layout.views[action.view]);
      if (first < 0 || last > INT64_MAX / 2) return;  // The kernel's own checks will tell.
      touches.push_back(
          {run_of_bytes(handle, first, last + action.bytes), action.kind, kernel.image.name});
    };
    // With no room between them to skip anything, the threads cover the whole run.
    const auto [first, last] = std::ranges::minmax(positions[index]);
    if (static_cast<double>(last) - static_cast<double>(first) < threads * action.bytes) {
      add(first, last);
    } else {
      for (const std::int64_t position : positions[index]) add(position, position);
    }
  }
  return touches;
}

}  // namespace kiln::runtime
