#include "store/object/pager.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <memory>
#include <set>
#include <tuple>
#include <utility>

#include "store/object/keys.h"

namespace howdah::object {
namespace {

bool is_directory(const Entry& entry) { return entry.type == EntryType::directory; }

/// Turns the pages of a listing into those of a directory.
///
/// Keys come in their own order, in which the directory "a/" follows "a.txt", perhaps pages later.
/// So the end of a page is held back while such a directory may still come or, if that would be
/// much, the directory is asked for.
///
/// A flat listing goes on while subdirectories are small. One that fills a page is better listed on
/// its own, beside the others, so the listing then starts again with a delimiter.
class Pager : public std::enable_shared_from_this<Pager> {
 public:
  Pager(Session& session, std::string key, bool flat)
      : session_(&session), key_(std::move(key)), prefix_(prefix_of(key_)), flat_(flat) {}

  DeepPage next() {
    DeepPage page;
    while (page.entries.empty() && !ended_) {
      fetch();
      page = release();
    }
    return page;
  }

  [[nodiscard]] bool found_keys() const { return !last_.empty(); }

 private:
  void fetch() {
    Listing listing = session_->list({.prefix = prefix_,
                                      .delimited = !flat_,
                                      .max_keys = session_->settings().page_size,
                                      .token = token_});
    token_ = std::move(listing.next_token);
    ended_ = token_.empty();
    if (flat_) return take_flat(std::move(listing.objects));
    for (Object& object : listing.objects) {
      if (object.key > restarted_after_) take_object(std::move(object));
    }
    for (const std::string& prefix : listing.prefixes) {
      if (prefix > restarted_after_) take_prefix(prefix);
    }
  }

  /// The part of `key` up to its first '/' inside this directory; empty if it has none.
  [[nodiscard]] std::string child_prefix(const std::string& key) const {
    const std::size_t slash = key.find('/', prefix_.size());
    return slash == std::string::npos ? "" : key.substr(0, slash + 1);
  }

  void take_flat(std::vector<Object> objects) {
    for (Object& object : objects) {
      if (!child_.empty() && !object.key.starts_with(child_)) close_child();
      if (child_.empty()) child_ = child_prefix(object.key);
      if (child_.empty()) {
        take_object(std::move(object));
      } else {
        child_objects_.push_back(std::move(object));
      }
    }
    if (ended_ && !child_.empty()) close_child();
    if (child_objects_.size() >= session_->settings().page_size) {
      flat_ = false;
      restarted_after_ = last_;
      token_.clear();
      child_objects_ = {};
    }
  }

  void close_child() {
    const std::string child = std::exchange(child_, {});
    std::vector<Object> objects = std::exchange(child_objects_, {});
    if (!take_prefix(child)) return;
    Pager whole(*session_, child.substr(0, child.size() - 1), true);
    whole.ended_ = true;
    whole.take_flat(std::move(objects));
    below_[whole.key_.substr(prefix_.size())] = whole.release();
  }

  /// The name that `key` has here, if it can be one.
  std::optional<std::string> name_in(const std::string& key, std::size_t suffix) {
    if (!key.starts_with(prefix_) || key.size() < prefix_.size() + suffix) {
      throw session_->error(ErrorCode::protocol, key_, "the server lists a key that is elsewhere");
    }
    if (key > last_) last_ = key;
    std::string name = key.substr(prefix_.size(), key.size() - prefix_.size() - suffix);
    if (is_name(name) && !name.contains('/')) return name;
    if (key != prefix_ && stray_.empty()) stray_ = key;
    return std::nullopt;
  }

  void take_object(Object object) {
    if (object.key != prefix_ && object.key.ends_with('/')) {
      take_prefix(object.key);
      return;
    }
    const bool is_marker = is_old_marker(object);
    std::optional<std::string> name = name_in(object.key, is_marker ? old_marker_suffix.size() : 0);
    if (!name) return;
    if (is_marker) return add_directory({.name = *std::move(name), .type = EntryType::directory});
    Entry entry = entry_of(std::move(object), *std::move(name));
    if (is_directory(entry)) return add_directory(std::move(entry));
    held_.push_back(std::move(entry));
  }

