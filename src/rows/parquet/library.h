// The part of Parquet that Arrow's libparquet does for us, in a module: Thrift, the codecs,
// checksums, and the decoding of pages. Errors do not name the file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "base/error.h"
#include "base/module.h"
#include "rows/bytes/buffer.h"
#include "rows/parquet/footer.h"

namespace howdah::rows::parquet {

/// The bytes of a column chunk, in order.
class ChunkBytes {
 public:
  virtual ~ChunkBytes() = default;
  /// At least `count` of the next bytes, or all that are left. Valid until the next `peek`.
  virtual Result<std::string_view> peek(std::size_t count) = 0;
  /// Takes bytes that `peek` has shown.
  virtual void skip(std::size_t count) = 0;
  /// Gives `page`, or a copy of it, to be decoded until the next page is kept. Unless that is a
  /// part of what `peek` has shown, those bytes are let go.
  virtual Result<std::string_view> keep(std::string_view page) = 0;
};

/// Values of one physical type, without nulls. Those of int96, bytes and fixed are views.
using PhysicalValues = std::variant<std::span<const bool>, std::span<const std::int32_t>,
                                    std::span<const std::int64_t>, std::span<const float>,
                                    std::span<const double>, std::span<const std::string_view>>;

/// A stretch of one page. It is valid until the next is asked for.
struct Run {
  enum class Kind : std::uint8_t { end, dictionary, plain, indexed };

  Kind kind = Kind::end;
  /// Its entries, nulls included.
  std::size_t count = 0;
  /// One for each entry, or none where the column has no such levels.
  std::span<const std::int16_t> definitions;
  std::span<const std::int16_t> repetitions;
  /// Of a dictionary or a plain run.
  PhysicalValues values;
  /// Of an indexed run, for each entry that is not null. They have not been checked.
  std::span<const std::int32_t> indices;
};

/// One thread at a time.
class ChunkDecoder {
 public:
  virtual ~ChunkDecoder() = default;
  /// A whole dictionary, or up to `entries` of a data page; fewer where they are likely to come to
  /// more than `bytes`.
  virtual Result<Run> next(std::size_t entries, std::size_t bytes) = 0;
  /// Whether `next` starts with unpacking a page.
  [[nodiscard]] virtual bool needs_page() const = 0;
};

/// Thread-safe.
class ParsedFile {
 public:
  virtual ~ParsedFile() = default;
  [[nodiscard]] virtual const Footer& footer() const = 0;
  /// This and `bytes` must outlive the decoder.
  [[nodiscard]] virtual Result<std::unique_ptr<ChunkDecoder>> decode(std::size_t group,
                                                                     std::size_t column,
                                                                     ChunkBytes& bytes) const = 0;
};

/// One thread at a time.
class PageMaker {
 public:
  virtual ~PageMaker() = default;
  /// Appends a page to `out`: its header with a checksum, and `body` compressed. Returns the length
  /// that the page would have without compression.
  virtual Result<std::size_t> append(Run::Kind kind, std::size_t entries, std::string_view body,
                                     Buffer& out) = 0;
};

/// Thread-safe.
struct Library {
  static constexpr ModuleName module{.name = "parquet", .revision = 2, .purpose = "Parquet files"};

  virtual ~Library() = default;
  /// `footer` is without the length and the magic that follow it.
  virtual Result<std::unique_ptr<ParsedFile>> parse(std::string_view footer) = 0;
  /// Likewise. Its fields are leaves, and all chunks have this compression.
  virtual Result<std::string> serialize(const Footer& footer, Compression compression) = 0;
  virtual Result<std::unique_ptr<PageMaker>> page_maker(Compression compression) = 0;
};

inline constexpr std::string_view magic = "PAR1";

}  // namespace howdah::rows::parquet
