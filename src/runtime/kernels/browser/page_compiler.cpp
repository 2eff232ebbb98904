#include "runtime/kernels/browser/page_compiler.hpp"

#include <cstdlib>
#include <utility>

#include "kiln/error.hpp"
#include "os/process.hpp"
#include "runtime/kernel_registry.hpp"
#include "runtime/tasks/browser/page.hpp"
#include "support/digest.hpp"
#include "support/format.hpp"
#include "targets/common/relative_names.hpp"

extern "C" {
// compilers.js and kept_code.js document these. Each leaves bytes to be taken, and gives their
// count.
void kiln_compiler_open(const char* name, bool is_needed);
void kiln_compiler_require_webgpu();
bool kiln_compiler_is_loading(const char* name);
std::size_t kiln_compiler_failure(const char* name);
int kiln_compiler_send(const char* name, const char* request, std::size_t size);
bool kiln_compiler_is_over(int ticket);
std::size_t kiln_compiler_reply(int ticket);
void kiln_compiler_forget(int ticket);
std::size_t kiln_compiler_run(const char* name, const char* request, std::size_t size);
void kiln_kept_code_open(const char* name);
bool kiln_kept_code_is_loading(const char* name);
std::size_t kiln_kept_code_find(const char* name, const char* key);
void kiln_kept_code_store(const char* name, const char* key, const char* bytes, std::size_t size);
void kiln_take_bytes(char* to);
}

namespace kiln::runtime {
namespace {

std::string take_bytes(std::size_t count) {
  std::string bytes(count, '\0');
  if (count != 0) kiln_take_bytes(bytes.data());
  return bytes;
}

/// An entry is its product's digest, and then the product. Empty if there is none, or it is
/// damaged.
std::string find_kept(const char* name, const std::string& key) {
  const std::string entry = take_bytes(kiln_kept_code_find(name, key.c_str()));
  if (entry.size() < digest_size) return {};
  std::string product = entry.substr(digest_size);
  return entry.starts_with(digest(product)) ? product : "";
}

void keep(const char* name, const std::string& key, const std::string& product) {
  const std::string entry = digest(product) + product;
  kiln_kept_code_store(name, key.c_str(), entry.data(), entry.size());
}

}  // namespace

void PageMarker::wait() const {
  browser::block_until([this] { return is_reached(); });
}

PageCompiler::PageCompiler(Backend backend, bool keeps_code)
    : name_(name(backend).data()), keeps_code_(keeps_code) {
  kiln_compiler_open(name_, /*is_needed=*/false);
  if (keeps_code) kiln_kept_code_open(name_);
}

void PageCompiler::require_webgpu_at_start() { kiln_compiler_require_webgpu(); }

bool PageCompiler::is_reached() const {
  return !kiln_compiler_is_loading(name_) && !kiln_kept_code_is_loading(name_);
}

const Marker* PageCompiler::pending() const {
  if (!is_reached()) return this;
  const std::string failure = take_bytes(kiln_compiler_failure(name_));
  if (!failure.empty()) throw BackendUnavailable(failure);
  return nullptr;
}

const Marker* PageCompiler::pending_download() const {
  if (const Marker* earlier = pending()) return earlier;
  kiln_compiler_open(name_, /*is_needed=*/true);
  return pending();
}

CompilerJob::CompilerJob(const PageCompiler& compiler, targets::Order order, Log* log,
                         std::uint32_t variant)
    : compiler_(compiler),
      request_{std::move(order), os::environment_variable("KILN_VALIDATE") == "1"},
      log_(log),
      key_(key_of(request_.order)) {
  if (log != nullptr && log->wants_passes()) {
    for (const LogTopic topic : {LogTopic::passes, LogTopic::ir}) {
      if (log->wants(topic)) request_.topics.push_back(topic);
    }
    request_.only_pass = log->only_pass();
    request_.variant = variant;
    return;
  }
  found_ = targets::with_absolute_names(find_ready_made(key_));
  if (found_.empty() && compiler.keeps_code_) found_ = find_kept(compiler.name_, key_);
}

CompilerJob::~CompilerJob() { kiln_compiler_forget(ticket_); }

std::string CompilerJob::request() const { return targets::compiler_identity + archived(request_); }

void CompilerJob::start() {
  if (was_found() || ticket_ != 0) return;
  const std::string bytes = request();
  ticket_ = kiln_compiler_send(compiler_.name_, bytes.data(), bytes.size());
}

bool CompilerJob::is_reached() const {
  return was_found() || is_finished_ || kiln_compiler_is_over(ticket_);
}

bool CompilerJob::has_reply() const { return kiln_compiler_reply(ticket_) != 0; }

std::string CompilerJob::product_from_compiler() {
  std::string bytes = take_bytes(kiln_compiler_reply(ticket_));
  kiln_compiler_forget(std::exchange(ticket_, 0));
  if (bytes.empty()) {
    const std::string question = request();
    bytes = take_bytes(kiln_compiler_run(compiler_.name_, question.data(), question.size()));
  }
  if (bytes.empty()) {
    throw DeviceError(format("cannot compile kernel '{}': {}", request_.order.kernel.name,
                             take_bytes(kiln_compiler_failure(compiler_.name_))));
  }
  CompilerReply reply;
  Archive{bytes}(reply);
  for (const auto& [topic, text] : reply.log) log_->write(topic, text);
  switch (reply.outcome) {
    case CompilerReply::Outcome::unsupported: throw UnsupportedFeature(reply.result);
    case CompilerReply::Outcome::out_of_memory: throw OutOfMemory(reply.result);
    case CompilerReply::Outcome::failed: throw DeviceError(reply.result);
    case CompilerReply::Outcome::done: break;
  }
  if (compiler_.keeps_code_) keep(compiler_.name_, key_, reply.result);
  return std::move(reply.result);
}

targets::Product CompilerJob::finish(const Engine& engine, SharedCode& code) {
  is_finished_ = true;
  const std::string bytes = was_found() ? found_ : product_from_compiler();
  targets::Product product;
  Archive{bytes}(product);
  Archive archive(product.code);
  engine.archive_code(archive, code);
  return product;
}

}  // namespace kiln::runtime
