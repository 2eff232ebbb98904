#include "kilnc/platforms/emscripten_options.hpp"

#include <llvm/ADT/StringRef.h>

#include <array>
#include <map>
#include <stdexcept>

#include "support/format.hpp"

namespace kiln::kilnc {
namespace {

using llvm::StringRef;

constexpr std::string_view no_asyncify =
    "Asyncify does not work with Wasm exceptions, which kiln uses. Blocking calls work without it "
    "where the browser has JSPI, and their coroutine forms work everywhere";
constexpr std::string_view no_jspi =
    "kiln uses JSPI by itself where the browser has it, and a program that is linked for JSPI does "
    "not load elsewhere";
constexpr std::string_view no_memory64 = "kiln's library for the browser is built for wasm32";
constexpr std::string_view no_js_exceptions =
    "it asks for exceptions through JavaScript, and kiln uses Wasm exceptions. try and catch work "
    "without it";
constexpr std::string_view no_threads =
    "kiln's library for the browser is built for one thread, so that a page works with and without "
    "cross-origin isolation. Kernels run in parallel all the same";
constexpr std::string_view no_modules = "kiln's library for the browser must be linked statically";
constexpr std::string_view no_other_output =
    "kiln needs a Wasm module with its JavaScript beside it";

/// A setting, and the state that it may not have.
struct Conflict {
  std::string_view setting;
  bool when;
  std::string_view reason;
};

constexpr std::array<Conflict, 15> conflicts{{
    {"ASYNCIFY", true, no_asyncify},
    {"JSPI", true, no_jspi},
    {"MEMORY64", true, no_memory64},
    {"DISABLE_EXCEPTION_CATCHING", false, no_js_exceptions},
    {"DISABLE_EXCEPTION_THROWING", false, no_js_exceptions},
    {"EXCEPTION_CATCHING_ALLOWED", true, no_js_exceptions},
    {"USE_PTHREADS", true, no_threads},
    {"PROXY_TO_PTHREAD", true, no_threads},
    {"SHARED_MEMORY", true, no_threads},
    {"WASM_WORKERS", true, no_threads},
    {"MAIN_MODULE", true, no_modules},
    {"SIDE_MODULE", true, no_modules},
    {"RELOCATABLE", true, no_modules},
    {"STANDALONE_WASM", true, no_other_output},
    {"WASM", false, no_other_output},
}};

struct Setting {
  bool is_on;
  std::string spelling;
};

/// Emscripten's settings by name. The last mention of each counts.
std::map<std::string_view, Setting> settings_in(const CommandLine& command) {
  std::map<std::string_view, Setting> settings;
  for (const Argument& argument : command.arguments) {
    const StringRef word = argument.words.back();
    const std::string spelling = join(argument.words, " ");
    auto [name, value] = word.split('=');
    if (word == "-pthread") {
      settings["USE_PTHREADS"] = {true, spelling};
    } else if (argument.name().find("-target") <= 1 && word.contains("wasm64")) {
      settings["MEMORY64"] = {true, spelling};
    } else if (argument.words.size() == 1 && name.consume_front("-s")) {
      const bool is_negated = name.consume_front("NO_");
      settings[name] = {(value != "0") != is_negated, spelling};
    }
  }
  return settings;
}

}  // namespace

bool turns_on(const CommandLine& command, std::string_view setting) {
  const std::map<std::string_view, Setting> settings = settings_in(command);
  const auto found = settings.find(setting);
  return found != settings.end() && found->second.is_on;
}

void check_emscripten_options(const CommandLine& command) {
  const std::map<std::string_view, Setting> settings = settings_in(command);
  for (const auto& [setting, when, reason] : conflicts) {
    const auto found = settings.find(setting);
    if (found == settings.end() || found->second.is_on != when) continue;
    throw std::runtime_error(
        format("{} cannot be used with kiln: {}. Leave it out.", found->second.spelling, reason));
  }
}

}  // namespace kiln::kilnc
