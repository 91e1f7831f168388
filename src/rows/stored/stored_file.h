#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "store/store.h"

namespace howdah::rows {

struct StoredFile {
  /// In its store.
  std::string path;
  /// As it was listed, if it was.
  std::optional<Entry> entry;
  /// If set, only the bytes from here to the listed size are read; see `open_stretch`.
  std::optional<std::uint64_t> from;

  /// 0 if that is not known. For a link it is the size of the link.
  [[nodiscard]] std::uint64_t listed_size() const { return entry ? entry->size : 0; }
  /// Throws `changed` if it has gone.
  [[nodiscard]] std::unique_ptr<Reader> open(Store& store) const;
};

/// `error`, or `changed` in place of `not_found`, for a call about a file that was listed.
Error since_listing(Error error);

/// A range of one of a list of files. Pieces that cover a file have each of its rows once. In text,
/// a piece has the rows that start after its first byte, up to the one just past its last.
struct Piece {
  static constexpr std::uint64_t to_the_end = std::numeric_limits<std::uint64_t>::max();

  std::size_t file = 0;
  std::uint64_t offset = 0;
  /// 0 only for an empty file. A piece that reaches the listed size takes what was added since.
  std::uint64_t length = to_the_end;
  /// Where the piece before it has `ended`. Without this, a piece of text guesses.
  std::optional<std::uint64_t> begins;

  [[nodiscard]] bool touches(const Piece& next) const {
    return file == next.file && next.offset >= offset && next.offset - offset == length;
  }
};

/// Where the rows of a piece of text began and ended, each in bytes of text past that cut. There is
/// nothing where no guess can be involved.
struct Edges {
  std::optional<std::uint64_t> began;
  /// Nothing, too, until the piece has been read to its end.
  std::optional<std::uint64_t> ended;
};

/// For pieces in file order that were read apart: those that did not begin where the one before
/// ended. Each is told where it `begins`, and must be read again. Rows and errors count only once
/// this gives nothing, and of the errors only a file's first.
std::vector<std::size_t> correct_guesses(std::span<Piece> pieces, std::span<const Edges> edges);

}  // namespace howdah::rows
