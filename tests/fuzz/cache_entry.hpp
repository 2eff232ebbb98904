// A kernel in the disk cache, past the digest that would stop any damage before it is parsed. It
// has WebGL's plan, which holds WebGPU's too.
#pragma once

#include "runtime/kernels/native/stored_kernel.hpp"
#include "support/archive.hpp"
#include "targets/webgl/pipeline.hpp"

namespace kiln::testing {

struct CacheEntry {
  static runtime::StoredKernel read(std::string_view bytes) {
    runtime::StoredKernel kernel;
    Archive archive(bytes);
    kernel.pass_through(archive, runtime::archive_as<webgl::Code>);
    return kernel;
  }

  static std::string write(runtime::StoredKernel kernel) {
    Archive archive;
    kernel.pass_through(archive, runtime::archive_as<webgl::Code>);
    return archive.take();
  }
};

}  // namespace kiln::testing
