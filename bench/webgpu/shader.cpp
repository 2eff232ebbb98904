// A workload's hand-written WGSL, run with WebGPU's own calls. kiln only carries its data.
#include "../shader.hpp"

#include <wgpu.h>

#include <kiln/webgpu.hpp>

namespace bench {

const ShaderPeer shader_peer{kiln::Backend::webgpu, "WGSL"};

struct ShaderRun::State {
  const Shader& shader;
  WGPUDevice device;
  WGPUQueue queue;
  std::vector<kiln::Buffer<std::byte>> buffers{};
  WGPUComputePipeline pipeline = nullptr;
  WGPUBindGroup group = nullptr;
  WGPUCommandEncoder encoder = nullptr;
  WGPUComputePassEncoder pass = nullptr;

  void compile() {
    const WGPUShaderSourceWGSL text{{nullptr, WGPUSType_ShaderSourceWGSL},
                                    {shader.wgsl, WGPU_STRLEN}};
    const WGPUShaderModuleDescriptor module{&text.chain, {}};
    WGPUComputePipelineDescriptor descriptor{};
    descriptor.compute.module = wgpuDeviceCreateShaderModule(device, &module);
    descriptor.compute.entryPoint = {"main", WGPU_STRLEN};
    pipeline = wgpuDeviceCreateComputePipeline(device, &descriptor);
    wgpuShaderModuleRelease(descriptor.compute.module);
  }

  void bind() {
    std::vector<WGPUBindGroupEntry> entries(buffers.size());
    for (std::uint32_t index = 0; index < buffers.size(); ++index) {
      entries[index].binding = index;
      entries[index].buffer = kiln::webgpu::native_buffer(buffers[index]).buffer;
      entries[index].size = WGPU_WHOLE_SIZE;
    }
    WGPUBindGroupLayout layout = wgpuComputePipelineGetBindGroupLayout(pipeline, 0);
    const WGPUBindGroupDescriptor descriptor{nullptr, {}, layout, entries.size(), entries.data()};
    group = wgpuDeviceCreateBindGroup(device, &descriptor);
    wgpuBindGroupLayoutRelease(layout);
  }
};

ShaderRun::ShaderRun(kiln::Accelerator& gpu, const Shader& shader)
    : state_(new State{shader, kiln::webgpu::native_device(gpu), kiln::webgpu::native_queue(gpu)}) {
  state_->buffers.push_back(gpu.upload(bytes_of(shader.parameters)));
  for (const Bytes bytes : shader.buffers) state_->buffers.push_back(gpu.upload(bytes));
  state_->compile();
  state_->bind();
}

ShaderRun::~ShaderRun() {
  wgpuBindGroupRelease(state_->group);
  wgpuComputePipelineRelease(state_->pipeline);
}

void ShaderRun::launch() {
  State& self = *state_;
  if (self.pass == nullptr) {
    self.encoder = wgpuDeviceCreateCommandEncoder(self.device, nullptr);
    self.pass = wgpuCommandEncoderBeginComputePass(self.encoder, nullptr);
    wgpuComputePassEncoderSetPipeline(self.pass, self.pipeline);
    wgpuComputePassEncoderSetBindGroup(self.pass, 0, self.group, 0, nullptr);
  }
  const auto [x, y] = self.shader.groups;
  wgpuComputePassEncoderDispatchWorkgroups(self.pass, x, y, 1);
}

void ShaderRun::wait() {
  State& self = *state_;
  if (self.pass == nullptr) return;
  wgpuComputePassEncoderEnd(self.pass);
  wgpuComputePassEncoderRelease(std::exchange(self.pass, nullptr));
  WGPUCommandBuffer commands = wgpuCommandEncoderFinish(self.encoder, nullptr);
  wgpuCommandEncoderRelease(self.encoder);
  wgpuQueueSubmit(self.queue, 1, &commands);
  wgpuCommandBufferRelease(commands);
  wgpuDevicePoll(self.device, 1, nullptr);
}

bool ShaderRun::check() {
  wait();
  const std::vector<std::byte> output = state_->buffers.back().download();
  return state_->shader.check(output);
}

}  // namespace bench
