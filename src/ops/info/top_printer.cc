#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <vector>

#include "base/text.h"
#include "ops/info/printers.h"
#include "ops/messages/router.h"

namespace howdah {
namespace {

constexpr auto result_keys = [] {
  std::array<std::string_view, entry_keys.size() + 6> keys{
      "status", "rank", "files", "directories", "small_files", "unreadable"};
  std::ranges::copy(entry_keys, keys.begin() + 6);
  return keys;
}();

struct Ranked {
  /// Its size is that of the files below.
  Entry entry;
  TreeTotals totals;
  std::uint64_t small_files = 0;
  std::vector<std::string> unreadable;
};

class TopPrinter final : public InfoVisitor {
 public:
  TopPrinter(const InfoOptions& options, InfoFormat format, Output& out, const Message& message)
      : top_(options.top.value_or(0)),
        by_(options.by.value_or(InfoRank::size)),
        small_size_(options.small_size.value_or(default_small_size)),
        max_depth_(options.depth),
        as_table_(format == InfoFormat::table),
        out_(&out),
        message_(&message) {}

  void counted(const Entry& entry) override {
    if (entry.type == EntryType::file && entry.size < small_size_) ++small_files_;
  }

  void enter(const Entry& /*directory*/) override { small_before_.push_back(small_files_); }

  void leave(const InfoItem& directory) override {
    const std::uint64_t small_files = small_files_ - small_before_.back();
    small_before_.pop_back();
    const std::size_t depth = small_before_.size();
    if (depth == 0) {
      as_table_ ? print_table(ranked(directory, small_files)) : print_json();
    } else if (!max_depth_ || depth <= *max_depth_) {
      consider(directory, small_files);
    }
  }

 private:
  static Ranked ranked(const InfoItem& item, std::uint64_t small_files) {
    Ranked one{.entry = item.entry,
               .totals = item.totals.value_or(TreeTotals()),
               .small_files = small_files,
               .unreadable = {item.unreadable.begin(), item.unreadable.end()}};
    one.entry.size = one.totals.size;
    return one;
  }

  /// Of two that tie, the one that was finished first ranks higher: a child before its parent.
  void consider(const InfoItem& item, std::uint64_t small_files) {
    const TreeTotals totals = item.totals.value_or(TreeTotals());
    const std::uint64_t score = by_ == InfoRank::size    ? totals.size
                                : by_ == InfoRank::files ? totals.files
                                                         : small_files;
    if (score == 0 && by_ == InfoRank::small_files) return;
    if (best_.size() == top_) {
      if (score <= best_.rbegin()->first) return;
      best_.erase(std::prev(best_.end()));
    }
    best_.emplace(score, ranked(item, small_files));
  }

  void print_json() const {
    std::uint64_t rank = 0;
    for (const auto& [score, one] : best_) {
      JsonWriter json = begin_result(*out_, *message_, result_keys);
      json.entry_fields(one.entry)
          .field("files", one.totals.files)
          .field("directories", one.totals.directories)
          .field("small_files", one.small_files)
          .field("rank", ++rank);
      if (!one.unreadable.empty()) {
        json.key("unreadable").begin_array();
        for (const std::string& path : one.unreadable) json.value(path);
        json.end_array();
      }
      out_->end_line(json);
    }
  }

  void print_table(const Ranked& root) const {
    out_->write(fmt::format("{:>4} {:>10} {:>10} {:>12} {:>10}\n", "", "size", "files",
                            "< " + human_size(small_size_), "average"));
    std::uint64_t rank = 0;
    for (const auto& [score, one] : best_) print_row(std::to_string(++rank), one);
    print_row("all", root);
  }

  void print_row(std::string_view rank, const Ranked& one) const {
    const TreeTotals& totals = one.totals;
    out_->write(fmt::format(
        "{:>4} {:>10} {:>10} {:>12} {:>10}  {}{}\n", rank, human_size(totals.size), totals.files,
        one.small_files, totals.files == 0 ? "-" : human_size(totals.size / totals.files),
        terminal_safe(one.entry.path),
        one.unreadable.empty() ? "" : fmt::format("  ({} unreadable)", one.unreadable.size())));
  }

  std::uint64_t top_;
  InfoRank by_;
  std::uint64_t small_size_;
  std::optional<std::uint32_t> max_depth_;
  bool as_table_;
  Output* out_;
  const Message* message_;
  /// So far, and as it stood when each open directory was entered.
  std::uint64_t small_files_ = 0;
  std::vector<std::uint64_t> small_before_;
  std::multimap<std::uint64_t, Ranked, std::greater<>> best_;
};

}  // namespace

std::unique_ptr<InfoVisitor> make_top_printer(const InfoOptions& options, InfoFormat format,
                                              Output& out, const Message& message) {
  return std::make_unique<TopPrinter>(options, format, out, message);
}

}  // namespace howdah
