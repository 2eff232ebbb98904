#include "backends/opencl/program.hpp"

#include <cstring>
#include <utility>
#include <vector>

#include "backends/common/grid.hpp"
#include "kiln/error.hpp"
#include "support/format.hpp"
#include "targets/opencl/printer.hpp"

namespace kiln::opencl {

namespace {

std::string options_for(const Plan& plan, const DeviceInfo& device) {
  const std::string& usual =
      plan.needs_newer_language ? device.newer_build_options : device.build_options;
  return plan.registers == 0 ? usual : format("{} -cl-nv-maxrregcount={}", usual, plan.registers);
}

}  // namespace

BuiltKernel::BuiltKernel(const DeviceContext& context, const Code& code, const std::string& binary)
    : context_(context),
      name_(code.name),
      tiling_(code.tiling),
      plan_(code.plan),
      program_(create_program(code.source, binary)),
      kernel_(build(options_for(plan_, context.device))) {
  if (const std::string bytes = std::exchange(plan_.constants, {}); !bytes.empty()) {
    constants_ = context.create_read_only_copy(bytes.data(), bytes.size());
    set_buffer(1 + plan_.buffer_positions.size(), constants_.get());
  }
}

Owned<cl_program> BuiltKernel::create_program(const std::string& source,
                                              const std::string& binary) const {
  const Api& api = context_.api;
  const std::string action = format("build kernel '{}'", name_);
  if (binary.empty()) {
    const char* text = source.c_str();
    return create(api.clReleaseProgram, action, api.clCreateProgramWithSource, context_.handle(),
                  1U, &text, nullptr);
  }
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  const std::size_t size = binary.size();
  return create(api.clReleaseProgram, action, api.clCreateProgramWithBinary, context_.handle(), 1U,
                &context_.device.id, &size, &bytes, nullptr);
}

std::string BuiltKernel::binary() const {
  const auto ask = [&](cl_program_info what, auto* answer) {
    return context_.api.clGetProgramInfo(program_.get(), what, sizeof *answer,
                                         static_cast<void*>(answer), nullptr) == CL_SUCCESS;
  };
  std::size_t size = 0;
  if (!ask(CL_PROGRAM_BINARY_SIZES, &size)) return {};
  std::string bytes(size, '\0');
  char* start = bytes.data();
  return ask(CL_PROGRAM_BINARIES, &start) ? bytes : "";
}

Owned<cl_kernel> BuiltKernel::build(const std::string& options) const {
  const Api& api = context_.api;
  const DeviceInfo& device = context_.device;
  const std::string action = format("build kernel '{}'", name_);
  const cl_int status =
      api.clBuildProgram(program_.get(), 1, &device.id, options.c_str(), nullptr, nullptr);
  context_.check_not_lost(status);
  if (status == CL_BUILD_PROGRAM_FAILURE) {
    throw DeviceError(
        format("OpenCL could not {} (KILN_LOG=code shows its source):\n{}", action,
               query<std::string>(api.clGetProgramBuildInfo, program_.get(), device.id,
                                  cl_program_build_info{CL_PROGRAM_BUILD_LOG})));
  }
  check(status, action);
  return create(api.clReleaseKernel, action, api.clCreateKernel, program_.get(),
                entry_symbol(name_).c_str());
}

void BuiltKernel::set_argument(std::size_t index, std::size_t size, const void* value) const {
  check(context_.api.clSetKernelArg(kernel_.get(), static_cast<cl_uint>(index), size, value),
        "pass an argument to a kernel");
}

void BuiltKernel::set_buffer(std::size_t index, cl_mem buffer) const {
  set_argument(index, sizeof(cl_mem), static_cast<const void*>(&buffer));
}

void BuiltKernel::enqueue(cl_command_queue queue, CommandWatch& commands,
                          const runtime::Launch& launch) const {
  const std::lock_guard lock(mutex_);
  const std::span arguments(padded_arguments_);
  std::ranges::copy(launch.arguments, arguments.begin());
  for (std::size_t index = 0; index < plan_.buffer_positions.size(); ++index) {
    std::uint64_t pointer = 0;
    std::memcpy(&pointer, &arguments[plan_.buffer_positions[index]], sizeof pointer);
    set_buffer(1 + index, context_.tags.find(pointer));
  }
  backends::for_each_grid(launch, tiling_, [&](const backends::Grid& grid) {
    backends::write_to_header(grid, launch, arguments);
    enqueue_grid(queue, commands, arguments, grid.groups);
  });
}

void BuiltKernel::enqueue_grid(cl_command_queue queue, CommandWatch& commands,
                               std::span<const std::byte> arguments,
                               const std::array<unsigned, 3>& groups) const {
  Owned<cl_mem> staged(nullptr, nullptr);
  if (plan_.passes_arguments_by_value) {
    set_argument(0, arguments.size(), arguments.data());
  } else {
    staged = context_.create_read_only_copy(arguments.data(), arguments.size());
    set_buffer(0, staged.get());
  }
  const std::array<std::size_t, 3> local{tiling_.group[0], tiling_.group[1], tiling_.group[2]};
  const std::array global{local[0] * groups[0], local[1] * groups[1], local[2] * groups[2]};
  const cl_int status = commands.watch([&](cl_event* event) {
    return context_.api.clEnqueueNDRangeKernel(queue, kernel_.get(), 3, nullptr, global.data(),
                                               local.data(), 0, nullptr, event);
  });
  // The device's own limit was checked. This one cannot be, since drivers also run larger groups
  // than CL_KERNEL_WORK_GROUP_SIZE says.
  if (status == CL_INVALID_WORK_GROUP_SIZE) {
    throw UnsupportedFeature(
        format("this OpenCL device has too few registers to run kernel '{}' in groups of {} "
               "threads. Launch it in smaller groups, or split it.",
               name_, local[0] * local[1] * local[2]));
  }
  if (status != CL_SUCCESS) context_.check(status, format("launch kernel '{}'", name_));
}

}  // namespace kiln::opencl
