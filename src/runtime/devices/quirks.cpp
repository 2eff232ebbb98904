#include "runtime/devices/quirks.hpp"

#include <cstring>
#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "image/launch_abi.hpp"
#include "ir/builder.hpp"
#include "kiln/error.hpp"
#include "passes/optimize/specialize.hpp"
#include "runtime/kernels/native/kernel_store.hpp"
#include "runtime/tasks/blocking.hpp"
#include "support/format.hpp"
#include "support/standard_floats.hpp"

namespace kiln::runtime {
namespace {

using namespace ir;

enum Finding : std::uint8_t { cut_loop = 1, altered_fma = 2, scattered_lanes = 4 };

Quirks quirks_of(std::uint32_t findings) {
  return {.cuts_loops = (findings & cut_loop) != 0,
          .alters_fma = (findings & altered_fma) != 0,
          .scatters_lanes = (findings & scattered_lanes) != 0};
}

// --- The kernel
// ------------------------------------------------------------------------------------

constexpr std::uint32_t iterations = 66'000;
constexpr std::uint32_t threads_for_warps = 128;

/// No compiler has a closed form for it.
constexpr std::uint32_t after_all_iterations = [] {
  std::uint32_t state = 0;
  for (std::uint32_t iteration = 0; iteration < iterations; ++iteration)
    state = state * state + iteration;
  return state;
}();

/// The numbers come from the arguments, which keeps them from every compiler.
struct Arguments {
  std::uint64_t findings = 0;
  std::uint32_t iteration_count = iterations;
  std::array<float, 7> numbers{1 + 0x1p-12F, 1 + 0x1p-11F, 0.125F, 3e38F, 3e38F, 1e8F, 0.25F};
  LaunchHeader header{};
};

class KernelWriter {
 public:
  KernelWriter(Function& entry, VariableId arguments)
      : build_(entry), arguments_(build_.address(arguments)) {}

  void write(Quirks possible) {
    const Value thread = build_.position(Op::thread_index, 0);
    if (possible.cuts_loops) try_long_loop();
    if (possible.alters_fma) try_floats();
    if (possible.scatters_lanes) try_lanes(thread);
    const Value start = build_.convert(Op::bitcast, Type::ptr, build_.load(Type::i64, arguments_));
    const Value bytes = build_.op(Op::zext, {build_.op(Op::mul, {thread, build_.i32(4)})});
    build_.store(build_.op(Op::offset, {start, bytes}), findings_);
    build_.ret();
  }

 private:
  void expect(Finding otherwise, Value found, Value expected) {
    const Value differs = build_.op(Op::ne, {found, expected});
    findings_ = build_.op(
        Op::bit_or, {findings_, build_.select(differs, build_.i32(otherwise), build_.i32(0))});
  }

  Value argument(Type type, std::size_t offset) {
    return build_.load(type, build_.offset(arguments_, static_cast<std::int64_t>(offset)));
  }

  void try_long_loop() {
    const Value count = argument(Type::i32, offsetof(Arguments, iteration_count));
    const Value zero = build_.i32(0);
    const Values last = build_.loop({zero, zero}, {Type::i32}, [&](const Instruction& loop) {
      const Value iteration = loop.parameters()[0];
      const Value state = loop.parameters()[1];
      build_.if_then(build_.op(Op::eq, {iteration, count}), [&] { build_.exit(loop, {state}); });
      build_.repeat(loop, {build_.op(Op::add, {iteration, build_.i32(1)}),
                           build_.op(Op::add, {build_.op(Op::mul, {state, state}), iteration})});
    });
    expect(cut_loop, last[0], build_.i32(after_all_iterations));
  }

  /// Each gives another result if it is split, fused, factored or regrouped.
  void try_floats() {
    std::array<Value, Arguments{}.numbers.size()> in;
    for (std::size_t index = 0; index < in.size(); ++index) {
      in[index] = argument(Type::f32, offsetof(Arguments, numbers) + index * sizeof(float));
    }
    const auto [root, square, eighth, huge, also_huge, large, quarter] = in;
    const auto number = [&](float value) {
      return build_.function().intern(Constant::of_float(Type::f32, value));
    };
    const auto op = [&](Op operation, auto... operands) {
      return build_.op(operation, {operands...});
    };
    const auto gives = [&](float expected, Value found) {
      expect(altered_fma, build_.convert(Op::bitcast, Type::i32, found),
             build_.i32(std::bit_cast<std::uint32_t>(expected)));
    };
    gives(0x1p-24F, op(Op::mad, root, root, op(Op::fneg, square)));
    gives(0, op(Op::fsub, op(Op::fmul, root, root), square));
    gives(3e38F / 4, op(Op::fadd, op(Op::fmul, eighth, huge), op(Op::fmul, eighth, also_huge)));
    gives(3e38F / 4, op(Op::mad, eighth, huge, op(Op::fmul, eighth, also_huge)));
    gives(0, op(Op::fsub, op(Op::fadd, large, quarter), large));
    gives(1e8F, op(Op::fadd, op(Op::fadd, op(Op::fadd, large, number(3)), number(3)), root));
    gives(0, op(Op::mad, op(Op::mad, quarter, number(3), number(0x1p25F)), number(2),
                number(-0x1p26F)));
  }

  void try_lanes(Value thread) {
    const Value lane = build_.op(Op::urem, {thread, build_.op(Op::warp_size, {})});
    expect(scattered_lanes, build_.op(Op::lane, {}), lane);
    expect(scattered_lanes, build_.op(Op::shuffle, {thread, build_.i32(0)}),
           build_.op(Op::sub, {thread, lane}));
  }

