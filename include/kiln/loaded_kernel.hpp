#pragma once

#include <string>
#include <utility>

#include "kiln/detail/kernel_record.hpp"
#include "kiln/detail/kernel_signature.hpp"
#include "kiln/detail/stream_handle.hpp"

namespace kiln {
namespace detail {

/// Packs the arguments of a launch, and gives `use` the KernelCall.
template <class Callable, class Extent, class... Given>
void with_call(auto use, const Callable& callable, const Extent& extent, Given&... arguments) {
  using Entry = LaunchEntry<Callable, Extent, Given...>;
  if constexpr (Accepted<Entry>) {
    const typename Entry::Arguments packed = Entry::pack(callable, arguments...);
    KernelCall call{kernel_record<Entry>, index_kind<typename Entry::IndexType>, shape_of(extent),
                    &packed, alignof(typename Entry::Arguments)};
    if constexpr (std::same_as<Extent, Groups>) call.groups = &extent;
    use(call);
  }
}

template <class Callable, class Extent, class... Arguments>
void launch(const StreamHandle& stream, const Callable& callable, const Extent& extent,
            Arguments&... arguments) {
  with_call([&](const KernelCall& call) { stream.launch(call); }, callable, extent, arguments...);
}

}  // namespace detail

/// A kernel bound to the queue that loaded it.
template <class Callable>
class Kernel {
 public:
  /// Launches it, as Queue::launch does.
  void operator()(const auto& extent, auto&&... arguments) const {
    detail::launch(stream_, callable_, extent, arguments...);
  }

  /// The same kernel, bound to another queue: `kernel.on(stream)(extent, arguments...)`.
  [[nodiscard]] Kernel on(const Queue& queue) const {
    stream_.get();
    return {detail::handle_of(queue), callable_};
  }

  /// Compiles, in the background, the code that this launch would run. Nothing is launched, and the
  /// arguments are done with on return. The task may be dropped; if awaited, it throws any error
  /// that compiling met.
  Task<> warm_up(const auto& extent, auto&&... arguments) const {
    Task<> task;
    detail::with_call([&](const detail::KernelCall& call) { task = stream_.warm_up(call); },
                      callable_, extent, arguments...);
    return task;
  }

  /// The code that this launch would run, in the back end's language. Nothing is launched.
  std::string source(const auto& extent, auto&&... arguments) const {
    std::string text;
    detail::with_call([&](const detail::KernelCall& call) { text = stream_.source(call); },
                      callable_, extent, arguments...);
    return text;
  }

  /// The code of the latest launch. Before the first, code that assumes nothing of the arguments.
  std::string source() const {
    if constexpr (detail::MayTakeIndex<Callable>) {
      // kilnc leaves out the first form if the kernel uses its group.
      using Entry = detail::ExtentEntry<Callable>;
      return detail::has_code(detail::kernel_record<Entry>)
                 ? latest_source<Entry>()
                 : latest_source<detail::GroupsEntry<Callable>>();
    } else if constexpr (detail::HasSignature<Callable>) {
      return latest_source<detail::GroupsEntry<Callable>>();
    } else {
      static_assert(detail::never<Callable>,
                    "a generic kernel's code depends on its arguments: call source(extent, ...)");
    }
  }

 private:
  friend Queue;

  Kernel(detail::StreamHandle stream, const Callable& callable)
      : stream_(std::move(stream)), callable_(callable) {
    stream_.get();
    if constexpr (detail::HasSignature<Callable>) {
      using Entry = detail::GroupsEntry<Callable>;
      // A record would have kilnc compile the kernel for a kind of launch that it may not suit.
      if constexpr (detail::MayTakeIndex<Callable>) {
        stream_.load(kiln_embedded_kernels);
      } else if constexpr (detail::Accepted<Entry>) {
        stream_.load(detail::kernel_record<Entry>);
      }
    }
  }

  template <class Entry>
  std::string latest_source() const {
    return stream_.latest_source(detail::kernel_record<Entry>,
                                 detail::index_kind<typename Entry::IndexType>);
  }

  detail::StreamHandle stream_;
  Callable callable_;
};

}  // namespace kiln
