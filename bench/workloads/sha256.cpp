// The SHA-256 digests of many short messages, one on each thread.

#include "sha256.hpp"

#include <cstring>

#include "../workload.hpp"

namespace bench {
namespace {

/// From another implementation, since the check shares this one.
constexpr Digest digest_of_zeros{0xf5a5fd42, 0xd16a2030, 0x2798ef6e, 0xd309979b,
                                 0x43003d23, 0x20d9f0e8, 0xea9831a9, 0x2759fb4b};

void sha256(kiln::Index1D i, kiln::View<const Message> messages, kiln::View<Digest> digests) {
  digests[i] = digest_of(messages[i]);
}

void run(kiln::Accelerator& gpu) {
  constexpr int n = 1 << 22;
  std::vector<Message> messages(n);
  std::memcpy(messages.data(), random_bytes(n * sizeof(Message)).data(), n * sizeof(Message));
  messages[0] = {};
  const std::vector<Digest> unwritten(n);
  const auto is_right = [&](const std::vector<Digest>& found) {
    return found[0] == digest_of_zeros &&
           holds_for_each(n, [&](std::size_t i) { return found[i] == digest_of(messages[i]); });
  };
  auto our_messages = gpu.upload(messages);
  auto our_digests = gpu.upload(unwritten);
  const peer::Array peer_messages(messages);
  const peer::Array peer_digests(unwritten);
  compare(gpu, "SHA-256, " + power_of_two(n) + " messages of 64 bytes",
          {[&] { gpu.launch<sha256>(n, our_messages, our_digests); },
           [&] { return is_right(our_digests.download()); }},
          {[&] { peer::sha256(n, peer_messages.data(), peer_digests.data()); },
           [&] { return is_right(peer_digests.download()); }});
}

const Workload workload("sha256", run);

}  // namespace
}  // namespace bench
