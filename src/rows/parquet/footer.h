// What ends a Parquet file, as far as howdah uses it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace howdah::rows::parquet {

enum class Physical : std::uint8_t {
  boolean,
  int32,
  int64,
  int96,
  float32,
  float64,
  bytes,
  fixed,
  group,
};

/// What the physical values mean.
enum class Logical : std::uint8_t {
  none,
  text,
  integer,
  decimal,
  date,
  time,
  timestamp,
  uuid,
  float16,
  interval,
  list,
  map,
  variant,
};

enum class Repetition : std::uint8_t { required, optional, repeated };

/// The codecs that are written. All that Arrow has are read.
enum class Compression : std::uint8_t { none, snappy, gzip, zstd, lz4 };

/// A node of the schema. Its leaves, in order, are the columns of each row group.
struct Field {
  std::string name;
  Repetition repetition = Repetition::optional;
  Physical physical = Physical::bytes;
  /// The bytes of a fixed value.
  unsigned width = 0;
  Logical logical = Logical::none;
  /// The digits of a decimal, or the bits of an integer.
  unsigned precision = 0;
  /// The digits after the point of a decimal, or of the seconds of a time or timestamp.
  unsigned scale = 0;
  bool is_unsigned = false;
  bool is_utc = false;
  std::vector<Field> children;
};

/// The least and the greatest value, as a plain page has them but without a length.
struct Bounds {
  std::string least;
  std::string greatest;
};

/// One column's pages in one row group.
struct ColumnChunk {
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
  /// Nulls included.
  std::uint64_t values = 0;
  std::uint64_t uncompressed_length = 0;

  // The rest is only written.
  /// Of the first page, if that is a dictionary.
  std::uint64_t dictionary_length = 0;
  std::int32_t indexed_pages = 0;
  std::int32_t plain_pages = 0;
  std::uint64_t nulls = 0;
  std::optional<Bounds> bounds;
};

struct RowGroup {
  std::uint64_t rows = 0;
  std::vector<ColumnChunk> chunks;
};

struct Footer {
  /// The name of the schema's root, by which some writers are known.
  std::string schema_name;
  std::vector<Field> fields;
  std::string created_by;
  std::map<std::string, std::string, std::less<>> properties;
  std::vector<RowGroup> groups;
};

}  // namespace howdah::rows::parquet
