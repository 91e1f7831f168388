#include "store/webhdfs/joining_writer.h"

#include <fmt/ranges.h>

#include <map>
#include <mutex>
#include <ranges>
#include <utility>

#include "base/path.h"
#include "store/staged_writer.h"
#include "store/webhdfs/changes.h"
#include "store/webhdfs/entries.h"
#include "store/webhdfs/writer.h"

namespace howdah::webhdfs {
namespace {

/// 0 if the server does not say.
std::uint64_t block_size_of(Service& service) {
  if (service.settings.block_size != 0) return service.settings.block_size;
  if (service.block_size == 0) {
    std::ignore = attempt([&] {
      const Json reply = service.call({.op = "GETSERVERDEFAULTS", .path = "/"});
      service.block_size =
          static_cast<std::uint64_t>(reply["FsServerDefaults"]["blockSize"].number());
    });
  }
  return service.block_size;
}

/// The NameNode joins no encrypted files, and a striped file is written in parallel as it is.
bool can_join_in(Service& service, std::string directory) {
  for (;; directory = std::string(parent_path(directory))) {
    const auto reply =
        attempt([&] { return service.call({.op = "GETFILESTATUS", .path = directory}); });
    if (failed_with(reply, ErrorCode::not_found) && directory != "/") continue;
    const Json status = unwrap(reply)["FileStatus"];
    const auto has = [&](std::string_view bit) { return status[bit] && status[bit].flag(); };
    return !has("encBit") && !has("ecBit");
  }
}

class JoiningWriter final : public Writer {
 public:
  JoiningWriter(std::shared_ptr<Site> site, std::string path, std::string url,
                CreateOptions options)
      : site_(std::move(site)),
        path_(std::move(path)),
        url_(std::move(url)),
        options_(options),
        first_(create_file(site_, path_, url_, options_)) {}

  JoiningWriter(const JoiningWriter&) = delete;
  JoiningWriter& operator=(const JoiningWriter&) = delete;

  ~JoiningWriter() override {
    if (parts_.empty() || !process_.is_current()) return;
    const CleanupScope cleanup;
    for (const std::string& part : parts_ | std::views::values) {
      std::ignore = attempt([&] { remove(site_->service(), part, false); });
    }
  }

  void write(std::string_view bytes) override { first_->write(bytes); }
  void flush() override { first_->flush(); }
  void sync() override { first_->sync(); }

  /// Whole blocks, so that the file has the checksum that a plain upload would have.
  [[nodiscard]] std::uint64_t part_unit() const override { return block_size_of(site_->service()); }

  void write_part(std::size_t index, const std::function<void(Writer&)>& fill) override {
    const auto can_join =
        attempt([&] { return can_join_in(site_->service(), std::string(parent_path(path_))); });
    if (!can_join) throw can_join.error().about(url_);
    if (!*can_join) fail(ErrorCode::unsupported, "{}: cannot be written in parts", url_);
    std::string path = path_;
    path.insert(path.size() - staging_suffix.size(), fmt::format(".{}", index));
    const std::unique_ptr<Writer> part = create_file(site_, path, url_, options_);
    fill(*part);
    part->commit();
    const std::scoped_lock lock(mutex_);
    parts_.emplace(index, std::move(path));
  }

  void commit() override {
    first_->commit();
    if (parts_.empty()) return;
    const std::string sources = fmt::format("{}", fmt::join(parts_ | std::views::values, ","));
    parts_.emplace(0, path_);
    const Call join = Call{.method = "POST", .op = "CONCAT", .path = path_, .once = true}.with(
        "sources", sources);
    const Result<Json> joined = attempt([&] { return site_->service().call(join); });
    if (joined) return parts_.clear();
    throw_if_cancelled();
    // Whether or not a lost request took effect, all of the files go.
    fail(ErrorCode::unsupported, "{}: its parts cannot be joined: {}", url_,
         joined.error().message());
  }

 private:
  const std::shared_ptr<Site> site_;
  const std::string path_;
  const std::string url_;
  const CreateOptions options_;
  const std::unique_ptr<Writer> first_;
  ProcessMark process_;
  std::mutex mutex_;
  /// The closed files that are to be removed unless they are joined.
  std::map<std::size_t, std::string> parts_;
};

}  // namespace

std::unique_ptr<Writer> create_in_parts(std::shared_ptr<Site> site, const std::string& path,
                                        std::string url, CreateOptions options) {
  constexpr unsigned needed_to_join = 0600;
  const Settings& settings = site->settings;
  // A comma would split the list of parts.
  if (settings.is_data_lake || !path.ends_with(staging_suffix) || path.contains(',') ||
      (options.permissions & ~settings.umask & needed_to_join) != needed_to_join) {
    return create_file(std::move(site), path, std::move(url), options);
  }
  return std::make_unique<JoiningWriter>(std::move(site), path, std::move(url), options);
}

}  // namespace howdah::webhdfs
