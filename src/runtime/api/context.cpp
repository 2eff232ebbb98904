#include "kiln/context.hpp"

#include <utility>

#include "kiln/error.hpp"
#include "os/process.hpp"
#include "os/shared_library.hpp"
#include "os/standard_floats.hpp"
#include "runtime/devices/device_choice.hpp"
#include "runtime/devices/quirks.hpp"
#include "runtime/environment.hpp"
#include "runtime/kernel_registry.hpp"
#include "runtime/kernels/browser/page_compiler.hpp"
#include "runtime/kernels/native/kernel_store.hpp"
#include "runtime/log.hpp"
#include "runtime/streams/stream.hpp"
#include "runtime/tasks/blocking.hpp"
#include "runtime/tasks/event_loop.hpp"
#include "support/format.hpp"

namespace kiln {

using namespace runtime;

namespace {

std::vector<std::string> usual_paths(const std::string& file, const char* kernel_table) {
  std::vector<std::string> paths;
  if (const std::string directory = os::executable_directory(); !directory.empty()) {
    paths = {directory + "/" + file, directory + "/../lib/" + file};
  }
  if (kernel_table != nullptr) {
    const std::string& directory = decoded_table(kernel_table).library_directory;
    if (!directory.empty()) paths.push_back(directory + "/" + file);
  }
  paths.push_back(file);
  return paths;
}

std::vector<std::string> cpu_module_paths(const std::optional<std::string>& chosen,
                                          const char* kernel_table) {
  if (const auto path = chosen ? chosen : os::environment_variable("KILN_CPU_MODULE"))
    return {*path};
  return usual_paths(os::library_name("libkiln_cpu.so", "kiln_cpu.dll"), kernel_table);
}

std::vector<std::string> wgpu_library_paths(const std::optional<std::string>& chosen,
                                            const char* kernel_table) {
  if (const auto path = chosen ? chosen : os::environment_variable("KILN_WGPU_LIBRARY"))
    return {*path};
  std::vector<std::string> paths =
      usual_paths(os::library_name("libwgpu_native.so", "wgpu_native.dll"), kernel_table);
  paths.insert(paths.begin(), "");  // A program that links it must share its copy with kiln.
  return paths;
}

std::optional<int> wasm_workers(const ContextOptions& options) {
  if (!options.wasm_workers) return wasm_workers_from_environment();
  if (*options.wasm_workers >= 1 && *options.wasm_workers <= most_wasm_workers) {
    return options.wasm_workers;
  }
  throw InvalidArgument(format("wasm_workers is {}: use a number from 1 to {}",
                               *options.wasm_workers, most_wasm_workers));
}

std::vector<LogTopic> log_topics(const ContextOptions& options) {
  if (options.log_topics) return *options.log_topics;
  if (const auto topics = log_topics_from_environment()) return *topics;
  return options.log ? usual_log_topics() : std::vector<LogTopic>{};
}

/// Logs that a device failed to open. Rethrows the error if no other device may be tried.
void pass_over(const Device& device, const Error& error, DeviceChoice& choice, Log& log) {
  // With an InvalidArgument the options are at fault, and another device would fare no better.
  if (dynamic_cast<const InvalidArgument*>(&error) != nullptr) throw;
  choice.note_failure();
  log.write(LogTopic::devices, format("cannot open {}: {}", to_string(device), error.what()));
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): a coroutine must own what it uses
Task<> find_all(std::shared_ptr<DeviceFinder> finder) {
  for (const Backend backend : all_backends) finder->start(backend);
  for (const Backend backend : all_backends) {
    if (const Marker* found = finder->start(backend)) co_await Reached{{}, *found};
  }
}

/// A device that has an engine, and is being examined.
struct Opening {
  Opening(std::shared_ptr<Driver> its_driver, const Device& device,
          const AcceleratorOptions& options, std::shared_ptr<const DiskCache> folder,
          std::shared_ptr<const PageCompiler> its_compiler)
      : code(decide_code_options(options, device.backend())),
        compiler(std::move(its_compiler)),
        driver(std::move(its_driver)),
        examination(*driver, device, std::move(folder)) {
    claim_driver(device.backend());
    const os::StandardFloats floats;
    engine = driver->open(device.index());
  }

