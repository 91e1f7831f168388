// The records of a SequenceFile, of any classes. After the header come either of:
//
//   records, with a sync now and then:  u32 size of both, u32 size of the key, key, value
//   blocks, each behind a sync:         count, then the keys' lengths, the keys, the values'
//                                       lengths and the values, each as a length and a stream
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string_view>

#include "rows/bytes/binary_input.h"
#include "rows/sequence/header.h"

namespace howdah::rows::sequence {

/// The most that a key, a value or a stored block may take: the longest row, and room to spare.
inline constexpr std::size_t max_record_bytes = std::size_t{72} << 20;

/// As their Writables wrote them, and not compressed. Both are followed by `padding`.
struct Record {
  std::string_view key;
  std::string_view value;
};

/// Consecutive records, still as they are stored. It depends on nothing else, so groups can be
/// decompressed in parallel.
class RecordGroup {
 public:
  virtual ~RecordGroup() = default;
  /// Valid until the next call; nothing after the last. Throws `corrupt`.
  virtual std::optional<Record> next() = 0;
  [[nodiscard]] virtual std::size_t stored_size() const = 0;
};

/// Reads the records of a range of bytes. A stretch of records belongs to the range in which its
/// sync starts, and the file's first stretch to the range that holds offset 0.
class RecordReader {
 public:
  /// `input` goes on to the end of the file. For a range from 0 it has just read `header`; for any
  /// other it is at the start of the range.
  RecordReader(Header header, BinaryInput input, std::uint64_t begin = 0,
               std::uint64_t end = std::numeric_limits<std::uint64_t>::max());

  [[nodiscard]] const Header& header() const { return header_; }
  /// Null at the end. Throws `corrupt`.
  std::unique_ptr<RecordGroup> next();

 private:
  void find_sync();
  bool has_more();
  std::unique_ptr<RecordGroup> read_records();
  std::unique_ptr<RecordGroup> read_block();
  void copy(std::size_t count, Buffer& out);

  Header header_;
  BinaryInput input_;
  std::uint64_t end_;
  bool ended_;
};

}  // namespace howdah::rows::sequence
