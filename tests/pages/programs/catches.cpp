// Indirect calls that throw, as the last thing in a `try` and as the last thing before one.
#include <cstdio>
#include <initializer_list>

namespace {

void fail() { throw 7; }
void succeed() {}
void (*volatile failing)() = fail;
void (*volatile succeeding)() = succeed;

struct Farewell {
  ~Farewell() { std::puts("destroyed"); }
};

[[gnu::noinline]] void catch_at_the_end() {
  try {
    failing();
  } catch (int number) {
    std::printf("caught %d\n", number);
  }
}

[[gnu::noinline]] void destroy_at_the_end() {
  const Farewell farewell;
  failing();
}

[[gnu::noinline]] void throw_before_a_try() {
  failing();
  try {
    succeeding();
  } catch (...) {
    std::puts("caught too early");
  }
}

}  // namespace

int main() {
  for (void (*const call)() : {catch_at_the_end, destroy_at_the_end, throw_before_a_try}) {
    try {
      call();
      std::puts("returned");
    } catch (int) {
      std::puts("passed on");
    }
  }
}