  bool take_prefix(const std::string& prefix) {
    std::optional<std::string> name = name_in(prefix, 1);
    if (!name) return false;
    add_directory({.name = *std::move(name), .type = EntryType::directory});
    return true;
  }

  void add_directory(Entry entry) {
    if (directories_.insert(entry.name).second) held_.push_back(std::move(entry));
  }

  /// An empty file beside a directory of its name is that directory's marker.
  void put_in_order() {
    std::erase_if(held_, [&](const Entry& entry) {
      return !is_directory(entry) && entry.size == 0 && directories_.contains(entry.name);
    });
    const auto order = [](const Entry& entry) { return std::tie(entry.name, entry.type); };
    if (!std::ranges::is_sorted(held_, {}, order)) std::ranges::sort(held_, {}, order);
  }

  /// How many of the entries no directory can still come before.
  std::size_t count_settled() {
    put_in_order();
    if (ended_ || !found_keys() || session_->hierarchy() != nullptr) return held_.size();
    const std::string last = last_.substr(prefix_.size());
    for (std::size_t length = 1; length <= last.size(); ++length) {
      if (length < last.size() && static_cast<unsigned char>(last[length]) >= '/') continue;
      const std::string name = last.substr(0, length);
      if (name.ends_with('/') || !is_name(name) || asked_.contains(name)) continue;
      const auto from = std::ranges::lower_bound(held_, name, {}, &Entry::name);
      if (std::cmp_less_equal(held_.end() - from, (session_->settings().page_size + 1) / 2)) {
        return static_cast<std::size_t>(from - held_.begin());
      }
      asked_.insert(name);
      if (is_empty(session_->first_keys(prefix_ + name + '/', 1))) continue;
      add_directory({.name = name, .type = EntryType::directory});
      put_in_order();
    }
    return held_.size();
  }

  DeepPage release() {
    const auto settled = static_cast<std::ptrdiff_t>(count_settled());
    DeepPage page{.entries = std::exchange(held_, {})};
    std::move(page.entries.begin() + settled, page.entries.end(), std::back_inserter(held_));
    page.entries.erase(page.entries.begin() + settled, page.entries.end());
    for (std::size_t i = 0; i < page.entries.size() && !below_.empty(); ++i) {
      if (!is_directory(page.entries[i])) continue;
      if (auto found = below_.extract(page.entries[i].name)) {
        page.below.emplace_back(std::move(found.mapped())).index = i;
      }
    }
    forget_passed();
    if (!ended_) {
      page.next = [self = shared_from_this()] {
        return self->session_->submit([self] { return self->next(); });
      };
    } else if (!stray_.empty()) {
      page.next = [error = stray_key(*session_, key_, stray_)] {
        return Future<DeepPage>(std::unexpected(error));
      };
    }
    return page;
  }

  /// Only a name that the last key starts with can come again.
  void forget_passed() {
    const auto passed = [&](const std::string& name) { return !last_.starts_with(prefix_ + name); };
    std::erase_if(directories_, passed);
    std::erase_if(asked_, passed);
    std::erase_if(below_, [&](const auto& each) {
      return !std::ranges::contains(held_, each.first, &Entry::name);
    });
  }

  Session* session_;
  std::string key_;
  std::string prefix_;
  bool flat_;
  std::string token_;
  bool ended_ = false;
  /// The greatest key or prefix that was taken, and what that was when the listing started again.
  std::string last_;
  std::string restarted_after_;
  /// The subdirectory that a flat listing is in, as a prefix, and its keys so far.
  std::string child_;
  std::vector<Object> child_objects_;
  std::vector<Entry> held_;
  std::map<std::string, DeepPage> below_;
  std::set<std::string> directories_;
  std::set<std::string> asked_;
  std::string stray_;
};

}  // namespace

DeepPage first_page(Session& session, const std::string& key, bool flat) {
  const auto pager = std::make_shared<Pager>(session, key, flat && session.hierarchy() == nullptr);
  DeepPage page = pager->next();
  if (pager->found_keys()) return page;
  const std::optional<Object> itself = look_up_childless(session, key);
  if (!itself) throw session.missing(key);
  if (!itself->is_directory) throw session.error(ErrorCode::not_a_directory, key, "is a file");
  return page;
}

}  // namespace howdah::object