  /// What a page must wait for before the examination starts. Null once nothing is left.
  const Marker* pending() {
    if constexpr (!in_page) {
      return nullptr;
    } else {
      const Marker* download = compiler->pending();
      return download != nullptr ? download : examination.prepare(*engine, *compiler);
    }
  }

  void wait_and_examine() {
    while (const Marker* step = pending()) step->wait();
    examination.start(*engine);
  }

  CodeOptions code;
  std::shared_ptr<const PageCompiler> compiler;
  std::shared_ptr<Driver> driver;
  std::unique_ptr<Engine> engine;
  Examination examination;
};

}  // namespace

struct Context::State {
  std::optional<Backend> chosen_backend;
  std::shared_ptr<Log> log;
  std::shared_ptr<DeviceFinder> finder;
  std::shared_ptr<const DiskCache> kernel_folder;  ///< Null if nothing is kept on disk.
  bool page_keeps_code;

  /// Null on the desktop.
  std::shared_ptr<const PageCompiler> compiler_for([[maybe_unused]] Backend backend) const {
    if constexpr (in_page) return std::make_shared<PageCompiler>(backend, page_keeps_code);
    return nullptr;
  }

  /// A request that names no back end gets the one that the user chose, if any.
  DeviceRequest completed(DeviceRequest request) const {
    if (!request.backend) {
      request.backend = chosen_backend ? chosen_backend : backend_from_environment();
    }
    return request;
  }

  std::unique_ptr<Marker> start_opening(const Device& device) const {
    return finder->probe(device.backend()).driver->start_opening(device.index());
  }

  Opening open_engine(const Device& device, const AcceleratorOptions& options,
                      std::shared_ptr<const PageCompiler> compiler) const {
    return {finder->probe(device.backend()).driver, device, options, kernel_folder,
            std::move(compiler)};
  }

  /// Whether it was chosen as a GPU, and has turned out to be software. Then another may be better.
  bool is_to_be_passed_over(Opening& opening, const Device& chosen, DeviceChoice& choice) const {
    opening.examination.verdict();
    const Device device = opening.examination.corrected();
    if (device == chosen) return false;
    finder->correct(device);
    return choice.reconsider();
  }

  Accelerator finish_opening(Opening& opening, const AcceleratorOptions& options) const {
    const os::StandardFloats floats;
    CodeOptions& code = opening.code;
    code.quirks = opening.examination.verdict();
    const Device device = opening.examination.corrected();
    if (device.backend() == Backend::webgpu || device.backend() == Backend::webgl) {
      add_quirks_from_environment(code.quirks);
    }
    const auto opened = make_shared_in_process<OpenDevice>(
        as_asked(device, options), opening.driver, std::move(opening.engine), log, code, options,
        kernel_folder, opening.compiler, [shared = finder] { return shared->devices_at_hand(); });
    log->write(LogTopic::devices,
               format("opened {}{}{}{}", to_string(device), code.checked ? ", checked" : "",
                      code.fast_math ? ", fast maths" : "",
                      code.reproducible_math ? ", reproducible maths" : ""));
    if (code.quirks != Quirks{}) log->write(LogTopic::devices, describe(code.quirks));
    return Accelerator(detail::StreamHandle(runtime::Stream::create(opened)));
  }

  Accelerator open(const DeviceRequest& asked) const {
    require_blocking({"create_accelerator()", "create_accelerator_async()"});
    const DeviceRequest request = completed(asked);
    // A launch never waits, and its error should name the other devices.
    if constexpr (in_page) finder->all_devices();
    for (DeviceChoice choice(*finder, request);;) {
      const Device& device = choice.next();
      try {
        const auto compiler = compiler_for(device.backend());
        if (const auto opened = start_opening(device)) opened->wait();
        Opening opening = open_engine(device, request.options, compiler);
        opening.wait_and_examine();
        if (is_to_be_passed_over(opening, device, choice)) continue;
        return finish_opening(opening, request.options);
      } catch (const Error& error) {
        pass_over(device, error, choice, *log);
      }
    }
  }

