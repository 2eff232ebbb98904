// Objects that kilnc adds to a link. The user's compiler makes them, so they suit it.
#pragma once

#include <string>

#include "kilnc/command_line.hpp"
#include "kilnc/platforms/platform.hpp"
#include "kilnc/system.hpp"

namespace kiln::kilnc {

class ObjectMaker {
 public:
  ObjectMaker(const CommandLine& command, const Platform& platform,
              const ScratchDirectory& scratch);

  const Words& command() const { return command_; }

  /// The bytes of the object for a file with those contents. Its ending gives its language.
  std::string compile(const std::string& name, std::string_view contents,
                      const Words& options = {}) const;

 private:
  Words command_;
  const ScratchDirectory& scratch_;
};

}  // namespace kiln::kilnc
