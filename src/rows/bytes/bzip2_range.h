#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "base/worker_pool.h"
#include "rows/bytes/binary_input.h"
#include "rows/bytes/head_start.h"

namespace howdah::rows {

/// The text of a bzip2 file from the first block that starts in or after a range of its bytes.
/// The range's own blocks are decoded in parallel, and later ones only as they are read.
///
/// Ranges that cover a file, each read at least until `own_size` is known, own each block once and
/// between them report any damage.
class Bzip2Range final : public Source {
 public:
  /// `file` gives the bytes from `begin` to the end of the file.
  Bzip2Range(std::unique_ptr<Source> file, const std::string& name, std::uint64_t begin = 0,
             std::uint64_t end = std::numeric_limits<std::uint64_t>::max());

  /// One call gives text of one block only.
  std::size_t read(std::span<char> buffer) override;

  /// The size of the text of the blocks that start in the range. It is known once a read has given
  /// text from after them, or nothing.
  [[nodiscard]] std::optional<std::uint64_t> own_size() const { return own_size_; }

 private:
  /// The bits from one mark to the next. Coded text can look like a mark, so a block may be
  /// several.
  struct Segment {
    /// In bits from the start of the file.
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
    /// From the byte that holds `begin`.
    Buffer bytes;
    bool is_block = false;
    bool is_last = false;
    HeadStart text;

    [[nodiscard]] std::uint32_t crc() const;
  };

  void find_first_mark();
  std::optional<std::uint64_t> find_mark(std::uint64_t from);
  bool add_segment();
  void open(Segment& segment) const;
  void look_ahead();
  bool next_block();
  Result<std::shared_ptr<Source>> decode_first();
  void end_stream(const Segment& segment);

  BinaryInput input_;
  std::uint64_t end_;
  /// Where the next segment begins, if there is one.
  std::optional<std::uint64_t> next_mark_;
  std::deque<Segment> segments_;
  /// It grows with what has been read, so a file that is only opened holds little.
  std::size_t window_ = 0;
  /// Whether the first segment is known to start at a true mark.
  bool is_anchored_;
  /// Of the blocks so far, if the stream has been read from its start.
  std::optional<std::uint32_t> stream_crc_;
  std::shared_ptr<Source> block_;
  std::uint64_t given_ = 0;
  std::optional<std::uint64_t> own_size_;
  WorkerPool pool_{head_start_threads()};
};

}  // namespace howdah::rows
