#include "store/object/vacancies.h"

#include <algorithm>
#include <utility>

#include "base/relative_path.h"
#include "store/object/keys.h"

namespace howdah::object {
namespace {

constexpr std::chrono::seconds lifetime{60};
constexpr std::size_t max_names = 50'000;
constexpr std::size_t listed_names = 200;

std::string name_of(std::string_view key) {
  if (key.ends_with('/')) key.remove_suffix(1);
  return std::string(key.substr(key.rfind('/') + 1));
}

/// An identity may be allowed to write where it may not look.
template <class Look>
std::optional<Object> if_allowed(const Look& look) {
  Result<std::optional<Object>> found = attempt(look);
  if (failed_with(found, ErrorCode::permission_denied)) return std::nullopt;
  return unwrap(std::move(found));
}

}  // namespace

std::optional<Object> Vacancies::claim(const std::string& key) {
  throw_if_cancelled();
  if (!key.empty() && !add(key, key)) return std::nullopt;
  return if_allowed([&] { return look_up(*session_, key); });
}

// NOLINTNEXTLINE(misc-no-recursion): up to the root at most.
bool Vacancies::add(const std::string& key, const std::string& target) {
  const std::string parent = parent_of(key);
  std::unique_lock lock(mutex_);
  if (Clock::now() >= forget_at_ || names_ > max_names) {
    directories_.clear();
    names_ = 0;
    forget_at_ = Clock::now() + lifetime;
  }
  // If it was a directory, it may be about to become a file.
  if (key == target) directories_.erase(key);
  wait(was_read_, lock, [&] { return !being_read_.contains(parent); });
  if (!directories_.contains(parent)) {
    being_read_.insert(parent);
    lock.unlock();
    Result<Directory> found = attempt([&] { return read(parent, target); });
    lock.lock();
    being_read_.erase(parent);
    was_read_.notify_all();
    names_ += (found ? found->names.size() : 0) + 1;
    directories_.try_emplace(parent, unwrap(std::move(found)));
  }
  Directory& directory = directories_.at(parent);
  if (!directory.complete || !directory.names.insert(name_of(key)).second) return true;
  ++names_;
  return false;
}

bool Vacancies::is_known(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  return directories_.contains(key);
}

// NOLINTNEXTLINE(misc-no-recursion): up to the root at most.
Vacancies::Directory Vacancies::read(const std::string& key, const std::string& target) {
  if (!key.empty() && is_known(parent_of(key)) && !add(key, target)) return {.complete = true};
  Result<Listing> listed = attempt([&] {
    const std::size_t count = std::min(listed_names, session_->settings().page_size);
    return session_->list({.prefix = prefix_of(key), .max_keys = count});
  });
  if (failed_with(listed, ErrorCode::permission_denied)) return {};
  if (failed_with(listed, ErrorCode::invalid_path))
    throw listed.error().about(session_->url(target));
  const Listing listing = unwrap(std::move(listed));
  if (!listing.next_token.empty()) return {};
  if (is_empty(listing) && !key.empty() && add(key, target)) {
    const std::optional<Object> there = if_allowed([&] { return session_->head(key); });
    if (there && !there->is_directory) {
      throw session_->error(ErrorCode::not_a_directory, target,
                            session_->url(key) + " is a file, not a directory");
    }
  }
  Directory directory{.complete = true};
  for (const std::string& prefix : listing.prefixes) directory.names.insert(name_of(prefix));
  for (const Object& object : listing.objects) {
    const std::size_t suffix = is_old_marker(object) ? old_marker_suffix.size() : 0;
    directory.names.insert(name_of(object.key.substr(0, object.key.size() - suffix)));
  }
  return directory;
}

}  // namespace howdah::object
