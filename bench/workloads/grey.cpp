// RGBA to grey, with a byte for each channel.

#include "grey.hpp"

#include <cstring>

#include "../workload.hpp"

namespace bench {
namespace {

void grey(kiln::Index1D i, kiln::View<const Rgba> in, kiln::View<std::uint8_t> out) {
  out[i] = brightness(in[i]);
}

void run(kiln::Accelerator& gpu) {
  constexpr int n = 1 << 26;
  std::vector<Rgba> in(n);
  std::memcpy(in.data(), random_bytes(n * sizeof(Rgba)).data(), n * sizeof(Rgba));
  const std::vector<std::uint8_t> unwritten(n);
  const auto is_right = [&](const std::vector<std::uint8_t>& found) {
    return holds_for_each(n, [&](std::size_t i) { return found[i] == brightness(in[i]); });
  };
  auto our_in = gpu.upload(in);
  auto our_out = gpu.upload(unwritten);
  const peer::Array peer_in(in);
  const peer::Array peer_out(unwritten);
  compare(
      gpu, "RGBA to grey, " + power_of_two(n) + " pixels",
      {[&] { gpu.launch<grey>(n, our_in, our_out); }, [&] { return is_right(our_out.download()); }},
      {[&] { peer::grey(n, peer_in.data(), peer_out.data()); },
       [&] { return is_right(peer_out.download()); }});
}

const Workload workload("grey", run);

}  // namespace
}  // namespace bench
