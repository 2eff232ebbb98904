// The two ways in from page.js, `main` and a turn of the event loop. With JSPI each can be
// suspended, and page.js starts neither while the other is under way.
#include "runtime/tasks/browser/page.hpp"

#include <emscripten/emscripten.h>

#include <cstdint>
#include <cstdio>
#include <exception>
#include <utility>

#include "kiln/error.hpp"
#include "runtime/tasks/event_loop.hpp"
#include "support/format.hpp"

extern "C" {

// page.js documents these.
void kiln_page_start(void (*run_main)(int, char**), bool (*take_turn)());
bool kiln_page_has_jspi();
double kiln_page_milliseconds_busy();
void kiln_page_wake();
void kiln_page_suspend();
void kiln_page_set_exit_status(int status);
void kiln_page_expect_trap();

// Clang's names for the two forms of `main`. A module that only exports functions has neither.
[[gnu::weak]] int main_with_arguments(int, char**) asm("__main_argc_argv");
[[gnu::weak]] int main_without_arguments() asm("__main_void");
}

namespace kiln::runtime::browser {
namespace {

/// What the running code was called by. JavaScript's own calls, and constructors of globals, have
/// no entry.
enum class Entry : std::uint8_t { none, main, turn };

Entry current_entry = Entry::none;

/// Set once `main` has been left, until its task has finished.
std::function<std::optional<int>()>* rest_of_main = nullptr;

class EntryScope {
 public:
  explicit EntryScope(Entry entry) : outer_(std::exchange(current_entry, entry)) {}
  EntryScope(const EntryScope&) = delete;
  EntryScope& operator=(const EntryScope&) = delete;
  ~EntryScope() { current_entry = outer_; }

 private:
  Entry outer_;
};

/// The browser would show an exception that reached it as an object with no message.
void exit_on_exception(auto body) {
  try {
    return body();
  } catch (const std::exception& error) {
    std::fputs(format("uncaught exception: {}\n", error.what()).c_str(), stderr);
  } catch (...) {
    std::fputs("uncaught exception, which is no std::exception\n", stderr);
  }
  emscripten_force_exit(1);
}

void run_main(int count, char** arguments) {
  const EntryScope scope(Entry::main);
  exit_on_exception([&] {
    kiln_page_set_exit_status(main_without_arguments != nullptr
                                  ? main_without_arguments()
                                  : main_with_arguments(count, arguments));
  });
}

void poll_rest_of_main() {
  if (rest_of_main == nullptr) return;
  if (const auto status = (*rest_of_main)()) {
    rest_of_main = nullptr;
    kiln_page_set_exit_status(*status);
  }
}

/// Returns whether the program has more to do.
bool take_turn() {
  const EntryScope scope(Entry::turn);
  const bool has_tasks = EventLoop::current()->take_turn();
  exit_on_exception(poll_rest_of_main);
  return has_tasks || rest_of_main != nullptr;
}

// Ahead of the program's own constructors, which may start tasks.
[[gnu::constructor(200)]] void start() {
  const bool has_main = main_without_arguments != nullptr || main_with_arguments != nullptr;
  kiln_page_start(has_main ? run_main : nullptr, take_turn);
}

}  // namespace

bool can_block() { return current_entry != Entry::none && kiln_page_has_jspi(); }

void refuse_to_block(const BlockingCall& call) {
  const char* reason = kiln_page_has_jspi()
                           ? "a page can do that only in main, or in a task that has waited once"
                           : "a page cannot in a browser without JSPI";
  throw CannotBlock(format("{} would block, and {}. In a kiln::Task, use co_await {} instead",
                           call.name, reason, call.async_form));
}

void block_until(const std::function<bool()>& is_done) {
  while (!is_done()) {
    if (!can_block()) refuse_to_block({"this call", "and its _async form"});
    suspend();
  }
}

void wake() { kiln_page_wake(); }

void suspend() {
  const EntryScope meanwhile(Entry::none);
  kiln_page_suspend();
}

void yield() {
  if (!can_block()) return;
  wake();
  suspend();
}

void note_fruitless_poll() {
  constexpr double most_milliseconds = 2000;
  if (!can_block() && kiln_page_milliseconds_busy() > most_milliseconds) {
    refuse_to_block({"Polling an event in a loop", "wait_async()"});
  }
  yield();
}

bool is_in_main() { return current_entry == Entry::main; }

void leave_main_until(std::function<std::optional<int>()> finished) {
  rest_of_main = &finished;
  current_entry = Entry::none;
  // Any exception, even JavaScript's, would run the destructors of variables that the task may use.
  // A trap runs none, and leaves the stack pointer below them.
  kiln_page_expect_trap();
  __builtin_trap();
}

}  // namespace kiln::runtime::browser
