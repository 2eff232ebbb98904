// Watches the launches of one variant for values that its code wished for and that stay the same.
#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "targets/common/wishes.hpp"

namespace kiln::runtime {

struct Variant;

/// Safe to use from any thread. It uses the heap only when it asks for a variant.
class SteadyWatch {
 public:
  static constexpr std::size_t most_wishes = 32;
  /// One for each wish. It is empty if that launch cannot grant it.
  using Values = std::array<std::optional<std::uint64_t>, most_wishes>;

  struct Settings {
    int most_variants;
    bool is_eager;  ///< Each value counts as steady at once.
  };

  /// A steady variant that is wanted. Its maker gives it to `deliver`.
  struct Request {
    std::size_t number;
    std::vector<targets::SteadyValue> values;
  };

  struct Answer {
    Variant* variant = nullptr;  ///< The one that knows most, of those that are ready and suit.
    std::optional<Request> request{};
  };

  SteadyWatch(std::span<const targets::Wish> wishes, Settings settings);

  std::span<const targets::Wish> wishes() const { return wishes_; }

  /// Takes note of a launch.
  Answer observe(const Values& values, std::int64_t threads);

  /// `variant` is loaded, or null if it came to nothing.
  void deliver(std::size_t number, Variant* variant);

 private:
  using WishSet = std::uint32_t;

  /// The latest values of one wish, so that a program may take turns between a few.
  class Recent {
   public:
    /// Gives the weight of all launches with that value since it was last forgotten.
    std::uint64_t add(std::uint64_t value, std::uint64_t weight);

   private:
    struct Entry {
      std::uint64_t value = 0;
      std::uint64_t weight = 0;
    };
    std::array<Entry, 8> entries_{};  ///< The latest first.
  };

  struct Attempt {
    WishSet known;
    Values values;
    Variant* variant = nullptr;

    bool suits(const Values& launched) const;
  };

  Request request(WishSet wanted, const Values& values);

  const std::vector<targets::Wish> wishes_;
  const Settings settings_;

  std::mutex mutex_;
  std::vector<Recent> recent_;
  std::vector<Attempt> attempts_;
  int pending_ = 0;
};

}  // namespace kiln::runtime
