#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "hadoop/client/block_writer.h"

namespace howdah::hadoop {

/// An open replicated file: it cuts bytes into packets and blocks. One thread at a time, and only
/// in the process that opened it. It must end with `close`, `remove` or `release`.
class FileWriter {
 public:
  /// `already_exists` if anything is at `path`.
  static std::unique_ptr<FileWriter> create(Session& session, const std::string& path,
                                            std::uint16_t permissions, bool replicated);
  /// Waits out a dead writer's lease; a live writer's file is `busy`.
  static std::unique_ptr<FileWriter> append(Session& session, const std::string& path);

  FileWriter(Session& session, OpenFile file, Checksum checksum);

  void write(std::string_view bytes);
  /// Returns once every replica has all that was written, on its disk if `sync`.
  void flush(bool sync);
  /// Returns once the data is on disk and the NameNode has closed the file.
  void close();

  /// Gives up a new file: it is deleted.
  void remove();
  /// Gives up after a failure: the NameNode closes the file with what the DataNodes have.
  void release();

 private:
  [[nodiscard]] std::size_t packet_capacity() const;
  [[nodiscard]] std::uint64_t block_length() const { return packet_offset_ + packet_.size(); }
  void send_packet(bool sync);
  void finish_block();

  Session& session_;
  const OpenFile file_;
  const Checksum checksum_;
  std::optional<BlockWriter> blocks_;

  /// The data of the next packet, and where it starts in the block.
  std::string packet_;
  std::uint64_t packet_offset_ = 0;
  /// How much of the block has been sent.
  std::uint64_t sent_ = 0;
};

}  // namespace howdah::hadoop
