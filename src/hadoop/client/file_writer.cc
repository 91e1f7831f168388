#include "hadoop/client/file_writer.h"

#include "base/backoff.h"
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

}  // namespace

std::unique_ptr<FileWriter> FileWriter::create(Session& session, const std::string& path,
                                               std::uint16_t permissions, bool replicated) {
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
  auto opened = await_opening(session.namenode.create(path, wanted));
  // A file that is being written is reported by its lease.
  if (failed_with(opened, ErrorCode::busy)) {
    throw Error(ErrorCode::already_exists, "already exists", opened.error().remote_type(),
                opened.error().trace());
  }
  const OpenFile file = unwrap(std::move(opened));
  auto writer = attempt([&] {
    require_plain(file.encoding);
    return std::make_unique<FileWriter>(session, file, checksum);
  });
  if (!writer) discard(session, file);
  return unwrap(std::move(writer));
}

std::unique_ptr<FileWriter> FileWriter::append(Session& session, const std::string& path) {
  const Checksum checksum = checksum_for(session);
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
  auto writer = std::make_unique<FileWriter>(session, unwrap(std::move(opened)), checksum);
  if (auto plain = attempt([&] { require_plain(writer->file_.encoding); }); !plain) {
    writer->close();
    throw std::move(plain).error();
  }
  return writer;
}

FileWriter::FileWriter(Session& session, OpenFile file, Checksum checksum)
    : session_(session),
      file_(std::move(file)),
      content_(content_writer_for(session, file_, checksum)) {
  session_.leases.cover(file_.name_space);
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
