// One back end's compiler, as a Wasm module that a page or its worker can call. It is built once
// for each, with KILN_COMPILES set to the back end's namespace. compilers.js is the other side.
#include <cstdlib>
#include <exception>
#include <new>
#include <optional>
#include <string>
#include <type_traits>

#include "builtins/link.hpp"
#include "ir/binary.hpp"
#include "kiln/error.hpp"
#include "runtime/kernels/browser/messages.hpp"
#include "runtime/kernels/pass_log.hpp"
#include "targets/orders/carry_out.hpp"
#include "targets/wasm/assembler.hpp"
#include "targets/wasm/pipeline.hpp"
#include "targets/webgl/pipeline.hpp"
#include "targets/webgpu/pipeline.hpp"

namespace kiln {
namespace {

using runtime::CompilerReply;
using runtime::CompilerRequest;
using Target = KILN_COMPILES::Target;

std::string message;  ///< The request, and then the reply.

// A page's kernels bring their own builtins, and most bring the same.
std::string builtins_bytes;
std::optional<ir::Module> decoded_builtins;

CompilerRequest read_request() {
  const std::string_view identity = targets::compiler_identity;
  if (!message.starts_with(identity)) {
    throw DeviceError("its compiler is from another build of kiln. Serve the files of one link");
  }
  CompilerRequest request;
  Archive{std::string_view(message).substr(identity.size())}(request);
  setenv("KILN_VALIDATE", request.validates ? "1" : "0", /*overwrite=*/1);
  if (request.order.builtins != builtins_bytes) {
    builtins_bytes = request.order.builtins;
    decoded_builtins.reset();
  }
  return request;
}

void carry_out(const CompilerRequest& request, CompilerReply& reply) {
  runtime::Log log(
      request.topics,
      [&](LogTopic topic, std::string_view text) {
        reply.log.push_back({topic, std::string(text)});
      },
      request.only_pass);
  runtime::PassLog pass_log(log, request.order.kernel.name, request.variant);
  targets::Product product;
  const auto code = targets::code_for<Target>(request.order, product.needs, pass_log.observer());
  pass_log.finish();
  product.code = archived(code);
  if constexpr (std::is_same_v<Target, wasm::Target>) product.binary = wasm::assemble(code.source);
  reply.result = archived(product);
}

CompilerReply answer() {
  using Outcome = CompilerReply::Outcome;
  CompilerReply reply;
  const auto fail = [&](Outcome outcome, const char* reason) {
    reply.outcome = outcome;
    reply.result = reason;
  };
  try {
    carry_out(read_request(), reply);
  } catch (const UnsupportedFeature& error) {
    fail(Outcome::unsupported, error.what());
  } catch (const std::bad_alloc&) {
    fail(Outcome::out_of_memory, "the page has too little memory to compile this kernel");
  } catch (const std::exception& error) {
    fail(Outcome::failed, error.what());
  }
  return reply;
}

}  // namespace

const ir::Module& builtins::library() {
  if (!decoded_builtins) decoded_builtins = ir::decode(builtins_bytes);
  return *decoded_builtins;
}

/// Gives the place of the message, which has or gets that size.
extern "C" [[clang::export_name("message")]] char* kiln_message(std::size_t size) {
  message.resize(size);
  return message.data();
}

/// Replaces the request with the reply, and gives its size.
extern "C" [[clang::export_name("compile")]] std::size_t kiln_compile() {
  message = archived(answer());
  return message.size();
}

}  // namespace kiln
