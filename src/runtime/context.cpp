#include "kiln/context.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <exception>
#include <mutex>
#include <tuple>

#include "kiln/error.hpp"
#include "runtime/capabilities.hpp"
#include "runtime/drivers.hpp"
#include "runtime/environment.hpp"
#include "runtime/host_system.hpp"
#include "runtime/kernel_registry.hpp"
#include "runtime/log.hpp"
#include "runtime/names.hpp"
#include "runtime/stream.hpp"
#include "support/format.hpp"

namespace kiln {

using namespace runtime;

namespace {

constexpr std::size_t backend_count = backend_names.size();

std::vector<std::string> cpu_module_paths(const std::optional<std::string>& chosen,
                                          const char* kernel_table) {
  if (const auto path = chosen ? chosen : environment_variable("KILN_CPU_MODULE")) return {*path};
  const std::string file = "libkiln_cpu.so";
  std::vector<std::string> paths;
  if (const std::string directory = executable_directory(); !directory.empty()) {
    paths = {directory + "/" + file, directory + "/../lib/" + file};
  }
  if (kernel_table != nullptr) {
    const std::string& directory = decoded_table(kernel_table).library_directory;
    if (!directory.empty()) paths.push_back(directory + "/" + file);
  }
  paths.push_back(file);
  return paths;
}

std::vector<LogTopic> log_topics(const ContextOptions& options) {
  if (options.log_topics) return *options.log_topics;
  if (const auto topics = log_topics_from_environment()) return *topics;
  return options.log ? all_log_topics() : std::vector<LogTopic>{};
}

void sort_best_first(std::vector<Device>& devices) {
  std::ranges::sort(devices, {}, [](const Device& device) {
    return std::tuple(device.properties().kind, device.backend(), device.index());
  });
}

std::optional<int> debug_warp_size(const AcceleratorOptions& options) {
  if (!options.debug_warp_size) return debug_warp_size_from_environment();
  const int size = *options.debug_warp_size;
  if (size <= largest_warp && std::has_single_bit(static_cast<unsigned>(std::max(size, 0))))
    return size;
  throw InvalidArgument(
      format("debug_warp_size is {}: use a power of two from 1 to {}", size, largest_warp));
}

Device as_asked(const Device& device, const AcceleratorOptions& options) {
  DeviceProperties properties = device.properties();
  if (device.backend() == Backend::debug) {
    properties.warp_size = debug_warp_size(options).value_or(properties.warp_size);
  }
  for (const Feature feature : options.without_features) {
    if (device.supports(feature)) properties.missing_features.push_back(feature);
  }
  return {device.backend(), device.index(), std::move(properties)};
}

std::string describe_refusal(const std::vector<Device>& devices, std::optional<Backend> chosen,
                             const Requirements& requirements) {
  std::vector<std::string> reasons;
  for (const Device& device : devices) {
    if (chosen && device.backend() != *chosen) continue;
    const std::string shortfall = describe_shortfall(device, requirements);
    reasons.push_back(format("{}:{} {}", name(device.backend()), device.index(),
                             shortfall.empty() ? "did not open" : shortfall));
  }
  if (!chosen) return format("no device meets the requirements: {}.", join(reasons, "; "));
  return format("the {} back end was chosen, and does not meet the requirements: {}. {}",
                name(*chosen), join(reasons, "; "), describe_alternatives(devices, requirements));
}

/// What asking one back end for its devices gave.
struct Probe {
  std::shared_ptr<Driver> driver;
  std::vector<Device> devices;  ///< Best first.
  std::string failure;          ///< Why there are none.
};

}  // namespace

struct Context::State {
  std::optional<Backend> chosen_backend;
  DriverSettings settings;
  std::shared_ptr<Log> log;

  std::mutex mutex{};
  std::array<std::optional<Probe>, backend_count> probes{};
  std::once_flag listed{};
  std::vector<Device> devices{};

  const Probe& probe(Backend backend) {
    const std::lock_guard lock(mutex);
    std::optional<Probe>& known = probes.at(static_cast<std::size_t>(backend));
    if (!known) known = run_probe(backend);
    return *known;
  }

  Probe run_probe(Backend backend) const {
    Probe result;
    try {
      result.driver = make_driver(backend, settings);
      result.devices = result.driver->devices();
      sort_best_first(result.devices);
    } catch (const std::exception& error) {
      result.failure = format("the {} back end is unavailable: {}", name(backend), error.what());
      log->write(LogTopic::devices, result.failure);
    }
    for (const Device& device : result.devices) {
      log->write(LogTopic::devices, "found " + to_string(device));
    }
    return result;
  }

