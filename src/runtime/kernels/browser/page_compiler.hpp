// In a page, each back end's compiler is a Wasm module of its own (src/page_compiler). So only the
// one in use is downloaded, and it runs in a worker whenever the caller can wait for it.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "runtime/backend.hpp"
#include "runtime/kernels/browser/messages.hpp"
#include "runtime/log.hpp"

namespace kiln::runtime {

/// Reached once some JavaScript has called `kilnWake()` and `is_reached` holds.
class PageMarker : public Marker {
 public:
  void wait() const override;
  double seconds_since(const Marker& /*start*/) const override { return 0; }
};

class PageCompiler final : private PageMarker {
 public:
  /// Starts to read the code that earlier visits kept, if it `keeps_code`. Unless the program
  /// leaves that until it is needed, it also starts to download the compiler.
  PageCompiler(Backend backend, bool keeps_code);

  /// Null once all that it has started is over. Throws BackendUnavailable if the download failed.
  const Marker* pending() const;
  /// The same, but it starts the download if need be.
  const Marker* pending_download() const;

  /// For a program that may launch before it can wait: the page does not start without it.
  static void require_webgpu_at_start();

 private:
  friend class CompilerJob;

  bool is_reached() const override;

  const char* name_;
  bool keeps_code_;
};

/// One order on its way. It is reached once `finish` has next to nothing left to do.
class CompilerJob final : public PageMarker {
 public:
  /// Looks for code that is ready made or kept, unless the `log` wants to see the passes.
  CompilerJob(const PageCompiler& compiler, targets::Order order, Log* log = nullptr,
              std::uint32_t variant = 0);
  CompilerJob(const CompilerJob&) = delete;
  CompilerJob& operator=(const CompilerJob&) = delete;
  ~CompilerJob() override;

  const std::string& key() const { return key_; }
  /// Whether there is nothing to compile.
  bool was_found() const { return !found_.empty(); }

  /// Gives the order to a worker, unless it was found or has been given.
  void start();
  bool is_reached() const override;
  /// Whether the worker has sent a reply.
  bool has_reply() const;

  /// Without a reply, it compiles here and now. Throws what the compiler does.
  targets::Product finish(const Engine& engine, SharedCode& code);

 private:
  std::string request() const;
  std::string product_from_compiler();

  const PageCompiler& compiler_;
  CompilerRequest request_;
  Log* log_;
  std::string key_;
  std::string found_;
  bool is_finished_ = false;  ///< Others may still be waiting for it.
  int ticket_ = 0;
};

}  // namespace kiln::runtime
