// Each kernel here breaks one rule, on the line that says which.
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <kiln/kiln.hpp>
#include <span>
#include <vector>

using Out = kiln::View<int>;

int noise(int n) { return n + std::rand(); }  // error: calls 'rand'
int noisy_sum(int n) { return noise(n) + noise(n + 1); }

int meet(int n) {
  kiln::group::barrier();  // error: inside recursion
  return n < 2 ? n : meet(n - 1) * meet(n - 2);
}

int calls = 0;
int count_calls(int n) { return n + ++calls; }  // error: global variable 'calls'

int setting = 3;
int read_setting(int n) { return n * setting; }  // error: global variable 'setting'

static int tuned[4] = {1, 2, 3, 4};
void tune(int* values) { values[1] = 7; }
int read_tuned(int n) { return tuned[n % 4]; }  // error: 'tuned', which is not const

const int process = getpid();
int read_process(int n) { return n + process; }  // error: it calls 'getpid'

int remember(int n) {
  static const int first = n;
  return first;  // error: depends on a local variable
}

int ask_system(int n) { return n + getppid(); }  // error: calls 'getppid'

int forgive(int n) {
  try {
    return std::array{1, 2, 3}.at(n);  // error: cannot catch
  } catch (const std::exception&) {
    return 0;
  }
}

static int limits[2] = {1, 2};
[[gnu::pure]] std::span<int> both(int* first) { return {first, 2}; }
int read_limit(int n) { return limits[n % 2]; }  // error: global variable 'limits'

static int printed = 0;
int read_printed(int n) { return n + printed; }  // error: global variable 'printed'

int precise(int n) { return static_cast<int>(n / 3.0L); }  // error: long double

int assembly(int n) {
  asm("nop" : "+r"(n));  // error: inline assembly
  return n;
}

int print_wrongly(int n) {
#pragma clang diagnostic ignored "-Wformat"
  std::printf("%f\n", n);  // error: does not suit its argument
  return n;
}

int use_group(int n) { return n + kiln::warp::lane(); }  // error: launched over an extent

struct Node {
  const int* value;
  Out nested;
};

struct Holder {
  int factor = 2;
  Out out;
  void launch(kiln::Accelerator& gpu) {
    gpu.launch(1, [this, view = out](int i) { view[i] = factor; });  // error: host's memory
  }
};

template <auto... functions>
void launch_each(kiln::Accelerator& gpu, Out out) {
  (gpu.launch(1, [out](int i) { out[i] = functions(i); }), ...);
}

int main(int count, char**) {
  kiln::Context context;
  kiln::Accelerator gpu = context.create_accelerator();
  auto buffer = gpu.allocate<int>(1);
  auto nodes = gpu.allocate<Node>(1);
  const Out out = buffer;
  tune(tuned);
  std::printf("start%n", &printed);
  both(limits)[0] = count;
  launch_each<noisy_sum, count_calls, read_setting, read_tuned, read_process, remember, ask_system,
              forgive, read_limit, read_printed, precise, assembly, print_wrongly, use_group>(gpu,
                                                                                              out);
  gpu.launch(kiln::Groups{1, 1}, [out] { out[0] = meet(out[0]); });
  Holder{}.launch(gpu);

  std::vector<int> table(1);
  gpu.launch(1, [&table, out](int i) { out[i] = table[i]; });        // error: host's memory
  gpu.launch(1, [](int i, int* raw) { raw[i] = 1; }, table.data());  // error: host's memory
  gpu.launch(1, [out, in = nodes.view()](int i) {
    out[i] = *in[i].value;  // error: found in a buffer
  });
  gpu.launch(1, [in = nodes.view()](int i) {
    in[i].nested[0] = 1;  // error: view that is stored in a buffer
  });
}
