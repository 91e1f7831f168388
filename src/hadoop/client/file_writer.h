#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "hadoop/client/content_writer.h"
#include "hadoop/client/session.h"

namespace howdah::hadoop {

/// An open file. One thread at a time, and only in the process that opened it. It must end with
/// `close`, `remove` or `release`.
class FileWriter {
 public:
  /// `already_exists` if anything is at `path`.
  static std::unique_ptr<FileWriter> create(Session& session, const std::string& path,
                                            std::uint16_t permissions, bool replicated);
  /// Waits out a dead writer's lease; a live writer's file is `busy`.
  static std::unique_ptr<FileWriter> append(Session& session, const std::string& path);

  /// For `create` and `append`, which also get the key of a file in an encryption zone.
  FileWriter(Session& session, OpenFile file, Checksum checksum);

  [[nodiscard]] const OpenFile& file() const { return file_; }

  void write(std::string_view bytes) { content_->write(bytes); }
  /// After `append` and before `write`: connects to the DataNodes that hold the file's end.
  void reopen() { content_->reopen(); }
  /// False if it is certain that no DataNode has been given bytes since the last sync.
  [[nodiscard]] bool may_have_sent() const { return content_->may_have_sent(); }
  /// Returns once every replica has all that was written, on its disk if `sync`. An erasure-coded
  /// file refuses.
  void flush(bool sync) { content_->flush(sync); }
  /// Returns once the data is on disk and the NameNode has closed the file.
  void close();

  /// Gives up a new file, open or closed: it is deleted.
  void remove();
  /// Gives up after a failure: the NameNode closes the file with what the DataNodes have.
  void release();

 private:
  /// From here on, what is written is encrypted.
  void encrypt_with(const FileKey& key);

  Session& session_;
  const OpenFile file_;
  std::unique_ptr<ContentWriter> content_;
};

}  // namespace howdah::hadoop