  const std::vector<Device>& all_devices() {
    std::call_once(listed, [&] {
      std::vector<Device> all;
      for (std::size_t backend = 0; backend < backend_count; ++backend) {
        const std::vector<Device>& found = probe(static_cast<Backend>(backend)).devices;
        all.insert(all.end(), found.begin(), found.end());
      }
      sort_best_first(all);
      devices = std::move(all);
    });
    return devices;
  }

  const Probe& working_probe(Backend backend) {
    const Probe& result = probe(backend);
    if (result.devices.empty()) throw BackendUnavailable(result.failure);
    return result;
  }
};

Context::Context(const ContextOptions& options, const char* kernel_table)
    : state_(new State{options.backend,
                       {[path = options.cpu_module, kernel_table] {
                         return cpu_module_paths(path, kernel_table);
                       }},
                       std::make_shared<Log>(log_topics(options), options.log)}) {}

Context::Context(Context&& other) noexcept = default;
Context& Context::operator=(Context&& other) noexcept = default;
Context::~Context() = default;

Context::State& Context::state() const {
  if (!state_) throw InvalidArgument("this context was moved from");
  return *state_;
}

const std::vector<Device>& Context::devices() const { return state().all_devices(); }

std::vector<Device> Context::devices(const Requirements& requirements) const {
  std::vector<Device> fit = devices();
  std::erase_if(fit, [&](const Device& device) { return !requirements.met_by(device); });
  return fit;
}

Accelerator Context::create_accelerator(const AcceleratorOptions& options) const {
  return create_accelerator(Requirements{}, options);
}

Accelerator Context::create_accelerator(const Requirements& requirements,
                                        const AcceleratorOptions& options) const {
  State& self = state();
  const auto chosen = self.chosen_backend ? self.chosen_backend : backend_from_environment();
  if (!chosen) {
    if (auto best = open_best(requirements, options)) return std::move(*best);
  }
  for (const Device& device : self.working_probe(chosen.value_or(Backend::debug)).devices) {
    if (requirements.met_by(as_asked(device, options))) return create_accelerator(device, options);
  }
  std::vector<Device> offered = devices();
  for (Device& device : offered) device = as_asked(device, options);
  throw UnsupportedFeature(describe_refusal(offered, chosen, requirements));
}

/// Kind by kind rather than through `devices`, so that finding a GPU loads no later driver.
std::optional<Accelerator> Context::open_best(const Requirements& requirements,
                                              const AcceleratorOptions& options) const {
  State& self = state();
  for (const DeviceKind kind : {DeviceKind::gpu, DeviceKind::cpu, DeviceKind::software}) {
    for (std::size_t backend = 0; backend < backend_count; ++backend) {
      for (const Device& device : self.probe(static_cast<Backend>(backend)).devices) {
        if (device.properties().kind != kind) continue;
        if (!requirements.met_by(as_asked(device, options))) continue;
        try {
          return create_accelerator(device, options);
        } catch (const InvalidArgument&) {
          throw;  // The options are at fault, and another device would fare no better.
        } catch (const Error& error) {
          self.log->write(LogTopic::devices,
                          format("cannot open {}: {}", to_string(device), error.what()));
        }
      }
    }
  }
  return {};
}

Accelerator Context::create_accelerator(Backend backend, const AcceleratorOptions& options) const {
  return create_accelerator(state().working_probe(backend).devices.front(), options);
}

Accelerator Context::create_accelerator(const Device& device,
                                        const AcceleratorOptions& options) const {
  State& self = state();
  const Probe& probe = self.working_probe(device.backend());
  const auto listed = std::ranges::find(probe.devices, device.index(), &Device::index);
  if (listed == probe.devices.end()) {
    throw InvalidArgument(format("there is no device {}:{}; choose one of Context::devices()",
                                 name(device.backend()), device.index()));
  }
  const bool checked = options.checked ? *options.checked : checking_from_environment();
  const bool fast_math = options.fast_math ? *options.fast_math : fast_math_from_environment();
  auto opened = std::make_shared<OpenDevice>(as_asked(*listed, options), probe.driver, self.log,
                                             CodeOptions{checked, fast_math},
                                             [shared = state_] { return shared->all_devices(); });
  self.log->write(LogTopic::devices,
                  format("opened {}{}{}", to_string(*listed), checked ? ", checked" : "",
                         fast_math ? ", fast maths" : ""));
  return Accelerator(detail::StreamHandle(std::make_shared<runtime::Stream>(std::move(opened))));
}

const Device& Accelerator::device() const { return stream().device().description; }

}  // namespace kiln