  Builder build_;
  Value arguments_;
  Value findings_ = build_.i32(0);
};

targets::Kernel kernel_for(Quirks possible) {
  return {.name = "examination",
          .header_offset = offsetof(Arguments, header),
          .group = {possible.scatters_lanes ? threads_for_warps : 1, 1, 1},
          .over_groups = true};
}

SharedCode generate(const Engine& engine, Quirks possible, const DeviceProperties& device) {
  const targets::Kernel kernel = kernel_for(possible);
  Module module;
  Function entry;
  entry.name = "kernel";
  KernelWriter(entry,
               module.variables.add({"arguments", Space::arguments, kernel.header_offset, 8}))
      .write(possible);
  module.entry = module.functions.add(std::move(entry));
  passes::Runner runner(module);
  const passes::GroupFacts group{kernel.group, static_cast<std::uint32_t>(device.warp_size), 0};
  passes::specialize(runner, {sizeof(Arguments), {}, {{0, 0, sizeof(std::uint32_t)}}, group});
  return engine.generate({runner, kernel});
}

// --- Verdicts
// --------------------------------------------------------------------------------------

struct Verdicts {
  std::mutex mutex;
  std::map<std::string, std::uint32_t> by_device;
};

Verdicts& verdicts() {
  // Never destroyed, since the destructor of a user's global may still open a device.
  static auto* const instance = new Verdicts;
  return *instance;
}

/// Nothing for a device that cannot be told from others.
std::optional<std::string> key_of(const Device& device) {
  const DeviceProperties& properties = device.properties();
  if (properties.name == name_of_adopted_device) return {};
  return format("quirks of {} {} {} {}", name(device.backend()), properties.name,
                properties.architecture, properties.driver);
}

std::optional<std::uint32_t> recall(const std::string& key, const DiskCache* folder) {
  const std::lock_guard lock(verdicts().mutex);
  if (const auto known = verdicts().by_device.find(key); known != verdicts().by_device.end()) {
    return known->second;
  }
  if constexpr (!in_page) {
    const auto kept = folder != nullptr ? folder->find(key_in_this_build(key)) : std::nullopt;
    if (kept && kept->size() == 1) return kept->front();
  }
  return {};
}

void remember(const std::string& key, const DiskCache* folder, std::uint32_t findings) {
  const std::lock_guard lock(verdicts().mutex);
  verdicts().by_device[key] = findings;
  if constexpr (!in_page) {
    if (folder != nullptr)
      folder->store(key_in_this_build(key), std::string(1, static_cast<char>(findings)));
  }
}

}  // namespace

std::string describe(const Quirks& quirks) {
  return format("its driver has faults to work around{}{}{}",
                quirks.cuts_loops ? "; it ends long loops early" : "",
                quirks.alters_fma ? "; it splits or rewrites fma" : "",
                quirks.scatters_lanes ? "; its subgroups are not consecutive threads" : "");
}

Examination::Examination(const Driver& driver, const Device& device,
                         std::shared_ptr<const DiskCache> folder)
    : possible_(driver.possible_quirks()), device_(device), folder_(std::move(folder)) {
  if (possible_ == Quirks{}) {
    verdict_ = possible_;
  } else if (const auto key = key_of(device)) {
    if (const auto findings = recall(*key, folder_.get())) verdict_ = quirks_of(*findings);
  }
}

const Marker* Examination::start(Engine& engine) {
  if (verdict_) return nullptr;
  try {
    launch(engine);
  } catch (const Error&) {
    release();  // The user's kernels will meet the same error.
  }
  return end_.get();
}

void Examination::launch(Engine& engine) {
  const StandardFloats floats;
  const targets::Kernel kernel = kernel_for(possible_);
  program_ = engine.load(*generate(engine, possible_, device_.properties()), "");
  findings_.resize(kernel.group[0]);
  const std::span bytes = std::as_writable_bytes(std::span(findings_));
  memory_ = engine.allocate(bytes.size());
  queue_ = engine.create_queue();

  Arguments arguments{memory_->address()};
  arguments.header.extent = {1, 1, 1};
  queue_->launch({*program_, arguments.header.extent, kernel.group,
                  std::as_writable_bytes(std::span(&arguments, 1)), kernel.header_offset, true});
  queue_->read(bytes.data(), *memory_, 0, {bytes.size()});
  end_ = queue_->mark();
}

Quirks Examination::verdict() {
  if (verdict_ || !end_) return verdict_.value_or(possible_);
  bool has_run = true;
  try {
    end_->wait();
  } catch (const Error&) {
    has_run = false;
  }
  release();
  if (!has_run) return possible_;
  std::uint32_t all = 0;
  for (const std::uint32_t finding : findings_) all |= finding;
  if (const auto key = key_of(device_)) remember(*key, folder_.get(), all);
  return verdict_.emplace(quirks_of(all));
}

void Examination::release() {
  end_ = nullptr;
  queue_ = nullptr;
  memory_ = nullptr;
  program_ = nullptr;
}

Device Examination::corrected() const {
  DeviceProperties properties = device_.properties();
  if (verdict_ && verdict_->cuts_loops) properties.kind = DeviceKind::software;
  return {device_.backend(), device_.index(), std::move(properties)};
}

}  // namespace kiln::runtime
