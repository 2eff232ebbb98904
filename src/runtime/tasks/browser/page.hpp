// Waiting in a web page, whose one thread belongs to the browser.
//
// JavaScript that changes any state that C++ polls must call `kilnWake()`, from page.js.
#pragma once

#include <functional>
#include <optional>

namespace kiln::runtime {

/// For the message of CannotBlock.
struct BlockingCall {
  const char* name;
  const char* async_form;
};

namespace browser {

/// True with JSPI, in `main` and in a task that has waited once. Never true in a call from
/// JavaScript: two suspended calls would share one stack in the module's memory.
bool can_block();

[[noreturn]] void refuse_to_block(const BlockingCall& call);

/// Leaves the thread to the page until `is_done`, which is asked now and after each `kilnWake()`.
/// No task runs meanwhile, but JavaScript may call into the program. Throws CannotBlock if it has
/// to wait and cannot.
void block_until(const std::function<bool()>& is_done);

/// `kilnWake()`, for C++.
void wake();

/// Returns to the browser, and goes on after the next wake. Needs `can_block`.
void suspend();

/// Lets the browser run, if the caller can block. It waits for nothing.
void yield();

/// A page hears from its device only between turns of its event loop, so a loop that polls would
/// never end. This yields, or throws CannotBlock if that cannot be done and the polling has gone on
/// for seconds.
void note_fruitless_poll();

/// Whether the caller is `main`, rather than a callback or a task that has waited.
bool is_in_main();

/// Leaves `main` for good, with its variables alive. The program ends with the status that
/// `finished` gives, which is asked after tasks have run. Needs `is_in_main`, and no JSPI.
[[noreturn]] void leave_main_until(std::function<std::optional<int>()> finished);

}  // namespace browser
}  // namespace kiln::runtime
