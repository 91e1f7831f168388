// A file of receipts is a run of 64-bit digests in this machine's byte order.

#include "ops/copy/receipts.h"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <limits>
#include <variant>

#include "base/call_window.h"
#include "base/descriptor.h"
#include "base/environment.h"
#include "base/fnv.h"
#include "base/log.h"
#include "base/path.h"
#include "base/worker_pool.h"
#include "store/local/local_store.h"
#include "store/lookups.h"

namespace howdah {
namespace {

namespace fs = std::filesystem;

/// A run that is killed loses the receipts of about so much work.
constexpr std::chrono::seconds listing_interval{10};
constexpr std::size_t max_unlisted = 200'000;
constexpr std::chrono::days unused_lifetime{90};

std::string cache_directory() {
  std::string given = environment_variable("XDG_CACHE_HOME").value_or("");
  if (given.starts_with('/')) return given;
  const std::string home = environment_variable("HOME").value_or("");
  return home.starts_with('/') ? join_path(home, ".cache") : "";
}

/// Only its owner may enter it. Files of copies that are no longer run go meanwhile.
void prepare_directory(const fs::path& directory) {
  std::error_code ignored;
  if (fs::create_directories(directory, ignored))
    fs::permissions(directory, fs::perms::owner_all, ignored);
  // Once a day is enough, however many trees are copied.
  const auto now = fs::file_time_type::clock::now();
  const fs::path stamp = directory / "swept";
  if (fs::last_write_time(stamp, ignored) > now - std::chrono::days(1)) return;
  for (const fs::directory_entry& file : fs::directory_iterator(directory, ignored)) {
    if (file.last_write_time(ignored) < now - unused_lifetime) fs::remove(file, ignored);
  }
  fs::create_directory(stamp, ignored);
  fs::last_write_time(stamp, now, ignored);
}

std::uint64_t receipt_for(Receipts::Subject subject, const Present& copy) {
  return fnv1a(fmt::format("{} {}", std::to_underlying(subject), copy.version));
}

}  // namespace

Receipts::Receipts(const Location& source, const Location& destination, const CopyOptions& options)
    : destination_(*destination.store),
      may_write_(!options.dry_run),
      next_listing_(Clock::now() + listing_interval) {
  const std::string cache = cache_directory();
  if (cache.empty()) return;
  const std::string job =
      fmt::format("{}\n{}\n{}", source.url(), destination.url(), fmt::join(options.globs, "\n"));
  path_ = fmt::format("{}/howdah/{}/{:016x}", cache, directory_name, fnv1a(job));
}

Receipts::Subject Receipts::subject_of(const Location& source, const Entry& entry,
                                       const Location& target) {
  // A local file can be written anew and get its old time back, but not its old time of change.
  struct stat status{};
  if (is_local(*source.store)) ::stat(source.path.c_str(), &status);
  return Subject{fnv1a(fmt::format("{} {} {} {}", Present::of(entry).version, status.st_ctim.tv_sec,
                                   status.st_ctim.tv_nsec, target.path))};
}

bool Receipts::has(Subject subject, const Present& copy) {
  const std::uint64_t receipt = receipt_for(subject, copy);
  const std::scoped_lock lock(mutex_);
  load();
  const auto found = std::ranges::lower_bound(old_, receipt);
  if (found == old_.end() || *found != receipt) return false;
  is_used_[found - old_.begin()] = true;
  return true;
}

void Receipts::add(Subject subject, const Present& copy) {
  const std::scoped_lock lock(mutex_);
  new_.push_back(receipt_for(subject, copy));
}

void Receipts::add_new(Subject subject, const Location& copy) {
  if (path_.empty()) return;
  std::unique_lock lock(mutex_);
  unlisted_[std::string(parent_path(copy.path))][fnv1a(base_name(copy.path))] = subject;
  const Deadline start = Clock::now();
  if (++unlisted_count_ < max_unlisted && start < next_listing_) return;
  const Unlisted due = std::exchange(unlisted_, {});
  unlisted_count_ = 0;
  next_listing_ = no_deadline;
  lock.unlock();
  list(due);
  lock.lock();
  write(false);
  // However large the directories are, listing them takes a small share of the time.
  const Deadline end = Clock::now();
  next_listing_ = end + std::max<Clock::duration>(listing_interval, 20 * (end - start));
}

void Receipts::save(bool met_all) {
  list(std::exchange(unlisted_, {}));
  const std::scoped_lock lock(mutex_);
  write(met_all);
}

void Receipts::load() {
  if (std::exchange(is_loaded_, true) || path_.empty()) return;
  const std::string bytes =
      attempt([&] { return read_whole_file(path_, std::numeric_limits<int>::max()); }).value_or("");
  old_.resize(bytes.size() / sizeof(std::uint64_t));
  if (!old_.empty()) std::memcpy(old_.data(), bytes.data(), old_.size() * sizeof(std::uint64_t));
  std::ranges::sort(old_);
  is_used_.resize(old_.size());
}

void Receipts::list(const Unlisted& unlisted) {
  const auto list_one = [this](const Unlisted::value_type& directory) {
    for_each_entry(destination_, directory.first, [&](const Entry& entry) {
      const auto found = directory.second.find(fnv1a(entry.name));
      if (found != directory.second.end()) add(found->second, Present::of(entry));
    });
  };
  const std::size_t width = destination_.capabilities().transfer_concurrency;
  WorkerPool pool(width);
  CallWindow<std::monostate, void> listings(2 * width, [](std::monostate, const Result<void>&) {});
  // The copies are in place, whatever becomes of this.
  std::ignore = attempt([&] {
    for (const auto& directory : unlisted)
      listings.add({}, pool.submit([&] { list_one(directory); }));
    listings.drain();
  });
}

void Receipts::write(bool drops_unused) {
  if (!may_write_ || path_.empty()) return;
  load();
  const bool starts_anew = drops_unused && std::ranges::contains(is_used_, false);
  std::vector<std::uint64_t> due(
      new_.begin() + static_cast<std::ptrdiff_t>(starts_anew ? 0 : written_), new_.end());
  for (std::size_t at = 0; starts_anew && at < old_.size(); ++at) {
    if (is_used_[at]) due.push_back(old_[at]);
  }
  written_ = new_.size();
  if (due.empty() && old_.empty()) return;
  const Result<void> kept = attempt([&] {
    if (old_.empty()) prepare_directory(fs::path(path_).parent_path());
    const int flags = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | (starts_anew ? O_TRUNC : 0);
    const Descriptor file(::open(path_.c_str(), flags, 0600));
    if (!file.is_open()) throw system_error(errno, path_);
    ::futimens(file.get(), nullptr);
    write_all(file.get(),
              {reinterpret_cast<const char*>(due.data()), due.size() * sizeof(std::uint64_t)},
              path_);
  });
  if (!kept) log_line("the next copy will compare contents: {}", kept.error().message());
}

}  // namespace howdah
