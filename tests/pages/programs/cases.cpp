// Programs that differ in how they wait and how they end. The argument picks one.
#include <emscripten/emscripten.h>
#include <emscripten/eventloop.h>

#include <coroutine>
#include <cstdio>
#include <cstdlib>
#include <kiln/kiln.hpp>
#include <map>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using kiln::Accelerator;
using kiln::Index1D;
using kiln::Task;
using kiln::View;

void increment(Index1D i, View<int> values) { ++values[i]; }

void reverse_in_group(View<int> values) {
  auto tile = kiln::shared_array<int, 64>();
  const int own = kiln::group::index().x;
  tile[own] = own;
  kiln::group::barrier();
  kiln::atomic::add(values[own % 2], tile[63 - own]);
}

/// An awaitable of the user's, which a callback from the page resumes.
struct Timer : std::suspend_always {
  static void await_suspend(std::coroutine_handle<> task) {
    emscripten_set_timeout([](void* address) { std::coroutine_handle<>::from_address(address)(); },
                           1, task.address());
  }
};

struct Farewell {
  const char* text;
  ~Farewell() { std::puts(text); }
};

Task<Accelerator> open() {
  const kiln::Context context = co_await kiln::Context::create_async();
  co_return co_await context.create_accelerator_async();
}

void print_sum(const std::vector<int>& values) {
  std::printf("sum %d\n", std::accumulate(values.begin(), values.end(), 0));
}

void attempt(auto call) {
  try {
    call();
    std::puts("went through");
  } catch (const kiln::CannotBlock& error) {
    std::printf("refused: %s\n", error.what());
  }
}

/// On WebGL, its launch has to hear from the device halfway.
void add_indices(Index1D /*i*/, int count, View<int> values) {
  for (int at = 0; at < count; ++at) values[at] += at;
}

int blocking() {
  Accelerator gpu = kiln::Context().create_accelerator();
  std::printf("on %s\n", std::string(name(gpu.backend())).c_str());
  auto values = gpu.allocate<int>(100);
  gpu.launch<increment>(100, values);
  print_sum(values.download());
  return 7;
}

Task<int> every_async_form() {
  const kiln::Context context = co_await kiln::Context::create_async();
  Accelerator gpu = co_await context.create_accelerator_async();
  if (context.devices().empty()) co_return 1;
  kiln::Stream stream = gpu.create_stream();
  const kiln::Event start = stream.record_event();
  auto values = stream.upload(std::vector(100, 1));
  auto pinned = gpu.allocate_pinned<int>(100);
  co_await stream.copy_async(values, pinned);
  co_await values.upload_async(pinned);
  stream.launch<increment>(100, values);
  if (gpu.supports(kiln::Feature::barriers)) {
    stream.launch(
        kiln::Groups{.count = 1, .size = 64}, [](View<int> out) { reverse_in_group(out); }, values);
  } else {
    stream.launch<add_indices>(1, 64, values);
  }
  const kiln::Event end = stream.record_event();
  gpu.wait_for(end);
  co_await end.wait_async();
  if (end.seconds_since(start) < 0) co_return 2;
  co_await gpu.synchronize_async();
  print_sum(co_await gpu.download_async(values));
  co_return 7;
}

Task<> every_blocking_form() {
  const kiln::Context context;
  attempt([&] { static_cast<void>(context.create_accelerator()); });
  Accelerator gpu = co_await context.create_accelerator_async();
  auto values = gpu.allocate<int>(100);
  gpu.launch<increment>(100, values);
  attempt([&] { gpu.synchronize(); });
  std::vector<int> untouched(100, 5);
  attempt([&] { values.download(untouched); });
  attempt([&] { kiln::run(gpu.synchronize_async()); });
  print_sum(co_await values.download_async());
  print_sum(untouched);
}

Task<> print_and_leave() {
  Accelerator gpu = co_await open();
  gpu.launch(1, [](Index1D) { std::printf("from the kernel\n"); });
}

