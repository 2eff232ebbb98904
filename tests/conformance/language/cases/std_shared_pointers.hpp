// Objects end with their last owner, and a std::function keeps what it captured.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

namespace std_shared_pointers {

using Word = std::uint32_t;

struct Noted {
  Noted(Word& log, Word mark) : log_(log), mark_(mark) {}
  Noted(const Noted&) = delete;
  ~Noted() { log_ = log_ * 31 + mark_; }

 private:
  Word& log_;
  Word mark_;
};

inline std::uint64_t run(Word i, const Word* data) {
  Word log = 0;
  auto first = std::make_shared<Noted>(log, i);
  const std::weak_ptr<Noted> watcher = first;
  std::function<Word()> count = [] { return 9; };
  if (data[i] % 2 == 0) count = [first] { return static_cast<Word>(first.use_count()); };
  first = std::make_shared<Noted>(log, 7);
  const Word before = count() + (watcher.lock() ? 100 : 0);
  count = nullptr;
  return std::uint64_t{log} << 32 | (before + (watcher.expired() ? 1000 : 0));
}

}  // namespace std_shared_pointers
