// Runs what the wasm back end writes with no browser: wabt checks it, and Node.js runs it.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "runtime/backend.hpp"

namespace kiln::testing {

bool has_wasm_tools();

/// What wat2wasm makes of the text. Throws with its complaint. It validates too, unless told not
/// to.
std::string reference_binary(const std::string& text, bool validate = true);

/// Calls the module's `run` on a memory that holds these bytes. Fails the test unless kiln's binary
/// form of the text is wat2wasm's.
void run_in_node(const std::string& text, std::string& memory,
                 const std::vector<std::uint64_t>& parameters);

/// An engine that does so for each launch. With KILN_TEST_VECTORS=1 it vectorises whatever it can.
/// Throws BackendUnavailable without the tools.
std::unique_ptr<runtime::Engine> make_node_engine();

}  // namespace kiln::testing
