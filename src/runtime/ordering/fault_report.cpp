#include "runtime/ordering/fault_report.hpp"

#include <cstdio>
#include <utility>

#include "kiln/error.hpp"

namespace kiln::runtime {
namespace {

constinit std::atomic<std::uint64_t> faults_thrown = 0;
constinit std::atomic<int> waits_under_way = 0;

void print(const std::string& message) {
  std::fprintf(stderr, "kiln: nothing waited for this error: %s\n", message.c_str());
}

std::string message_of(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const std::exception& standard) {
    return standard.what();
  } catch (...) {
    return "an exception that is no std::exception";
  }
}

}  // namespace

/// Its list's lock guards it.
struct FaultList::Fault {
  Fault(std::uint64_t its_point, std::string its_message)
      : point(its_point), message(std::move(its_message)) {}
  Fault(const Fault&) = delete;
  Fault& operator=(const Fault&) = delete;
  ~Fault() { print_if_unheard(); }

  void print_if_unheard() {
    if (hearers == 0 && !std::exchange(is_printed, true)) print(message);
  }

  const std::uint64_t point;
  const std::string message;
  std::exception_ptr other_error;  ///< Null for a kernel's fault.
  std::atomic<int> hearers = 0;  ///< The waits that have thrown it, less those that nobody caught.
  std::uint64_t thrown_as = 0;   ///< Its place among `faults_thrown`.
  bool is_printed = false;
};

namespace {

struct ThrownFault final : KernelFault {
  ThrownFault(std::weak_ptr<FaultList> its_list, std::shared_ptr<FaultList::Fault> its_fault)
      : KernelFault(its_fault->message), list(std::move(its_list)), fault(std::move(its_fault)) {}

  std::weak_ptr<FaultList> list;
  std::shared_ptr<FaultList::Fault> fault;
};

}  // namespace

Wait::Wait() {
  ++waits_under_way;
  start_ = faults_thrown;  // NOLINT(cppcoreguidelines-prefer-member-initializer): in this order
}

Wait::Wait(const Wait& other) : start_(other.start_) { ++waits_under_way; }

Wait::~Wait() { --waits_under_way; }

void FaultList::add(std::uint64_t point, std::string message) {
  add(std::make_shared<Fault>(point, std::move(message)));
}

void FaultList::add(std::uint64_t point, const std::exception_ptr& error) {
  const auto fault = std::make_shared<Fault>(point, message_of(error));
  fault->other_error = error;
  add(fault);
}

void FaultList::add(const std::shared_ptr<Fault>& fault) {
  const std::lock_guard lock(mutex_);
  std::erase_if(faults_, [&](const auto& entry) { return entry.second == fault; });
  faults_.emplace(fault->point, fault);
  is_empty_ = false;
}

void FaultList::throw_first(std::uint64_t point, const Wait& wait) {
  if (is_empty_) return;
  const std::lock_guard lock(mutex_);
  std::shared_ptr<Fault> first;
  for (const auto& [number, fault] : faults_) {
    if (number > point || (fault->hearers > 0 && fault->thrown_as <= wait.start())) continue;
    if (first && (first->other_error || fault->other_error)) break;
    if (fault->hearers++ == 0) fault->thrown_as = ++faults_thrown;
    if (!first) first = fault;
  }
  forget_heard(1);
  if (first && first->other_error) std::rethrow_exception(first->other_error);
  if (first) throw ThrownFault(weak_from_this(), std::move(first));
}

bool FaultList::has_any(std::uint64_t point) {
  if (is_empty_) return false;
  const std::lock_guard lock(mutex_);
  forget_heard(0);
  return !faults_.empty() && faults_.begin()->first <= point;
}

void FaultList::print_unheard() {
  const std::lock_guard lock(mutex_);
  for (const auto& [number, fault] : faults_) fault->print_if_unheard();
}

void FaultList::forget_heard(int most_waits) {
  if (waits_under_way > most_waits) return;  // Another wait may have to throw one of them too.
  std::erase_if(faults_, [](const auto& entry) { return entry.second->hearers > 0; });
  is_empty_ = faults_.empty();
}

void pass_on_or_print(const std::exception_ptr& error) noexcept {
  try {
    std::rethrow_exception(error);
  } catch (const ThrownFault& thrown) {
    --thrown.fault->hearers;
    if (const auto list = thrown.list.lock()) list->add(thrown.fault);
  } catch (...) {
    print(message_of(error));
  }
}

}  // namespace kiln::runtime
