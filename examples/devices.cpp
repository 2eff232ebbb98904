// Chooses a device by what a kernel needs.
#include <cstdio>
#include <kiln/kiln.hpp>

void take_ticket(kiln::Index1D i, kiln::View<int> next, kiln::View<int> tickets) {
  tickets[i] = kiln::atomic::add(next[0], 1);
}

int main() {
  const kiln::Context context;
  const auto needs = kiln::Requirements::of<take_ticket>();
  for (const kiln::Device& device : context.devices()) {
    std::printf("%-4s %s\n", needs.met_by(device) ? "yes" : "no", kiln::to_string(device).c_str());
  }

  kiln::Accelerator gpu = context.create_accelerator(needs);
  auto next = gpu.allocate<int>(1);
  auto tickets = gpu.allocate<int>(100);
  gpu.launch<take_ticket>(tickets.size(), next, tickets);
  std::printf("%d tickets\n", next.download()[0]);  // Prints: 100 tickets
  return 0;
}
