// Tables in memory, and a way through the rows layer for them.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "rows/convert.h"
#include "rows/table_reader.h"
#include "rows/text/formatter.h"
#include "rows/text/parser.h"
#include "rows/text_format.h"

namespace howdah::rows {

using Row = std::vector<std::optional<std::string>>;
using Table = std::vector<Row>;

/// Gives at most `step` bytes at a time.
inline std::unique_ptr<Source> source_of(std::string text, std::size_t step = SIZE_MAX) {
  return make_source(
      [text = std::move(text), step, given = std::size_t{0}](std::span<char> buffer) mutable {
        const std::size_t got = text.copy(buffer.data(), std::min(step, buffer.size()), given);
        given += got;
        return got;
      });
}

inline std::string drain(Source& source, std::size_t step = 4096) {
  std::string all;
  std::string buffer(step, '\0');
  while (const std::size_t got = source.read(buffer)) all.append(buffer, 0, got);
  return all;
}

inline TableReader reader_of(std::string text, ReadOptions options, std::size_t step = SIZE_MAX) {
  std::optional<InputFile> file{{.name = "in", .bytes = source_of(std::move(text), step)}};
  return {[file = std::move(file)]() mutable { return std::exchange(file, std::nullopt); },
          std::move(options)};
}

inline Table read_table(TableReader reader) {
  Table table;
  for (Chunk chunk; reader.next(chunk);) {
    try {
      parse_rows(reader.layout(), reader.columns(), chunk.text(), all_rows, [&](const Batch& rows) {
        for (std::size_t i = 0; i < rows.values.size(); ++i) {
          if (i % reader.columns().count == 0) table.emplace_back();
          table.back().emplace_back();
          if (!rows.values[i].is_null()) table.back().back() = rows.values[i].text();
        }
      });
    } catch (const BadRow& bad) {
      throw chunk.locate(bad);
    }
  }
  return table;
}

inline std::string rewrite(std::string text, ReadOptions from, const Layout& to,
                           const ConvertOptions& how = {}) {
  TableReader reader = reader_of(std::move(text), std::move(from));
  std::string out;
  const auto format = make_text_format({.layout = to}, reader.columns());
  const auto writer = format->start_file([&](std::string_view bytes) { out += bytes; });
  convert(reader, *format, how,
          [&](Pack& pack, std::uint64_t /*position*/) { writer->write(pack); });
  writer->finish();
  return out;
}

}  // namespace howdah::rows