  static Task<Accelerator> open_async(const Context& context, DeviceRequest asked) {
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the context may be gone later
    const State self = context.state();
    if constexpr (!in_page) co_return self.open(asked);
    const DeviceRequest request = self.completed(std::move(asked));
    co_await find_all(self.finder);
    for (DeviceChoice choice(*self.finder, request);;) {
      const Device& device = choice.next();
      try {
        const auto compiler = self.compiler_for(device.backend());
        if (const auto opened = self.start_opening(device)) co_await Reached{{}, *opened};
        Opening opening = self.open_engine(device, request.options, compiler);
        while (const Marker* step = opening.pending()) co_await Reached{{}, *step};
        if (const Marker* end = opening.examination.start(*opening.engine))
          co_await Reached{{}, *end};
        if (self.is_to_be_passed_over(opening, device, choice)) continue;
        co_return self.finish_opening(opening, request.options);
      } catch (const Error& error) {
        pass_over(device, error, choice, *self.log);
      }
    }
  }
};

Context::Context(const ContextOptions& options, const char* kernel_table) {
  auto log = std::make_shared<Log>(
      log_topics(options), options.log,
      options.log_pass ? options.log_pass : os::environment_variable("KILN_LOG_PASS"));
  const DriverSettings settings{
      [path = options.cpu_module, kernel_table] { return cpu_module_paths(path, kernel_table); },
      [path = options.wgpu_library, kernel_table] {
        return wgpu_library_paths(path, kernel_table);
      },
      nullptr, wasm_workers(options),
      [log](const std::string& text) { log->write(LogTopic::devices, text); }};
  const std::shared_ptr<const DiskCache> folder = in_page ? nullptr : open_kernel_folder(options);
  state_ = std::make_shared<State>(
      State{options.backend, log, std::make_shared<DeviceFinder>(settings, log, folder), folder,
            in_page && (options.disk_cache ? *options.disk_cache : caching_from_environment())});
}

Task<Context> Context::create_async(ContextOptions options, const char* kernel_table) {
  Context context(options, kernel_table);
  // So that `devices` need not block.
  if constexpr (in_page) co_await find_all(context.state_->finder);
  co_return context;
}

Context::Context(Context&& other) noexcept = default;
Context& Context::operator=(Context&& other) noexcept = default;
Context::~Context() = default;

Context::State& Context::state() const {
  if (!state_) throw InvalidArgument("this context was moved from");
  return *state_;
}

const std::vector<Device>& Context::devices() const { return state().finder->all_devices(); }

std::vector<Device> Context::devices(const Requirements& requirements) const {
  std::vector<Device> fit = devices();
  std::erase_if(fit, [&](const Device& device) { return !requirements.met_by(device); });
  return fit;
}

Accelerator Context::create_accelerator(const AcceleratorOptions& options) const {
  return state().open({options});
}

Accelerator Context::create_accelerator(const Requirements& requirements,
                                        const AcceleratorOptions& options) const {
  return state().open({options, requirements});
}

Accelerator Context::open(Backend backend, const AcceleratorOptions& options) const {
  return state().open({.options = options, .backend = backend});
}

Accelerator Context::create_accelerator(const Device& device,
                                        const AcceleratorOptions& options) const {
  return state().open({.options = options, .backend = device.backend(), .index = device.index()});
}

Task<Accelerator> Context::create_accelerator_async(const AcceleratorOptions& options) const {
  return State::open_async(*this, {options});
}

Task<Accelerator> Context::create_accelerator_async(const Requirements& requirements,
                                                    const AcceleratorOptions& options) const {
  return State::open_async(*this, {options, requirements});
}

Task<Accelerator> Context::open_async(Backend backend, const AcceleratorOptions& options) const {
  return State::open_async(*this, {.options = options, .backend = backend});
}

Task<Accelerator> Context::create_accelerator_async(const Device& device,
                                                    const AcceleratorOptions& options) const {
  return State::open_async(
      *this, {.options = options, .backend = device.backend(), .index = device.index()});
}

Accelerator Context::adopt(Backend backend, void* device, const AcceleratorOptions& options) const {
  DriverSettings settings = state().finder->settings();
  settings.adopted_device = device;
  claim_driver(backend);
  const std::shared_ptr<Driver> driver = make_driver(backend, settings);
  Opening opening(driver, driver->devices().front(), options, state().kernel_folder,
                  state().compiler_for(backend));
  if constexpr (in_page) PageCompiler::require_webgpu_at_start();
  if (can_block()) opening.wait_and_examine();
  return state().finish_opening(opening, options);
}

Accelerator Context::open_in_turn(std::size_t turn, const AcceleratorOptions& options) const {
  return state().open({.options = options, .tie_breaker = turn});
}

const Device& kiln::Queue::device() const { return stream().device().description; }

}  // namespace kiln
