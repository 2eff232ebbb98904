#include "backends/webgl/program.hpp"

#include <cstring>

#include "backends/webgl/transfers.hpp"
#include "image/tagged_pointer.hpp"
#include "kiln/error.hpp"
#include "support/format.hpp"

namespace kiln::webgl {
namespace {

constexpr std::int64_t most_threads = INT32_MAX;

std::uint64_t pointer_at(std::span<const std::byte> arguments, std::size_t position) {
  std::uint64_t pointer = 0;
  std::memcpy(&pointer, &arguments[position], sizeof pointer);
  return pointer;
}

runtime::Extent threads_of(const runtime::Launch& launch, const std::string& kernel_name) {
  runtime::Extent threads = launch.extent;
  double count = 1;
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (launch.over_groups) threads[axis] *= launch.group[axis];
    count *= static_cast<double>(threads[axis]);
  }
  if (count <= most_threads) return threads;
  throw UnsupportedFeature(
      format("kernel '{}' is launched with {} threads, and WebGL runs at most {} at a time. Split "
             "the launch.",
             kernel_name, count, most_threads));
}

}  // namespace

Kernel::Kernel(Session& its_session, Plan its_plan, const std::string& source)
    : session(its_session), plan(std::move(its_plan)) {
  Canvas& canvas = session.canvas();
  for (std::size_t buffer = 0; buffer < plan.is_loaded.size(); ++buffer) {
    if (!plan.is_loaded[buffer] || first_buffer_unit + buffer < session.limits().texture_units) {
      continue;
    }
    throw UnsupportedFeature(
        format("kernel '{}' has more buffers than this device's {} texture units can reach, and "
               "they are too large to share one. Split the kernel.",
               plan.launch.kernel_name, session.limits().texture_units));
  }
  (plan.own_stores ? gathering_ : scattering_) =
      std::make_unique<Shader>(canvas.gl, plan.launch.kernel_name, source);
  if (plan.launch.constants.empty()) return;
  std::vector<std::uint32_t> words(plan.launch.constants.size() / 4);
  std::memcpy(words.data(), plan.launch.constants.data(), plan.launch.constants.size());
  constants_ = std::make_unique<Texture>(canvas.gl, canvas.shape_for(words.size()));
  upload(canvas, *constants_, 0, words);
}

Kernel::~Kernel() {
  const Session::Use use(session);
  gathering_.reset();
  scattering_.reset();
  constants_.reset();
}

Shader& Kernel::scattering() {
  if (!scattering_) {
    scattering_ =
        std::make_unique<Shader>(session.gl(), plan.launch.kernel_name, plan.scatter_source);
  }
  return *scattering_;
}

Work::Work(const runtime::Launch& launch)
    : kernel(static_cast<const LoadedKernel&>(launch.program).kernel),
      threads(threads_of(launch, kernel->plan.launch.kernel_name)),
      arguments(kernel->plan.launch.argument_bytes / 4),
      fault_record_offset(pointer_at(launch.arguments,
                                     launch.header_offset + offsetof(LaunchHeader, fault_record)) &
                          tagged_pointer::offset_mask) {
  std::vector<std::uint64_t> sizes;
  for (const shader::LaunchPlan::Buffer& buffer : kernel->plan.launch.buffers) {
    runtime::Block* block = nullptr;
    for (const std::uint32_t position : buffer.pointers) {
      if (block == nullptr)
        block = kernel->session.block_at(pointer_at(launch.arguments, position));
    }
    sizes.push_back(block != nullptr ? block->bytes : 0);
    buffers.push_back(block != nullptr
                          ? std::static_pointer_cast<TextureBlock>(block->shared_from_this())
                          : nullptr);
  }
  kernel->plan.launch.write_arguments(std::as_writable_bytes(std::span(arguments)),
                                      launch.arguments, launch.header_offset, {}, sizes);
}

void Work::use(Shader& shader) {
  Canvas& canvas = kernel->session.canvas();
  shader.use();
  if (kernel->plan.has_uniform_arguments) {
    shader.set_vectors("arguments", arguments);
  } else {
    if (!large_arguments_) {
      large_arguments_ = canvas.scratch(canvas.shape_for(arguments.size()));
      upload(canvas, *large_arguments_, 0, arguments);
    }
    large_arguments_->bind(arguments_unit);
  }
  if (const Texture* constants = kernel->constants()) constants->bind(constants_unit);
  for (std::uint32_t index = 0; index < buffers.size(); ++index) {
    if (!kernel->plan.is_loaded[index]) continue;
    (buffers[index] ? *buffers[index]->texture : canvas.blank()).bind(first_buffer_unit + index);
  }
}

}  // namespace kiln::webgl
