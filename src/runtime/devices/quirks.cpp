#include "runtime/devices/quirks.hpp"

#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "kiln/error.hpp"
#include "os/standard_floats.hpp"
#include "runtime/kernels/browser/page_compiler.hpp"
#include "runtime/kernels/native/kernel_store.hpp"
#include "runtime/tasks/blocking.hpp"
#include "support/format.hpp"
#include "targets/checks/probe.hpp"
#include "targets/orders/carry_out.hpp"

namespace kiln::runtime {
namespace {

namespace probe = targets::probe;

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
  return format("its driver has faults to work around{}{}{}{}{}",
                quirks.cuts_loops ? "; it ends long loops early" : "",
                quirks.alters_fma ? "; it splits or rewrites fma" : "",
                quirks.scatters_lanes ? "; its subgroups are not consecutive threads" : "",
                quirks.alters_doubles ? "; its fma of doubles is not exact" : "",
                quirks.alters_halves ? "; it does not round halves correctly" : "");
}

Examination::Examination(const Driver& driver, const Device& device,
                         std::shared_ptr<const DiskCache> folder)
    : possible_(driver.possible_quirks()), device_(device), folder_(std::move(folder)) {
  if (possible_ == Quirks{}) {
    verdict_ = possible_;
  } else if (const auto key = key_of(device)) {
    if (const auto findings = recall(*key, folder_.get())) verdict_ = probe::quirks_of(*findings);
  }
}

targets::Order Examination::order_for(const Engine& engine) const {
  Quirks sought = possible_;
  sought.alters_doubles &= engine.has_own_doubles();
  targets::Order order = probe::order_for(sought);
  engine.describe_in(order);
  return in_page ? engine.portable(order).value_or(order) : order;
}

const Marker* Examination::prepare([[maybe_unused]] const Engine& engine,
                                   [[maybe_unused]] const PageCompiler& compiler) {
  if constexpr (in_page) {
    if (verdict_) return nullptr;
    if (!job_) job_ = std::make_shared<CompilerJob>(compiler, order_for(engine));
    job_->start();
    if (!job_->is_reached()) return job_.get();
  }
  return nullptr;
}

SharedCode Examination::generate(const Engine& engine,
                                 [[maybe_unused]] const targets::Order& order) {
  if constexpr (in_page) {
    SharedCode code;
    job_->finish(engine, code);
    return code;
  } else {
    ir::Module module = targets::module_of(order);
    passes::Runner runner(module);
    targets::specialize(runner, order);
    return engine.generate({runner, order.kernel});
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
  const os::StandardFloats floats;
  const targets::Order order = order_for(engine);
  const targets::Kernel& kernel = order.kernel;
  possible_ = order.sought;
  program_ = engine.load(*generate(engine, order), "");
  findings_.resize(kernel.group[0]);
  const std::span bytes = std::as_writable_bytes(std::span(findings_));
  memory_ = engine.allocate(bytes.size());
  queue_ = engine.create_queue();

  probe::Arguments arguments{memory_->address()};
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
  return verdict_.emplace(probe::quirks_of(all));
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
