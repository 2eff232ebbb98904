// Times the programs beside this one, from the start of a process to its first result.
// usage: start [SAMPLES]

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

#include "../harness/program.hpp"
#include "../harness/table.hpp"
#include "../harness/timing.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;

/// The milliseconds in all, those that opening the device took, and the rest. Opening is nearly all
/// the driver's work, and varies the most. `variables` override those of this process.
Figures time_to_result(std::string program, Names variables) {
  std::vector<char*> environment;
  for (std::string& variable : variables) environment.push_back(variable.data());
  for (char** variable = environ; *variable != nullptr; ++variable)
    environment.push_back(*variable);
  environment.push_back(nullptr);
  char* const arguments[] = {program.data(), nullptr};

  // Not popen, whose shell would add to a time of a few milliseconds.
  int ends[2];
  if (pipe(ends) != 0) throw std::runtime_error("cannot make a pipe");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);

  const Stopwatch watch;
  pid_t child = 0;
  if (posix_spawn(&child, program.c_str(), &actions, nullptr, arguments, environment.data()) != 0) {
    throw std::runtime_error("cannot start " + program);
  }
  close(ends[1]);
  std::FILE* output = fdopen(ends[0], "r");
  double result = 0;
  double opening = 0;
  const int fields = std::fscanf(output, "%lf %lf", &result, &opening);
  const double total = watch.milliseconds();

  int status = 0;
  waitpid(child, &status, 0);
  std::fclose(output);
  posix_spawn_file_actions_destroy(&actions);
  if (fields != 2 || result != 3 || status != 0) {
    throw std::runtime_error(program + " gave " + std::to_string(result) + " and status " +
                             std::to_string(status) + ", where 3 and 0 are right");
  }
  return {total, opening, total - opening};
}

/// An empty folder for kiln's cache and the driver's.
struct Cache {
  Cache() {
    if (mkdtemp(folder.data()) == nullptr) throw std::runtime_error("cannot make " + folder);
  }
  Cache(const Cache&) = delete;
  Cache& operator=(const Cache&) = delete;
  ~Cache() { fs::remove_all(folder); }

  Names variables() const {
    return {"KILN_CACHE=1", "KILN_CACHE_DIR=" + folder, "CUDA_CACHE_PATH=" + folder};
  }

  std::string folder = fs::temp_directory_path() / "kiln-start.XXXXXX";
};

bool run(int samples) {
  if (samples < 1) throw std::runtime_error("the number of samples must be 1 or more");
  const fs::path here = fs::read_symlink("/proc/self/exe").parent_path();
  const auto with_kiln = [&](const Cache& cache) {
    return time_to_result(here / "with_kiln", cache.variables());
  };
  const Cache warm;
  Names titles{"kiln, warm cache"};
  std::vector<Sampler> samplers{[&] { return with_kiln(warm); }};
  if (fs::exists(here / "with_cuda")) {
    titles.emplace_back("CUDA, built ahead of time");
    samplers.emplace_back([&] { return time_to_result(here / "with_cuda", {}); });
  }
  std::vector<Figures> rows = alternate(samplers, {.warm_ups = 1, .samples = samples});
  titles.emplace_back("kiln, empty cache");
  rows.push_back(alternate({[&] { return with_kiln({}); }}, {.warm_ups = 0, .samples = 3}).front());

  Table table({"To the first result", "In all (ms)", "Opening the device", "All else"});
  for (std::size_t row = 0; row < rows.size(); ++row) {
    table.add(titles[row], {rows[row].begin(), rows[row].end()});
  }
  return table.finish();
}

}  // namespace
}  // namespace bench

int main(int count, char** arguments) {
  const int samples = count > 1 ? std::atoi(arguments[1]) : bench::Sampling().samples;
  return bench::exit_status([&] { return bench::run(samples); });
}
