#include "store/hdfs/hdfs_files.h"

#include <algorithm>
#include <functional>
#include <map>
#include <mutex>

#include "hadoop/client/file_reader.h"
#include "hadoop/client/file_writer.h"
#include "store/side_by_side.h"
#include "store/staged_writer.h"

namespace howdah {
namespace {

using hadoop::Cluster;
using hadoop::FileWriter;

class HdfsReader final : public Reader {
 public:
  HdfsReader(std::shared_ptr<Cluster> cluster, const std::string& path, std::string url,
             std::optional<hadoop::FileLayout> found)
      : file_(std::move(cluster), path, std::move(found)), url_(std::move(url)) {}

  [[nodiscard]] std::uint64_t size() const override { return file_.size(); }
  [[nodiscard]] bool may_grow() const override { return file_.may_grow(); }

  [[nodiscard]] std::uint64_t part_size() const override {
    constexpr std::uint64_t smallest = std::uint64_t{1} << 20U;
    return std::max(file_.block_size(), smallest);
  }

  void stream(std::uint64_t offset, std::uint64_t length, const ByteSink& sink) override {
    // Whoever reads part by part does so side by side already.
    const bool is_long = length > std::max(part_size(), pieces.at_once * pieces.size);
    if (!is_long || !file_.has_range(offset, length) || !file_.is_bound_by_cipher()) {
      return fetch(offset, length, sink);
    }
    stream_side_by_side(std::bind_front(&HdfsReader::fetch, this), pieces, offset, length, sink);
  }

 private:
  static constexpr Pieces pieces{.size = std::uint64_t{4} << 20U, .at_once = 3};

  void fetch(std::uint64_t offset, std::uint64_t length, const ByteSink& sink) {
    bool in_sink = false;
    try {
      file_.stream(offset, length, [&](std::string_view bytes) {
        in_sink = true;
        sink(bytes);
        in_sink = false;
      });
    } catch (const Error& error) {
      if (in_sink) throw;
      throw error.about(url_);
    }
  }

  hadoop::FileReader file_;
  std::string url_;
};

class HdfsWriter : public Writer {
 public:
  enum class Kind : std::uint8_t { created, appended };

  HdfsWriter(std::shared_ptr<Cluster> cluster, std::unique_ptr<FileWriter> file, std::string url,
             Kind kind)
      : cluster_(std::move(cluster)), file_(std::move(file)), url_(std::move(url)), kind_(kind) {}

  HdfsWriter(const HdfsWriter&) = delete;
  HdfsWriter& operator=(const HdfsWriter&) = delete;

  ~HdfsWriter() override {
    if (!process_.is_current()) {
      std::ignore = file_.release();  // The parent's, and so is the lock that its destructor takes.
    } else if (file_) {
      abort();
    }
  }

  /// So that what keeps an append from starting is known before any byte is in doubt.
  void reopen() {
    failed_ = true;
    file_->reopen();
    failed_ = false;
  }

  void write(std::string_view bytes) override {
    unconfirmed_ = true;
    use([&] { file_->write(bytes); });
  }

  void flush() override {
    use([&] { file_->flush(false); });
  }

  void sync() override {
    use([&] { file_->flush(true); });
    unconfirmed_ = false;
  }

  void commit() override {
    close();
    keep();
  }

  // The two halves of `commit`. In between, dropping a new file still removes it.
  void close() {
    use([&] { file_->close(); });
  }
  void keep() { file_.reset(); }

  [[nodiscard]] const hadoop::OpenFile& file() const { return file_->file(); }

 private:
  template <class Step>
  void use(Step step) {
    if (!file_ || failed_ || !process_.is_current()) {
      fail(ErrorCode::usage, "{}: the writer is closed, has failed, or belongs to another process",
           url_);
    }
    try {
      failed_ = true;
      step();
      failed_ = false;
    } catch (const Error& error) {
      if (error.code() == ErrorCode::not_found) {
        throw Error(ErrorCode::changed,
                    fmt::format("{}: was removed or replaced while being written", url_),
                    error.remote_type(), error.trace());
      }
      // Whatever the cause, a full quota too, repeating the append would double what was sent.
      const bool in_doubt = kind_ == Kind::appended && unconfirmed_ && file_->may_have_sent();
      if (!in_doubt || error.code() == ErrorCode::cancelled || error.code() == ErrorCode::changed) {
        throw error.about(url_);
      }
      throw Error(ErrorCode::outcome_unknown,
                  fmt::format("{}: some of the bytes may have been appended; check the file's end "
                              "before trying again ({})",
                              url_, error.message()),
                  error.remote_type(), error.trace());
    }
  }

