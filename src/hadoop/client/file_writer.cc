#include "hadoop/client/file_writer.h"

#include "base/backoff.h"
#include "base/path.h"
#include "hadoop/client/replicated_writer.h"
#include "hadoop/erasure/striped_writer.h"
#include "hadoop/rpc/remote_error.h"

namespace howdah::hadoop {
namespace {

using namespace std::chrono_literals;

Checksum checksum_for(Session& session) {
  const WriteSettings& settings = session.settings.write;
  const ServerDefaults& defaults = session.server_defaults();
  return Checksum::from_wire(settings.checksum_type.value_or(defaults.checksum_type),
                             settings.chunk_size.value_or(defaults.chunk_size));
}

/// Waits for a call that opens a file, for a while even if cancelled: a file that the server has
/// opened must get a writer, or nobody would remove or close it.
Result<OpenFile> await_opening(Future<OpenFile> opening) {
  const CleanupScope cleanup;
  return opening.result();
}

/// A path that leads to this very file; none if it is gone.
///
/// Its id follows it through renames. But a router takes every id to its default namespace, where
/// another file has that id, so the id is used only once the lease has been shown to be ours there.
std::optional<std::string> path_to(Session& session, const OpenFile& file) {
  if (file.name_space.empty()) {
    OpenFile by_id = file;
    by_id.path = fmt::format("/.reserved/.inodes/{}", file.id);
    if (session.namenode.persist(by_id, std::nullopt).result()) return by_id.path;
  }
  const std::optional<Entry> entry = session.namenode.file_info(file.path).get();
  if (!entry || entry->id != file.id) return std::nullopt;
  return file.path;
}

void discard(Session& session, const OpenFile& file) {
  const CleanupScope cleanup;
  std::ignore = attempt([&] {
    if (const auto path = path_to(session, file)) session.namenode.remove(*path, false).get();
  });
}

std::unique_ptr<ContentWriter> content_writer_for(Session& session, const OpenFile& file,
                                                  Checksum checksum) {
  if (file.encoding.erasure) {
    return std::make_unique<StripedWriter>(session, file, *file.encoding.erasure, checksum);
  }
  return std::make_unique<ReplicatedWriter>(session, file, checksum);
}

/// There the NameNode gives no key, and whatever was written would lie in a zone unencrypted.
void refuse_raw(std::string_view path) {
  if (!is_within(path, "/.reserved/raw")) return;
  fail(ErrorCode::unsupported, "howdah does not write under /.reserved/raw; use the ordinary path");
}

Result<OpenFile> open_new(Session& session, const std::string& path, const NewFile& wanted) {
  // The NameNode asks for this when the zone changed while it was fetching a key for the file.
  constexpr int max_repeats = 10;
  for (int repeats = 0;; ++repeats) {
    auto opened = await_opening(session.namenode.create(path, wanted));
    if (opened || repeats == max_repeats || !is_remote(opened.error(), "RetryStartFileException")) {
      return opened;
    }
    throw_if_cancelled();
  }
}

Result<OpenFile> open_existing(Session& session, const std::string& path) {
  Backoff lease(100ms, 2s, session.settings.write.lease_wait);
  Backoff recovery(100ms, 1s, session.settings.rpc.patience);
  auto opened = await_opening(session.namenode.append(path));
  // The NameNode itself recovers a lease that has not been renewed, when asked to append.
  while (failed_with(opened, ErrorCode::busy)) {
    const Error& error = opened.error();
    const bool is_own = error.message().contains("is already the current lease holder");
    if (is_own || !(is_remote(error, "RecoveryInProgressException") ? recovery : lease).sleep()) {
      throw error.about("another writer has the file open");
    }
    opened = await_opening(session.namenode.append(path));
  }
  return opened;
}

/// None also if it cannot be told, which opening the file will then report.
std::optional<Encryption> expected_encryption(Session& session, const std::string& path) {
  if (session.zones.provider_uri().empty()) return std::nullopt;
  auto encryption = session.namenode.encryption(path).result();
  if (!encryption && encryption.error().remote_type().empty()) throw std::move(encryption).error();
  return std::move(encryption).value_or(std::nullopt);
}

}  // namespace

std::unique_ptr<FileWriter> FileWriter::create(Session& session, const std::string& path,
                                               std::uint16_t permissions, bool replicated) {
  refuse_raw(path);
  const Checksum checksum = checksum_for(session);
  const WriteSettings& settings = session.settings.write;
  const ServerDefaults& defaults = session.server_defaults();
  const NewFile wanted{.mode = {.requested = permissions, .umask = session.settings.umask},
                       .replication = settings.replication.value_or(defaults.replication),
                       .block_size = settings.block_size.value_or(defaults.block_size),
                       .replicated = replicated};
  if (wanted.block_size % checksum.chunk_size != 0) {
    fail(ErrorCode::configuration,
         "dfs.blocksize ({}) must be a multiple of dfs.bytes-per-checksum ({})", wanted.block_size,
         checksum.chunk_size);
  }
  auto opened = open_new(session, path, wanted);
  // A file that is being written is reported by its lease.
  if (failed_with(opened, ErrorCode::busy)) {
    throw Error(ErrorCode::already_exists, "already exists", opened.error().remote_type(),
                opened.error().trace());
  }
  const OpenFile file = unwrap(std::move(opened));
  auto writer = attempt([&] {
    auto made = std::make_unique<FileWriter>(session, file, checksum);
    if (file.encoding.encryption)
      made->encrypt_with(session.zones.unlock(*file.encoding.encryption));
    return made;
  });
  if (!writer) discard(session, file);
  return unwrap(std::move(writer));
}

std::unique_ptr<FileWriter> FileWriter::append(Session& session, const std::string& path) {
  refuse_raw(path);
  const Checksum checksum = checksum_for(session);
  // The key comes first, since even opening and closing a file changes its time.
  const std::optional<Encryption> expected = expected_encryption(session, path);
  std::optional<FileKey> key;
  if (expected) key = session.zones.unlock(*expected);

  auto writer =
      std::make_unique<FileWriter>(session, unwrap(open_existing(session, path)), checksum);
  const std::optional<Encryption>& encryption = writer->file_.encoding.encryption;
  if (!encryption) return writer;
  auto encrypted = attempt([&] {
    writer->encrypt_with(key && encryption == expected ? *key : session.zones.unlock(*encryption));
  });
  if (encrypted) return writer;
  const CleanupScope cleanup;
  if (!attempt([&] { writer->close(); })) writer->release();
  throw std::move(encrypted).error();
}

FileWriter::FileWriter(Session& session, OpenFile file, Checksum checksum)
    : session_(session),
      file_(std::move(file)),
      content_(content_writer_for(session, file_, checksum)) {
  session_.leases.cover(file_.name_space);
}

void FileWriter::encrypt_with(const FileKey& key) {
  Cipher cipher = key.cipher_at(file_.length);
  content_ = encrypting(std::move(content_), std::move(cipher));
}

void FileWriter::close() {
  const std::optional<Block> last = content_->finish();
  // Usually the DataNode's report is a moment behind its acknowledgement.
  Backoff backoff(1ms, 1s, session_.settings.write.report_wait);
  while (!session_.namenode.complete(file_, last).get()) {
    if (!backoff.sleep()) {
      fail(ErrorCode::outcome_unknown,
           "the NameNode has not closed the file, since no DataNode has reported its last block");
    }
  }
  content_.reset();
}

void FileWriter::remove() {
  content_.reset();
  discard(session_, file_);
}

void FileWriter::release() {
  content_.reset();
  const CleanupScope cleanup;
  std::ignore = attempt([this] {
    // This fails if the lease has passed to another writer, from whom it must not be taken.
    session_.namenode.persist(file_, std::nullopt).get();
    if (const auto path = path_to(session_, file_)) session_.namenode.recover_lease(*path).get();
  });
}

}  // namespace howdah::hadoop
