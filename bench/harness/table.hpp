// The Markdown table that every benchmark prints.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <map>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace bench {

/// A time over the one that it is compared with, so that less is better.
struct Ratio {
  double value;
  bool is_in_mean = true;  ///< If not, it is printed in parentheses.
  std::string set =
      {};  ///< If a column has several sets of ratios, each gets a mean of its own too.
};

/// Whether a row's results passed their check.
struct Verdict {
  bool is_right;
};

using Cell = std::variant<std::string, double, Ratio, Verdict>;

/// Prints each row as it is added, since a benchmark can take minutes.
class Table {
 public:
  explicit Table(const std::vector<std::string>& headings) : width_(headings.size()) {
    std::vector<std::string> rule(width_, "--:");
    rule.front() = "---";
    std::putchar('\n');
    print(headings);
    print(rule);
  }

  /// `title` goes under the first heading, and `cells` under the others.
  void add(const std::string& title, const std::vector<Cell>& cells) {
    std::vector<std::string> texts{title};
    for (const Cell& cell : cells) {
      if (const auto* ratio = std::get_if<Ratio>(&cell); ratio != nullptr && ratio->is_in_mean) {
        ratios_[texts.size()].emplace_back(ratio->value, title);
        sets_[ratio->set][texts.size()].emplace_back(ratio->value, title);
      }
      if (const auto* verdict = std::get_if<Verdict>(&cell)) is_right_ &= verdict->is_right;
      texts.push_back(std::visit([](const auto& value) { return text_of(value); }, cell));
    }
    print(texts);
  }

  /// Prints the geometric mean and the worst case of each column with several ratios: for each set,
  /// and then for all. Returns whether every verdict was right.
  [[nodiscard]] bool finish() const {
    if (sets_.size() < 2) {
      summarise(ratios_, "");
      return is_right_;
    }
    const auto count = [](const Columns& columns) {
      return std::to_string(columns.begin()->second.size());
    };
    for (const auto& [set, columns] : sets_)
      summarise(columns, " of the " + count(columns) + " " + set);
    summarise(ratios_, " of all " + count(ratios_));
    return is_right_;
  }

 private:
  /// For each column, the ratios that count, with their rows' titles.
  using Columns = std::map<std::size_t, std::vector<std::pair<double, std::string>>>;

  void summarise(const Columns& columns, const std::string& of_what) const {
    std::vector<std::string> means(width_);
    std::vector<std::string> worsts(width_);
    for (const auto& [column, ratios] : columns) {
      if (ratios.size() < 2) continue;
      double sum_of_logs = 0;
      for (const auto& [ratio, title] : ratios) sum_of_logs += std::log(ratio);
      const auto& [worst, title] = *std::ranges::max_element(ratios);
      means.front() = "Geometric mean" + of_what;
      means[column] = fixed(std::exp(sum_of_logs / static_cast<double>(ratios.size())), 2);
      worsts.front() = "Worst" + of_what;
      worsts[column] = fixed(worst, 2) + " (" + title + ")";
    }
    if (means.front().empty()) return;
    print(means);
    print(worsts);
  }

  static std::string fixed(double value, int decimals) {
    char text[64];
    std::snprintf(text, sizeof text, "%.*f", decimals, value);
    return text;
  }

  /// At least four significant digits, and no exponent.
  static std::string text_of(double value) {
    const int magnitude = value > 0 ? static_cast<int>(std::floor(std::log10(value))) : 3;
    return fixed(value, std::max(0, 3 - magnitude));
  }
  static std::string text_of(const Ratio& ratio) {
    return ratio.is_in_mean ? fixed(ratio.value, 2) : "(" + fixed(ratio.value, 2) + ")";
  }
  static std::string text_of(Verdict verdict) { return verdict.is_right ? "right" : "WRONG"; }
  static std::string text_of(const std::string& text) { return text; }

  static void print(const std::vector<std::string>& texts) {
    for (const std::string& text : texts) std::printf("| %s ", text.c_str());
    std::puts("|");
    std::fflush(stdout);
  }

  std::size_t width_;
  Columns ratios_;
  std::map<std::string, Columns> sets_;
  bool is_right_ = true;
};

}  // namespace bench
