#include "ops/delete/trash_search.h"

#include <memory>
#include <vector>

#include "base/path.h"

namespace howdah {
namespace {

constexpr std::string_view current = "/Current/";

/// Such as "270102091500", perhaps with "-1" after it. Old servers leave out the seconds.
bool is_checkpoint(const Entry& entry) {
  constexpr std::size_t date_digits = 10;
  return entry.type == EntryType::directory && entry.name.size() >= date_digits &&
         entry.name.find_first_not_of("0123456789") >= date_digits;
}

class Search : public std::enable_shared_from_this<Search> {
 public:
  Search(Store& store, std::string path, std::uint64_t id)
      : store_(&store),
        path_(std::move(path)),
        id_(id),
        current_at_(path_.find(current, path_.find("/.Trash/"))) {}

  Future<std::string> start() {
    return store_->stat(path_).chain([self = shared_from_this()](Result<Entry> entry) {
      if (self->fits(std::move(entry)))
        return Future<std::string>(Result<std::string>(self->path_));
      if (self->current_at_ == std::string::npos) return self->conclude();
      const CancelScope scope(self->stop_);
      return self->read_checkpoints(self->store_->list(self->root()));
    });
  }

 private:
  [[nodiscard]] std::string root() const { return path_.substr(0, current_at_); }

  bool fits(Result<Entry> entry) {
    if (failed_with(entry, ErrorCode::not_found)) return false;
    const bool same = unwrap(std::move(entry)).id == id_ || id_ == 0;
    saw_another_ = saw_another_ || !same;
    return same;
  }

  Future<std::string> read_checkpoints(Future<Page> listing) {
    return listing.chain([self = shared_from_this()](Result<Page> listed) {
      if (failed_with(listed, ErrorCode::not_found)) return self->conclude();
      const Page page = unwrap(std::move(listed));
      const std::string below = self->path_.substr(self->current_at_ + current.size());
      for (const Entry& entry : page.entries) {
        if (!is_checkpoint(entry)) continue;
        self->untried_.push_back(join_path(join_path(self->root(), entry.name), below));
      }
      const CancelScope scope(self->stop_);
      return page.next ? self->read_checkpoints(page.next()) : self->try_next();
    });
  }

  /// Newest first.
  Future<std::string> try_next() {
    if (untried_.empty() || (id_ != 0 && !found_.empty())) return conclude();
    const CancelScope scope(stop_);
    return store_->stat(untried_.back()).chain([self = shared_from_this()](Result<Entry> entry) {
      if (self->fits(std::move(entry))) self->found_.push_back(self->untried_.back());
      self->untried_.pop_back();
      return self->try_next();
    });
  }

  Future<std::string> conclude() const {
    if (found_.size() > 1) {
      fail(ErrorCode::bad_input,
           "{} and {} were both deleted under that name; give one of them as 'trash'",
           store_->url(found_[0]), store_->url(found_[1]));
    }
    if (found_.empty()) {
      fail(ErrorCode::not_found,
           "it is neither at {} nor in a checkpoint of that trash, which may have been emptied{}",
           store_->url(path_),
           saw_another_
               ? "; another entry of that name is, and a line without 'trash_id' restores that"
               : "");
    }
    return Future<std::string>(Result<std::string>(found_.front()));
  }

  Store* store_;
  std::string path_;
  std::uint64_t id_;
  std::size_t current_at_;
  /// The caller's: later steps start on other threads.
  std::stop_token stop_ = current_stop_token();
  std::vector<std::string> untried_;
  std::vector<std::string> found_;
  bool saw_another_ = false;
};

}  // namespace

Future<std::string> find_trashed(Store& store, const std::string& path, std::uint64_t id) {
  return std::make_shared<Search>(store, path, id)->start();
}

}  // namespace howdah
