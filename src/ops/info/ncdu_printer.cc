// ncdu's export format: [1, 2, metadata, directory]. A directory is an array of its own object and
// then its entries, and ncdu adds up the sizes itself.
#include <vector>

#include "base/text.h"
#include "base/time.h"
#include "ops/info/printers.h"

namespace howdah {
namespace {

std::int64_t seconds_of(Timestamp time) {
  return std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count();
}

class NcduPrinter final : public InfoVisitor {
 public:
  explicit NcduPrinter(Output& out) : out_(&out), json_(out.buffer()) {}

  void enter(const Entry& directory) override {
    const std::string& name = shown_sizes_.empty() ? directory.path : directory.name;
    open_directory();
    open_object(name, directory).end_object();
  }

  void leave(const InfoItem& directory) override {
    const std::uint64_t size = directory.totals.value_or(TreeTotals()).size;
    if (size > shown_sizes_.back()) {
      open_object("(hidden by filters)", {.size = size - shown_sizes_.back()}).end_object();
    }
    if (directory.error != nullptr) {
      open_object("(unreadable)", {}).field("read_error", true).end_object();
    }
    close_directory(size);
  }

  void leaf(const InfoItem& item) override {
    const bool is_root = shown_sizes_.empty();
    if (item.entry.type == EntryType::directory) {
      open_directory();
      open_object(is_root ? item.entry.path : item.entry.name, item.entry);
      item.error != nullptr ? json_.field("read_error", true) : json_.field("excluded", "pattern");
      json_.end_object();
      close_directory(0);
      return;
    }
    // The top must be a directory.
    const std::string_view path = item.entry.path;
    if (is_root) enter({.path = std::string(path.substr(0, path.rfind('/') + 1))});
    open_object(item.entry.name, item.entry).end_object();
    shown_sizes_.back() += item.entry.size;
    is_root ? close_directory(0) : out_->commit();
  }

 private:
  void open_directory() {
    if (shown_sizes_.empty()) {
      json_.begin_array().value(1).value(2).begin_object().field("progname", "howdah");
      json_.field("timestamp", seconds_of(current_time())).end_object();
    }
    json_.begin_array();
    shown_sizes_.push_back(0);
  }

  void close_directory(std::uint64_t size) {
    json_.end_array();
    shown_sizes_.pop_back();
    if (shown_sizes_.empty()) {
      json_.end_array().end_line();
    } else {
      shown_sizes_.back() += size;
    }
    out_->commit();
  }

  JsonWriter& open_object(const std::string& name, const Entry& entry) {
    // ncdu does not read our escape for a byte that is not UTF-8.
    json_.begin_object().field("name", is_utf8(name) ? name : terminal_safe(name));
    if (entry.size > 0) json_.field("asize", entry.size).field("dsize", entry.size);
    if (entry.modified > Timestamp()) json_.field("mtime", seconds_of(*entry.modified));
    if (entry.type == EntryType::link) json_.field("notreg", true);
    return json_;
  }

  Output* out_;
  JsonWriter json_;
  /// For each open directory, the bytes in the entries printed so far.
  std::vector<std::uint64_t> shown_sizes_;
};

}  // namespace

std::unique_ptr<InfoVisitor> make_ncdu_printer(Output& out) {
  return std::make_unique<NcduPrinter>(out);
}

}  // namespace howdah
