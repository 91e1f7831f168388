#include "hadoop/client/file_writer.h"

#include <algorithm>

#include "base/backoff.h"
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

/// The file's name whatever it has been renamed to.
std::string path_by_id(const OpenFile& file) {
  return fmt::format("/.reserved/.inodes/{}", file.id);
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
  auto writer = std::make_unique<FileWriter>(session, unwrap(std::move(opened)), checksum);
  if (auto plain = attempt([&] { require_plain(writer->file_.encoding); }); !plain) {
    writer->remove();
    throw std::move(plain).error();
  }
  return writer;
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
      checksum_(checksum),
      blocks_(std::in_place, session, file_, checksum) {
  if (file_.last_block) packet_offset_ = sent_ = file_.last_block->block.length;
}

std::size_t FileWriter::packet_capacity() const {
  const std::size_t chunk = checksum_.chunk_size;
  // After an append, a DataNode takes the rest of a begun chunk only as a packet of its own.
  const std::size_t begun = packet_offset_ % chunk;
  const std::size_t capacity =
      begun != 0 ? chunk - begun
                 : std::max<std::size_t>(1, session_.settings.write.packet_size / chunk) * chunk;
  return std::min<std::uint64_t>(capacity, file_.block_size - packet_offset_);
}

void FileWriter::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::size_t capacity = packet_capacity();
    const std::string_view part = bytes.substr(0, capacity - packet_.size());
    packet_ += part;
    bytes.remove_prefix(part.size());
    if (packet_.size() < capacity) return;
    send_packet(false);
    if (block_length() == file_.block_size) finish_block();
  }
}

void FileWriter::send_packet(bool sync) {
  if (!blocks_->is_open()) blocks_->begin();
  // A chunk's checksum covers all of it, so the next packet starts with a begun chunk again.
  const std::uint64_t offset = packet_offset_;
  sent_ = block_length();
  packet_offset_ = std::max(offset, sent_ - (sent_ % checksum_.chunk_size));
  std::string data = std::exchange(packet_, blocks_->spare_buffer());
  packet_.assign(data, packet_offset_ - offset);
  blocks_->send(offset, std::move(data), sync);
}

void FileWriter::flush(bool sync) {
  if (block_length() > sent_) send_packet(sync);
  blocks_->drain(sync);
}

void FileWriter::finish_block() {
  blocks_->finish();
  packet_.clear();
  packet_offset_ = sent_ = 0;
}

void FileWriter::close() {
  if (block_length() > sent_) send_packet(false);
  if (blocks_->is_open()) finish_block();
  // Usually the DataNode's report is a moment behind its acknowledgement.
  Backoff backoff(1ms, 1s, session_.settings.write.report_wait);
  while (!session_.namenode.complete(file_, blocks_->finished()).get()) {
    if (!backoff.sleep()) {
      fail(ErrorCode::outcome_unknown,
           "the NameNode has not closed the file, since no DataNode has reported its last block");
    }
  }
  blocks_.reset();
}

void FileWriter::remove() {
  blocks_.reset();
  const CleanupScope cleanup;
  std::ignore = attempt([this] { session_.namenode.remove(path_by_id(file_), false).get(); });
}

void FileWriter::release() {
  blocks_.reset();
  const CleanupScope cleanup;
  std::ignore = attempt([this] {
    // This fails if the lease has passed to another writer, from whom it must not be taken.
    session_.namenode.persist(file_, std::nullopt).get();
    session_.namenode.recover_lease(path_by_id(file_)).get();
  });
}

}  // namespace howdah::hadoop
