#include "store/staged_writer.h"

#include <algorithm>
#include <ranges>

#include "base/fork.h"
#include "base/path.h"
#include "base/random.h"
#include "store/attributes.h"
#include "store/batch_commit.h"
#include "store/facet.h"
#include "store/lookups.h"

namespace howdah {
namespace {

/// A unique hidden name beside `path`.
std::string staging_path(std::string_view path) {
  return join_path(parent_path(path), fmt::format("{}{}{}", staging_prefix(base_name(path)),
                                                  random_name(), staging_suffix));
}

class StagedWriter final : public Writer {
 public:
  StagedWriter(Store& store, std::string path, StagedOptions options)
      : store_(store),
        path_(std::move(path)),
        staging_(staging_path(path_)),
        replace_(options.replace),
        inspect_(std::move(options.inspect)) {
    options.create.temporary = true;
    as_target([&] { file_ = store_.create(staging_, options.create); });
  }

  ~StagedWriter() override {
    if (!left_behind_ || !process_.is_current()) return;
    // The error that led here is the one to report.
    std::ignore = attempt([&] {
      const CleanupScope cleanup;
      store_.remove(staging_, false).get();
    });
  }

  void write(std::string_view bytes) override {
    as_target([&] { file_->write(bytes); });
  }
  void flush() override {
    as_target([&] { file_->flush(); });
  }
  void sync() override {
    as_target([&] { file_->sync(); });
  }
  [[nodiscard]] bool can_write_at() const override { return file_->can_write_at(); }
  void write_at(std::uint64_t offset, std::string_view bytes) override {
    as_target([&] { file_->write_at(offset, bytes); });
  }
  [[nodiscard]] std::uint64_t part_unit() const override { return file_->part_unit(); }
  void write_part(std::size_t index, const std::function<void(Writer&)>& fill) override {
    as_target([&] { file_->write_part(index, fill); });
  }

  void commit() override {
    const Renaming renaming = after_commit(attempt([&] { file_->commit(); }));
    // Once the rename is sent, the caller must learn how it ended.
    const CleanupScope settle;
    after_rename(attempt([&] {
      store_.rename(renaming.from, renaming.to, {.overwrite = renaming.overwrite}).get();
    }));
  }

  // The steps of `commit`. Each takes the result of what the store did, and may throw.

  [[nodiscard]] Writer& hidden_writer() const { return *file_; }

  Renaming after_commit(const Result<void>& committed) {
    as_target([&] { unwrap(committed); });
    left_behind_ = true;
    if (!old_group_.empty()) as_target([&] { join_old_group(); });
    if (inspect_) as_target([&] { inspect_(staging_); });
    throw_if_cancelled();
    return {.from = staging_, .to = path_, .overwrite = replace_};
  }

  void after_rename(const Result<void>& renamed) {
    if (failed_with(renamed, ErrorCode::cancelled)) {
      fail(ErrorCode::outcome_unknown, "{}: cancelled while the new file was being put in place",
           store_.url(path_));
    }
    if (failed_with(renamed, ErrorCode::not_found)) {
      fail(ErrorCode::changed, "{}: was removed while being written", store_.url(path_));
    }
    unwrap(renamed);
    left_behind_ = false;
  }

  [[nodiscard]] Entry hidden_file() const {
    Entry entry;
    as_target([&] { entry = store_.stat(staging_).get(); });
    return entry;
  }

  /// Once it is whole, the file goes into `group` if the user may put it there, and then gets
  /// `mode`.
  void keep_group(std::string group, std::optional<std::uint16_t> mode) {
    old_group_ = std::move(group);
    mode_in_old_group_ = mode;
  }

 private:
  void join_old_group() {
    const std::optional<Location> mounted = store_.mounted_at(staging_);
    auto* const attributes = dynamic_cast<Attributes*>(mounted ? mounted->store.get() : &store_);
    if (attributes == nullptr || store_.stat(staging_).get().group == old_group_) return;
    const std::string& path = mounted ? mounted->path : staging_;
    // Where it is refused, the file has a mode that is safe in any group.
    if (!attributes->set_owner(path, "", old_group_).result()) return;
    if (mode_in_old_group_) attributes->set_mode(path, *mode_in_old_group_).get();
  }

  /// Runs `step`. Its errors name the target, since the hidden name means nothing to the user.
  template <class Step>
  void as_target(Step step) const {
    try {
      step();
    } catch (const Error& error) {
      std::string message = error.message();
      if (const std::size_t at = message.find(staging_); at != std::string::npos) {
        message.replace(at, staging_.size(), path_);
      }
      throw Error(error.code(), std::move(message), error.remote_type(), error.trace());
    }
  }

