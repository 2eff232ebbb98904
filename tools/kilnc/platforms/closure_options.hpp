#pragma once

#include <filesystem>

#include "kilnc/command_line.hpp"

namespace kiln::kilnc {

/// What a link with `--closure` needs for the JavaScript libraries in a folder; nothing for any
/// other link. The options name a file that lasts until kilnc ends.
Words closure_options(const CommandLine& command, const std::filesystem::path& libraries);

}  // namespace kiln::kilnc
