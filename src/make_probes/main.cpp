// Writes the table of ready-made probes that the npm package carries. usage: make_probes OUTPUT
#include <span>

#include "support/files.hpp"
#include "targets/webgpu/ready_made.hpp"

int main(int count, char** words) {
  const std::span arguments(words, count);
  if (arguments.size() != 2) return 2;
  kiln::write_file(arguments[1],
                   encode(kiln::KernelTable{"", {}, "", kiln::webgpu::ready_made_probes()}));
}
