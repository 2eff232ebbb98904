// Times the link of app.cpp, with kilnc and without. It edits that file, and runs in a scratch
// folder. KILN_BUILD names kiln's build.

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "../harness/program.hpp"
#include "../harness/table.hpp"
#include "../harness/timing.hpp"

namespace bench {
namespace {

void shell(const std::string& command) {
  if (std::system(command.c_str()) != 0) throw std::runtime_error("this failed: " + command);
}

void kilnc(const std::string& arguments) {
  shell(R"(KILN_CACHE_DIR="$PWD/cache" "$KILN_BUILD/bin/kilnc" clang++-22 )" + arguments);
}

void compile() { kilnc("-O2 -c app.cpp"); }
void link_with_kilnc() { kilnc("app.o"); }
void link_with_clang() { shell(R"(clang++-22 app.o "$KILN_BUILD/lib/libkiln.a")"); }
void empty_cache() { std::filesystem::remove_all("cache"); }

bool run() {
  int edits = 0;
  const auto edit_host_code = [&] {
    std::ofstream("app.cpp", std::ios::app) << "int added_" << ++edits << "() { return 0; }\n";
    compile();
  };
  compile();
  // In this order, each link leaves the cache as the next one needs it.
  const std::vector<Time> times = measure({{.call = link_with_clang},
                                           {.call = link_with_kilnc, .prepare = empty_cache},
                                           {.call = link_with_kilnc, .prepare = edit_host_code},
                                           {.call = link_with_kilnc}},
                                          {.warm_ups = 0, .samples = 9});
  Table table({"Link", "ms"});
  table.add("Clang alone", {times[0].total});
  table.add("kilnc, empty cache", {times[1].total});
  table.add("kilnc, the file changed but not its kernels", {times[2].total});
  table.add("kilnc, nothing changed", {times[3].total});
  return table.finish();
}

}  // namespace
}  // namespace bench

int main() { return bench::exit_status(bench::run); }