  void abort() {
    if (kind_ == Kind::created) return file_->remove();
    // Closing keeps whole writes whole, and frees the file for the next writer at once.
    const CleanupScope cleanup;
    if (failed_ || !attempt([this] { file_->close(); })) file_->release();
  }

  std::shared_ptr<Cluster> cluster_;
  std::unique_ptr<FileWriter> file_;
  std::string url_;
  Kind kind_;
  ProcessMark process_;
  bool failed_ = false;
  /// Something has been written since the last sync.
  bool unconfirmed_ = false;
};

/// A hidden file whose later parts are files beside it, until the NameNode joins their blocks.
class JoiningWriter final : public HdfsWriter {
 public:
  JoiningWriter(std::shared_ptr<Cluster> cluster, std::unique_ptr<FileWriter> first,
                std::string url, std::uint16_t permissions)
      : HdfsWriter(cluster, std::move(first), url, Kind::created),
        cluster_(std::move(cluster)),
        url_(std::move(url)),
        permissions_(permissions) {}

  /// The NameNode joins no encrypted files, a router may put the parts in different namespaces, and
  /// a striped file is written in parallel as it is.
  static bool suits(const hadoop::OpenFile& file, unsigned mode) {
    constexpr unsigned needed_to_join = 0600;
    return file.path.ends_with(staging_suffix) && !file.encoding.encryption &&
           !file.encoding.erasure && file.name_space.empty() &&
           (mode & needed_to_join) == needed_to_join;
  }

  /// Whole blocks, so that the file has the checksum that a plain upload would have.
  [[nodiscard]] std::uint64_t part_unit() const override { return file().block_size; }

  void write_part(std::size_t index, const std::function<void(Writer&)>& fill) override {
    std::string path = file().path;
    path.insert(path.size() - staging_suffix.size(), fmt::format(".{}", index));
    auto opened =
        attempt([&] { return FileWriter::create(cluster_->session(), path, permissions_, true); });
    if (!opened) throw opened.error().about(url_);
    auto part = std::make_unique<HdfsWriter>(cluster_, *std::move(opened), url_, Kind::created);
    fill(*part);
    part->close();
    const std::scoped_lock lock(mutex_);
    parts_.emplace(index, std::move(part));
  }

  void commit() override {
    close();
    if (!parts_.empty()) join();
    keep();
  }

 private:
  void join() {
    std::vector<std::string> paths;
    paths.reserve(parts_.size());
    for (const auto& [index, part] : parts_) paths.push_back(part->file().path);
    const Result<void> joined = cluster_->session().namenode.join(file().path, paths).result();
    if (!joined) {
      // The NameNode refuses, for one, parts that a snapshot has caught meanwhile.
      const Error& error = joined.error();
      if (error.remote_type().empty()) throw error.about(url_);
      fail(ErrorCode::unsupported, "{}: its parts cannot be joined: {}", url_, error.message());
    }
    for (const auto& [index, part] : parts_) part->keep();
  }

  std::shared_ptr<Cluster> cluster_;
  std::string url_;
  std::uint16_t permissions_;
  std::mutex mutex_;
  std::map<std::size_t, std::unique_ptr<HdfsWriter>> parts_;
};

}  // namespace

std::unique_ptr<Reader> open_hdfs_file(std::shared_ptr<Cluster> cluster, const std::string& path,
                                       std::string url, std::optional<hadoop::FileLayout> found) {
  return std::make_unique<HdfsReader>(std::move(cluster), path, std::move(url), std::move(found));
}

std::unique_ptr<Writer> create_hdfs_file(std::shared_ptr<Cluster> cluster, const std::string& path,
                                         std::string url, CreateOptions options) {
  auto file = FileWriter::create(cluster->session(), path, options.permissions, options.appendable);
  if (JoiningWriter::suits(file->file(), options.permissions & ~cluster->settings().umask)) {
    return std::make_unique<JoiningWriter>(std::move(cluster), std::move(file), std::move(url),
                                           options.permissions);
  }
  return std::make_unique<HdfsWriter>(std::move(cluster), std::move(file), std::move(url),
                                      HdfsWriter::Kind::created);
}

std::unique_ptr<Writer> append_to_hdfs_file(std::shared_ptr<Cluster> cluster,
                                            const std::string& path, std::string url) {
  const auto append = [&] { return FileWriter::append(cluster->session(), path); };
  auto file = attempt(append);
  if (failed_with(file, ErrorCode::not_found)) {
    file = attempt([&] {
      return FileWriter::create(cluster->session(), path, CreateOptions().permissions, true);
    });
    if (failed_with(file, ErrorCode::already_exists)) file = append();
  }
  auto writer = std::make_unique<HdfsWriter>(std::move(cluster), unwrap(std::move(file)),
                                             std::move(url), HdfsWriter::Kind::appended);
  writer->reopen();
  return writer;
}

}  // namespace howdah