  Store& store_;
  std::string path_;
  std::string staging_;
  bool replace_;
  std::function<void(const std::string&)> inspect_;
  std::string old_group_;
  std::optional<std::uint16_t> mode_in_old_group_;
  /// Until it has committed, it removes the hidden file itself.
  std::unique_ptr<Writer> file_;
  bool left_behind_ = false;
  ProcessMark process_;
};

/// The most that the new file may allow if it lands in another group than `options.group`.
std::uint16_t safe_mode(const StagedOptions& options) {
  return options.group.empty() ? options.create.permissions
                               : whatever_the_group(options.create.permissions);
}

/// Keeps to `in_any_group` unless the file ends up in `options.group` and in that of the `old`
/// file, where given.
std::unique_ptr<Writer> stage(Store& store, const std::string& path, StagedOptions options,
                              std::uint16_t in_any_group, const Entry& old = {}) {
  std::optional<std::uint16_t> mode_in_old_group;
  if ((options.create.permissions & ~in_any_group) != 0) {
    // Which group a new file gets is the store's choice, so one is made to see.
    auto writer = std::make_unique<StagedWriter>(store, path, options);
    const Entry made = writer->hidden_file();
    const auto fits = [&](const std::string& meant) {
      return meant.empty() || meant == made.group;
    };
    if (fits(options.group) && fits(old.group)) return writer;
    // With an ACL, the group's digit was a mask.
    if (!old.has_acl) mode_in_old_group = made.permissions;
    if (mode_in_old_group && options.group != old.group) *mode_in_old_group &= safe_mode(options);
    options.create.permissions &= in_any_group;
  }
  auto writer = std::make_unique<StagedWriter>(store, path, std::move(options));
  writer->keep_group(old.group, mode_in_old_group);
  return writer;
}

std::unique_ptr<Writer> stage_replacement(Store& store, const std::string& path,
                                          StagedOptions options) {
  if (store.is_device(path)) return store.append(path);
  const std::string target = store.follow_link(path);
  if (const std::optional<Entry> old = stat_if_any(store, target)) {
    if (old->type == EntryType::directory) {
      fail(ErrorCode::is_a_directory, "{}: is a directory", store.url(path));
    }
    if (options.forgets_old_mode) return stage(store, target, options, safe_mode(options));
    const std::uint16_t mode = old->permissions.value_or(options.create.permissions);
    options.create.permissions &= mode;
    return stage(store, target, options, safe_mode(options) & whatever_the_group(mode), *old);
  }
  return stage(store, target, options, safe_mode(options));
}

std::unique_ptr<Writer> stage_new(Store& store, const std::string& path, StagedOptions options) {
  if (options.was_free) return stage(store, path, options, safe_mode(options));
  Future<Entry> stat = store.stat(path);
  const auto refuse_if_taken = [&] {
    if (stat.valid() && entry_if_any(stat.result())) {
      fail(ErrorCode::already_exists, "{}: already exists", store.url(path));
    }
  };
  // Where the answer takes a round trip, the hidden file is made meanwhile.
  if (stat.ready()) refuse_if_taken();
  auto writer = attempt([&] { return stage(store, path, options, safe_mode(options)); });
  refuse_if_taken();
  return unwrap(std::move(writer));
}

}  // namespace

std::string staging_prefix(std::string_view name) {
  // It starts like the file's own name, and is short whatever that is.
  constexpr std::size_t kept_bytes = 64;
  std::size_t kept = std::min(name.size(), kept_bytes);
  const auto continues_character = [](char byte) {
    return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80;
  };
  while (kept > 0 && kept < name.size() && continues_character(name[kept])) --kept;
  return fmt::format(".{}.", name.substr(0, kept));
}

std::unique_ptr<Writer> create_staged(Store& store, const std::string& path,
                                      StagedOptions options) {
  if (capabilities_at(store, path).creates_whole) {
    options.create.replace = options.replace;
    return store.create(path, options.create);
  }
  return options.replace ? stage_replacement(store, path, options)
                         : stage_new(store, path, options);
}

std::vector<Result<void>> commit_staged(BatchCommit& store,
                                        std::vector<std::unique_ptr<Writer>> writers) {
  struct Staged {
    StagedWriter* writer;
    Result<void>* result;
  };
  std::vector<Result<void>> results(writers.size());
  std::vector<Staged> staged;
  std::vector<Writer*> hidden;
  for (auto&& [writer, result] : std::views::zip(writers, results)) {
    if (auto* const it = dynamic_cast<StagedWriter*>(writer.get())) {
      staged.emplace_back(it, &result);
      hidden.push_back(&it->hidden_writer());
    } else {
      result = attempt([&] { writer->commit(); });  // A device.
    }
  }
  std::vector<Renaming> renamings;
  const std::vector<Result<void>> commits = store.commit_several(hidden);
  for (auto&& [file, committed] : std::views::zip(staged, commits))
    *file.result = attempt([&] { renamings.push_back(file.writer->after_commit(committed)); });
  std::erase_if(staged, [](const Staged& file) { return !*file.result; });
  const std::vector<Result<void>> renames = store.rename_several(renamings);
  for (auto&& [file, renamed] : std::views::zip(staged, renames))
    *file.result = attempt([&] { file.writer->after_rename(renamed); });
  writers.clear();
  return results;
}

}  // namespace howdah