Task<int> read_after_a_wait(const std::vector<int>& values) {
  co_await Timer();
  std::puts("task");
  co_return values.at(1);
}

int with_variables_of_main() {
  static const Farewell global{"global"};
  const std::vector values{3, 4, 5};
  return kiln::run(read_after_a_wait(values));
}

Task<int> throw_after_a_wait() {
  co_await Timer();
  throw std::runtime_error("too late");
}

Task<int> exit_after_a_wait() {
  const Accelerator gpu = co_await open();
  std::exit(9);
}

Task<> block_in_task() {
  Accelerator gpu = co_await open();
  print_sum(gpu.upload({1, 2, 3}).download());
}

/// A callback uses the stream that `main` is waiting for.
int with_callback_during_wait() {
  struct Shared {
    Accelerator gpu = kiln::Context().create_accelerator();
    kiln::Buffer<int> values = gpu.allocate<int>(100);
    Task<std::vector<int>> download;
    bool was_called = false;
  } shared;
  const auto callback = [](void* address) {
    Shared& outer = *static_cast<Shared*>(address);
    attempt([&] { outer.gpu.synchronize(); });
    outer.gpu.launch<increment>(100, outer.values);
    outer.download = outer.values.download_async();
    outer.was_called = true;
  };
  emscripten_set_timeout(callback, 1, &shared);
  while (!shared.was_called) shared.gpu.synchronize();
  print_sum(kiln::run(std::move(shared.download)));
  return 0;
}

/// It ends only if a timer fires while tasks keep each other busy.
Task<> share_the_thread() {
  bool has_fired = false;
  emscripten_set_timeout([](void* flag) { *static_cast<bool*>(flag) = true; }, 20, &has_fired);
  Accelerator gpu = co_await open();
  while (!has_fired) co_await gpu.synchronize_async();
}

Task<> wait_in_wrong_ways() {
  Accelerator gpu = co_await open();
  auto values = gpu.upload(std::vector<int>(100, 1));
  std::vector<int> range(100);
  values.download_async(range);
  const kiln::Event event = gpu.record_event();
  attempt([&] {
    while (!event.is_complete()) continue;
  });
  try {
    co_await gpu.synchronize_async();
  } catch (const kiln::CannotBlock& error) {
    std::puts(error.what());
  }
  print_sum(range);
}

/// Its workers are never ended.
Task<> leak_an_accelerator() {
  static Accelerator* gpu = nullptr;
  gpu = new Accelerator(co_await open());
  auto values = gpu->allocate<int>(100);
  gpu->launch<increment>(100, values);
  print_sum(co_await values.download_async());
}

int drop(Task<> /*task*/) { return 3; }

const std::map<std::string, int (*)()> cases{
    {"blocking", blocking},
    {"every_async_form", [] { return kiln::run(every_async_form()); }},
    {"every_blocking_form", [] { return kiln::run(every_blocking_form()), 0; }},
    {"print_and_leave", [] { return kiln::run(print_and_leave()), 0; }},
    {"variables_of_main", with_variables_of_main},
    {"throw_after_a_wait", [] { return kiln::run(throw_after_a_wait()); }},
    {"exit_after_a_wait", [] { return kiln::run(exit_after_a_wait()); }},
    {"abort", []() -> int { std::abort(); }},
    {"result_is_no_status", [] { return static_cast<int>(kiln::run(open()).backend()); }},
    {"dropped_task_blocks", [] { return drop(block_in_task()); }},
    {"dropped_task_awaits", [] { return drop(print_and_leave()); }},
    {"callback_during_wait", with_callback_during_wait},
    {"wrong_ways_to_wait", [] { return kiln::run(wait_in_wrong_ways()), 0; }},
    {"leak_an_accelerator", [] { return kiln::run(leak_an_accelerator()), 0; }},
    {"share_the_thread", [] { return kiln::run(share_the_thread()), 0; }},
};

}  // namespace

int main(int count, char** arguments) { return count == 2 ? cases.at(arguments[1])() : 2; }
