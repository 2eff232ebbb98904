// How a kernel's fault reaches the program: through each wait that is under way for it, or else
// the next one, or else stderr.
#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace kiln::runtime {

/// Lives from the call that starts a wait until the wait's end.
class Wait {
 public:
  Wait();
  Wait(const Wait& other);
  Wait& operator=(const Wait&) = delete;
  ~Wait();

  /// How many faults had been thrown in the whole process when it started.
  std::uint64_t start() const { return start_; }

 private:
  std::uint64_t start_;
};

/// The faults of one stream, each by the number of the first point after it. Any thread may use it.
class FaultList : public std::enable_shared_from_this<FaultList> {
 public:
  struct Fault;

  void add(std::uint64_t point, std::string message);
  /// Another error that had nobody to go to. It is thrown as it is.
  void add(std::uint64_t point, const std::exception_ptr& error);

  /// Throws KernelFault if there is one up to `point` that had not been thrown when `wait` started.
  /// That one stands for all the others there.
  void throw_first(std::uint64_t point, const Wait& wait);

  /// Whether any wait could still throw one of those up to `point`.
  bool has_any(std::uint64_t point);

  /// For a program that is ending.
  void print_unheard();

 private:
  friend void pass_on_or_print(const std::exception_ptr& error) noexcept;

  void add(const std::shared_ptr<Fault>& fault);
  void forget_heard(int most_waits);

  std::mutex mutex_;
  std::multimap<std::uint64_t, std::shared_ptr<Fault>> faults_;
  std::atomic<bool> is_empty_ = true;
};

/// For an exception that the program will never catch. A KernelFault goes to the next wait that
/// depends on its kernel. Anything else is printed.
void pass_on_or_print(const std::exception_ptr& error) noexcept;

}  // namespace kiln::runtime
