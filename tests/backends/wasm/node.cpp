#include "backends/wasm/node.hpp"

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>

#include "kiln/error.hpp"
#include "os/process.hpp"
#include "runtime/memory/host_memory.hpp"
#include "support/bits.hpp"
#include "support/files.hpp"
#include "support/format.hpp"
#include "targets/wasm/assembler.hpp"
#include "targets/wasm/pipeline.hpp"

namespace kiln::testing {
namespace {

using runtime::Memory;
using runtime::Runs;

class Folder {
 public:
  Folder() {
    std::string pattern = std::filesystem::temp_directory_path() / "kiln-wasm-XXXXXX";
    path_ = mkdtemp(pattern.data());
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() { std::filesystem::remove_all(path_); }

  void write(const char* name, std::string_view bytes) const { write_file(path_ / name, bytes); }
  std::string read(const char* name) const { return read_file(path_ / name).value_or(""); }

  void run(const std::string& command) const {
    const std::string line = format("cd '{}' && timeout 300 {} >log 2>&1", path_.string(), command);
    if (std::system(line.c_str()) == 0) return;  // NOLINT(bugprone-command-processor)
    throw std::runtime_error(format("{} failed:\n{}", command, read("log").substr(0, 2000)));
  }

 private:
  std::filesystem::path path_;
};

struct Range final : Memory {
  explicit Range(std::uint64_t first) : start(first) {}
  std::uint64_t address() const override { return start; }

  std::uint64_t start;
};

struct TextProgram final : runtime::Program {
  TextProgram(std::string source, wasm::Layout places)
      : text(std::move(source)), layout(std::move(places)) {}

  std::string text;
  wasm::Layout layout;
};

std::uint64_t append(std::string& memory, std::string_view bytes) {
  const auto start = round_up<std::uint64_t>(memory.size(), 4096);
  memory.resize(start);
  memory += bytes;
  return start;
}

class NodeQueue final : public runtime::Queue {
 public:
  explicit NodeQueue(std::string& memory) : memory_(memory) {}

  void write(Memory& to, std::size_t offset, const std::byte* from, const Runs& runs) override {
    runtime::copy_runs(at(to) + offset, from, runs);
  }
  void read(std::byte* to, const Memory& from, std::size_t offset, const Runs& runs) override {
    runtime::copy_runs(to, at(from) + offset, runs);
  }
  void copy(Memory& to, std::size_t to_offset, const Memory& from, std::size_t from_offset,
            const Runs& runs) override {
    write(to, to_offset, at(from) + from_offset, runs);
  }
  void zero(Memory& memory, std::size_t offset, std::size_t bytes) override {
    std::fill_n(at(memory) + offset, bytes, std::byte{});
  }

  void launch(const runtime::Launch& launch) override {
    const auto& program = static_cast<const TextProgram&>(launch.program);
    const std::size_t size = memory_.size();
    Range data(append(memory_, ""));
    append(memory_, program.layout.data_at(data.start));
    write(data, 0, launch.arguments.data(), {launch.arguments.size()});
    const std::uint64_t stack = append(memory_, std::string(program.layout.stack_bytes, '?'));
    const auto count =
        static_cast<std::uint64_t>(launch.extent[0] * launch.extent[1] * launch.extent[2]);
    run_in_node(program.text, memory_, {0, count, data.start, stack});
    memory_.resize(size);
  }

  void wait() override {}
  std::unique_ptr<runtime::Marker> mark() override { throw std::logic_error("no markers here"); }
  void wait_for(const runtime::Marker& /*marker*/) override {}

 private:
  std::byte* at(const Memory& memory) const {
    return reinterpret_cast<std::byte*>(&memory_[memory.address()]);
  }

  std::string& memory_;
};

class NodeEngine final : public runtime::HostEngine {
 public:
  std::unique_ptr<Memory> allocate(std::size_t bytes) override {
    return std::make_unique<Range>(append(memory_, std::string(bytes, '?')));
  }
  std::unique_ptr<runtime::Queue> create_queue() override {
    return std::make_unique<NodeQueue>(memory_);
  }
  runtime::GroupShape group_for(const runtime::Extent& /*extent*/) const override {
    return {1, 1, 1};
  }
  runtime::SharedCode generate(const runtime::CodeRequest& request) const override {
    const wasm::Target target{.ignores_cost = os::environment_variable("KILN_TEST_VECTORS") == "1"};
    return runtime::share(compile(request.runner, request.kernel, target));
  }
  std::unique_ptr<runtime::Program> load(const targets::Code& code,
                                         const std::string& /*binary*/) override {
    return std::make_unique<TextProgram>(code.source,
                                         static_cast<const wasm::Code&>(code).plan.layout);
  }

 private:
  std::string memory_ = std::string(wasm::lowest_address, '\0');
};

}  // namespace

bool has_wasm_tools() {
  try {
    Folder().run("sh -c 'command -v node && command -v wat2wasm'");
    return true;
  } catch (const std::runtime_error&) {
    return false;
  }
}

std::string reference_binary(const std::string& text, bool validate) {
  const Folder folder;
  folder.write("kernel.wat", text);
  folder.run(
      format("wat2wasm --enable-all {} kernel.wat -o kernel.wasm", validate ? "" : "--no-check"));
  return folder.read("kernel.wasm");
}

void run_in_node(const std::string& text, std::string& memory,
                 const std::vector<std::uint64_t>& parameters) {
  const std::string binary = wasm::assemble(text);
  EXPECT_TRUE(binary == reference_binary(text)) << text;
  const Folder folder;
  folder.write("kernel.wasm", binary);
  memory.resize(round_up(memory.size(), wasm::page_bytes));
  folder.write("memory.bin", memory);
  folder.run(
      format("node '{}' {}", WASM_KERNEL_RUNNER,
             join(parameters, " ", [](std::uint64_t number) { return format("{}", number); })));
  memory = folder.read("memory.bin");
}

std::unique_ptr<runtime::Engine> make_node_engine() {
  if (!has_wasm_tools()) throw BackendUnavailable("node and wabt's wat2wasm are not both on PATH");
  return std::make_unique<NodeEngine>();
}

}  // namespace kiln::testing
